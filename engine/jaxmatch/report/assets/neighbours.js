// A query graph beside its nearest neighbours.

const { graphs } = data;
const PALETTE = ["#c9d1dc", "#f4a6a0", "#9cc3f5", "#f3d27a", "#9ad9b5", "#d3b3f0", "#f5b87f", "#8fd8e0"];

// The commonest label gets the quietest colour, and the commonest kind of edge the thinnest line.
function ranks(labels) {
  const counts = new Map();
  for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  return new Map([...counts].sort((a, b) => b[1] - a[1]).map(([label], rank) => [label, rank]));
}
const nodeRanks = ranks(graphs.flatMap((graph) => graph.labels ?? []));
const edgeRanks = ranks(graphs.flatMap((graph) => (graph.edges ?? []).map((edge) => edge[2])));

/** For each node, whether `other` has a node to spare with the same label and neighbours. */
function sharedNodes(graph, other) {
  const spare = [...other.colours];
  return graph.colours.map((colour) => spare.includes(colour) && !!spare.splice(spare.indexOf(colour), 1));
}

function drawGraph({ points, labels, edges, absent }, shared) {
  if (absent) return html("p.absent.muted", {}, absent);
  const length = ([a, b]) => Math.hypot(points[a][0] - points[b][0], points[a][1] - points[b][1]);
  const usual = edges.reduce((sum, edge) => sum + length(edge), 0) / edges.length || 60;
  const r = clamp(Math.min(0.3 * usual, 60 / Math.sqrt(points.length)), 2.5, 14);
  const [width, height] = [0, 1].map((n) => Math.max(n ? 70 : 100, ...points.map((p) => Math.abs(p[n]))) + r + 6);
  const lines = edges.map(([a, b, label]) => {
    const [[x1, y1], [x2, y2], rank] = [points[a], points[b], edgeRanks.get(label)];
    const look = { "stroke-width": rank % 2 ? 3.2 : 1.2, "stroke-dasharray": rank > 1 ? "3 2" : "none" };
    return svg("line", { x1, y1, x2, y2, ...look }, svg("title", {}, label));
  });
  const nodes = points.map(([cx, cy], n) =>
    svg(
      "g",
      { class: shared && !shared[n] ? "differs" : "" },
      svg("title", {}, labels[n]),
      svg("circle", { cx, cy, r, fill: PALETTE[nodeRanks.get(labels[n]) % PALETTE.length] }),
      r > 4 && svg("text", { x: cx, y: cy + 0.38 * r, "font-size": 1.05 * r }, [...labels[n]].slice(0, 2).join("")),
    ),
  );
  return svg("svg", { class: "graph", viewBox: `${-width} ${-height} ${2 * width} ${2 * height}` }, lines, nodes);
}

function graphCard(graph, corner, query) {
  const shared = graph.colours && query?.colours && sharedNodes(graph, query);
  const size = graph.points && `${graph.points.length} nodes, ${graph.edges.length} edges`;
  const why = shared && `${shared.filter(Boolean).length} of ${shared.length} nodes shared`;
  return html(
    "article.card",
    {},
    html("div.origin", {}, html("b", { title: graph.name }, graph.name), html("b.number", {}, corner)),
    drawGraph(graph, shared),
    html("div.origin", {}, html("small", {}, why || size), graph.class && html("span.chip", {}, graph.class)),
  );
}

function showQuery(row) {
  if (!row) return $("view").replaceChildren();
  const query = graphs[row.query];
  const passing = row.scores.filter((score) => score >= $("threshold").valueAsNumber);
  const cards = passing.map((score, n) => graphCard(graphs[row.found[n]], score.toFixed(3), query));
  const key = "A node is shared if one in the query has the same label and neighbours. The others are ringed.";
  const left = html("div.query", {}, graphCard(query, "query"), html("p.muted", {}, key));
  $("view").replaceChildren(html("div.search", {}, left, html("div.cards.many", {}, cards)));
}

function queryLine({ query, found, scores }) {
  const names = [query, found[0]].map((n) => html("div", {}, html("span", {}, graphs[n]?.name ?? "–")));
  const best = html("span.number", {}, scores[0]?.toFixed(2) ?? "–");
  return html("div.match", {}, html("div.labels", {}, names), best);
}

const list = new Scroller($("list"), 48, queryLine, showQuery);
const texts = data.rows.map(({ query, found }) =>
  fold([query, ...found].flatMap((n) => [graphs[n].name, graphs[n].class]).join("\n")),
);

function filter() {
  const [terms, slider] = [termsOf($("search").value), $("threshold")];
  const passes = ({ scores }) => slider.value === slider.min || scores[0] >= slider.valueAsNumber;
  const shown = data.rows.filter((row, n) => passes(row) && terms.every((term) => texts[n].includes(term)));
  $("shown").textContent = `${count(shown.length)} of ${count(data.rows.length)}`;
  list.show(shown, Math.max(shown.indexOf(list.item), 0));
}

setUpThreshold(data.rows.flatMap((row) => row.scores), filter);
$("search").oninput = filter;
listenForKeys(list);
filter();
