// Two concepts side by side, and the rest of their cluster below them.

const clusterOf = new Map((data.clusters ?? []).flatMap((all) => all.map((one) => [one, all])));
const plainly = (text) => fold(text).replace(/[\s_-]+/g, "");

const named = (entity, label) => `${entities.side[entity]} ${label}`;
const rowsNamed = Map.groupBy(upTo(rows.source.length), (row) => named(rows.source[row], entities.label[rows.source[row]]));

/** Whether one of the concepts that `entity`'s ontology calls `label` matches one called any of `labels`. */
function matchesAny(entity, label, other, labels) {
  const joined = (a, source, b, target) =>
    rowsNamed.get(named(a, source))?.some((row) => {
      const end = rows.target[row];
      return review.stands(row) && named(end, entities.label[end]) === named(b, target);
    });
  return labels.some((each) => joined(entity, label, other, each) || joined(other, each, entity, label));
}

/** `other` is the concept beside it: what both have, or have matches of, is marked. */
function conceptCard(entity, other) {
  const { path = [], kind = [], ...lists } = data.concepts[entity];
  const theirs = (heading) => {
    if (other === undefined) return [];
    const texts = data.concepts[other][heading] ?? [];
    return heading === "synonyms" ? [entities.label[other], ...texts] : texts;
  };
  const facts = Object.entries(lists).map(([heading, texts]) => {
    const beside = theirs(heading);
    const shared = (text) => beside.map(plainly).includes(plainly(text)) || matchesAny(entity, text, other, beside);
    const chip = (text) => html(shared(text) ? "span.chip.shared" : "span.chip", {}, text);
    return [html("dt", {}, heading), html("dd", {}, texts.map(chip))];
  });
  return card(
    entity,
    html("p.path", {}, path.map((label) => `${label} › `).join("") || "top level"),
    html("h2", {}, entities.label[entity], kind.map((text) => html("small", {}, text))),
    html("dl", {}, facts),
  );
}

function showConcepts(pair, members) {
  const MOST = 60;
  const rest = members.filter((entity) => !pair.includes(entity));
  const heading = `${pair.length ? "Also in" : "In"} the cluster “${entities.label[members[0]]}”`;
  const more = rest.length > MOST ? `: the first ${MOST} of ${count(rest.length)}` : "";
  $("view").replaceChildren(
    html("div.cards", {}, pair.map((entity, n) => conceptCard(entity, pair[1 - n]))),
    html("h3", {}, rest.length > 0 && heading + more),
    html("div.cards.many", {}, rest.slice(0, MOST).map((entity) => conceptCard(entity))),
    glossary(),
  );
}

review.start({
  words: (entity) => data.concepts[entity].synonyms,

  show(row) {
    if (row === undefined) showConcepts([], review.scope?.members ?? []);
    else showConcepts(endsOf(row), clusterOf.get(rows.source[row]) ?? []);
  },

  open(name, cluster) {
    const members = data.clusters[cluster] ?? [];
    $("search").value = $("state").value = "";
    review.narrow({ name, members, holds: (row) => clusterOf.get(rows.source[row]) === members });
  },
});
