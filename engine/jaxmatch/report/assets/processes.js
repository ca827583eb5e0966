// Two diagrams on one stage, with their matches linked; and the heat map of a collection.

const GAP = 14;
const FEW_MODELS = 9;

const stage = {
  pair: [],
  /** An activity that waits for a partner to be clicked. */
  held: null,

  build() {
    const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" };
    [this.scene, this.links] = [svg("g"), svg("g")];
    const marker = svg("marker", arrow, svg("path", { d: "M0 0 8 4 0 8z" }));
    this.canvas = svg("svg", { class: "stage" }, marker, this.scene, this.links);
    this.hint = html("span.hint");
    const key = (name) => html(`span.key.${name}`, {}, name);
    const zoom = (by) => () => this.panes.forEach((pane) => pane.zoom(by));
    const fit = ({ target }) => {
      target.setAttribute("aria-pressed", (this.whole = !this.whole));
      this.place();
    };
    const legend = html(
      "div.legend",
      {},
      ["matched", "accepted", "unmatched"].map(key),
      this.hint,
      html("button", { title: "Zoom out", onclick: zoom(1 / 1.4) }, "−"),
      html("button", { title: "Zoom in", onclick: zoom(1.4) }, "+"),
      html("button", { title: "Show the diagrams whole, however small", onclick: fit }, "Whole"),
    );
    $("view").classList.add("staged");
    $("view").append(this.canvas, legend);
    new ResizeObserver(() => this.place()).observe($("view"));
  },

  arrange(pair) {
    Object.assign(this, { pair, held: null, selected: undefined, linked: [] });
    this.panes = pair.map((side) => new Pane(side, () => this.drawLinks()));
    for (const [entity, { element }] of this.panes.flatMap((pane) => [...pane.activities])) {
      element.dataset.id = entities.id[entity];
      element.onclick = () => this.pick(entity);
    }
    this.scene.replaceChildren(...this.panes.map((pane) => pane.element));
    this.place();
  },

  /** Set the two models beside or above each other, whichever shows them larger. */
  place() {
    const { width, height } = this.canvas.getBoundingClientRect();
    const [[, , w1, h1], [, , w2, h2]] = this.panes.map((pane) => pane.box);
    const scale = (w, h) => Math.min(width / w, height / h);
    // The axis along which the panes follow each other.
    this.axis = +(scale(Math.max(w1, w2), h1 + h2) > scale(w1 + w2, Math.max(h1, h2)));
    const share = clamp(this.axis ? (h1 + 60) / (h1 + h2 + 120) : w1 / (w1 + w2), 0.35, 0.65);
    const [w, h] = [width - 2 * GAP, height - 4];
    const frames = this.axis
      ? [[GAP, 4, w, share * h - GAP / 2], [GAP, 4 + share * h, w, (1 - share) * h]]
      : [[GAP, 4, share * w - GAP, h], [2 * GAP + share * w, 4, (1 - share) * w - GAP, h]];
    this.panes.forEach((pane, n) => pane.place(frames[n], this.whole));
    this.follow();
  },

  follow() {
    if (this.selected !== undefined) endsOf(this.selected).forEach((entity, n) => this.panes[n].follow(entity));
  },

  holds(row) {
    return entities.side[rows.source[row]] === this.pair[0] && entities.side[rows.target[row]] === this.pair[1];
  },

  /** A click selects an activity's matches in turn. One without any waits for a partner. */
  pick(entity) {
    const held = this.held;
    const own = upTo(rows.source.length).filter((row) => this.holds(row) && endsOf(row).includes(entity));
    const standing = own.filter((row) => review.stands(row) && review.passes(row));
    this.held = null;
    if (held !== null && entities.side[held] !== entities.side[entity]) {
      const row = decisions.row(held, entity);
      decisions.decide([row], ACCEPTED);
      review.refresh();
      review.reveal(row);
    } else if (standing.length) {
      review.reveal(standing[(standing.indexOf(review.list.item) + 1) % standing.length]);
    } else {
      this.held = held === entity ? null : entity;
      this.mark(review.list.item);
    }
  },

  /** A curve for each match whose two activities are in view. */
  drawLinks() {
    const n = this.axis;
    const curves = this.linked.map((row) => {
      const [from, to] = endsOf(row).map((entity, side) => this.panes[side].boxOf(entity));
      const ends = [centreOf(from).with(n, from[n] + from[n + 2]), centreOf(to).with(n, to[n])];
      if (!ends.every((end, side) => overlap([...end, 0, 0], this.panes[side].frame))) return null;
      const bends = ends.map((point) => point.with(n, (ends[0][n] + ends[1][n]) / 2));
      const selected = row === this.selected && this.held === null ? " selected" : "";
      return svg(
        "g",
        { class: `link ${STATES[decisions.states[row]]}${selected}` },
        svg("path", { d: `M${ends[0]} C${bends.join(" ")} ${ends[1]}` }),
        ends.map(([cx, cy]) => svg("circle", { cx, cy, r: 3 })),
      );
    });
    this.links.replaceChildren(...curves.filter(Boolean));
  },

  mark(selected) {
    const shown = upTo(rows.source.length).filter((row) => this.holds(row) && (review.stands(row) || row === selected));
    const endsWhere = (test) => new Set(shown.filter(test).flatMap(endsOf));
    const marks = {
      matched: endsWhere((row) => review.stands(row)),
      accepted: endsWhere((row) => decisions.states[row] === ACCEPTED),
      selected: this.held === null ? endsWhere((row) => row === selected) : new Set([this.held]),
    };
    for (const [entity, { element }] of this.panes.flatMap((pane) => [...pane.activities])) {
      for (const [name, marked] of Object.entries(marks)) element.classList.toggle(name, marked.has(entity));
      element.classList.toggle("unmatched", !marks.matched.has(entity));
    }
    const moved = selected !== this.selected;
    Object.assign(this, { selected, linked: shown });
    if (moved) this.follow();
    this.drawLinks();
    this.hint.textContent =
      this.held === null
        ? "To add a match, click an unmatched activity and then its partner"
        : `Now click the partner of “${entities.label[this.held]}”`;
  },
};

function openPair(a, b) {
  openTab("Matches");
  stage.arrange([a, b]);
  const holds = (row) => entities.side[rows.source[row]] === a && entities.side[rows.target[row]] === b;
  review.narrow({ name: `${sides[a]} and ${sides[b]}`, holds });
  $("list").focus();
}

const HEAT = "The percentage of two models’ activities that have a match. A click opens the pair.";
const heat = new HeatMap(openPair);
// A search pairs only the query with the others, and has its ranking in place of a heat map.
const collection = sides.length > 2 && !data.tables.length;
const beside = collection && sides.length <= FEW_MODELS;
if (beside) {
  $("overview").hidden = false;
  $("overview").append(heat.canvas, html("small.muted", {}, sides.length < 5 && HEAT));
}
stage.build();
review.start({
  explains: ["rank"],

  show(row) {
    const pair = row === undefined ? stage.pair : endsOf(row).map((entity) => entities.side[entity]);
    if (!pair.length || String(pair) !== String(stage.pair)) stage.arrange(pair.length ? pair : [0, 1]);
    stage.mark(row);
    if (beside) heat.paint(Math.min(32 * sides.length, 210), stage.pair);
  },

  open(name) {
    if (sides.lastIndexOf(name) > 0) openPair(0, sides.lastIndexOf(name));
    else openTab("Ranking");
  },
});
if (collection && !beside) {
  const panel = html("main.sheet", {}, html("section.card", {}, html("p.muted", {}, HEAT), heat.canvas));
  addTab("Models", panel, () => heat.paint(panel.clientHeight - 130, review.scope && stage.pair));
  openTab("Models");
}
