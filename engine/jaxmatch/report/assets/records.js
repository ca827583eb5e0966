// A plan and a record, with the time, place and task of each marked.

const ROLES = ["time", "place", "task"];
const columnOf = new Map(data.evidence.map(({ name, values }) => [name, values]));
const valueOf = (name, row) => columnOf.get(name)?.[row] ?? "";

/** `text` with each role's phrases marked. A role's phrases come in order, joined by spaces. */
function marked(text, phrases) {
  const roles = new Array(text.length).fill("");
  ROLES.forEach((role, n) => {
    const words = phrases[n].split(" ").filter(Boolean);
    for (let from = 0; words.length; ) {
      const run = (length) => words.slice(0, length).join(" ");
      let length = words.length;
      while (length > 1 && !text.includes(run(length), from)) length--;
      const start = text.indexOf(run(length), from);
      if (start >= 0) roles.fill(role, start, (from = start + run(length).length));
      words.splice(0, length);
    }
  });
  const starts = upTo(text.length).filter((n) => roles[n] !== roles[n - 1]);
  return starts.map((start, n) => {
    const piece = text.slice(start, starts[n + 1]);
    return roles[start] ? html(`mark.${roles[start]}`, { title: roles[start] }, piece) : piece;
  });
}

review.start({
  explains: ["item", "person", "date", ...ROLES, ...ROLES.map((role) => `plan_${role}`)],

  show(row) {
    if (row === undefined) return $("view").replaceChildren();
    const found = ["plan_", ""].map((side) => ROLES.map((role) => valueOf(side + role, row)));
    const cards = endsOf(row).map((entity, n) =>
      card(
        entity,
        html("p.path", {}, entities.context[entity]),
        html("p.text", {}, marked(entities.label[entity], found[n])),
      ),
    );
    const compared = ROLES.map((role, n) =>
      html(
        "tr",
        {},
        html("th", {}, html(`mark.${role}`, {}, role)),
        found.map((side) => html(side[n] ? "td" : "td.muted", {}, side[n] || "none found")),
      ),
    );
    const item = valueOf("item", row);
    const head = ["", item > 1 ? `Plan, item ${item}` : "Plan", "Record"].map((text) => html("th.muted", {}, text));
    const table = html("table.roles", {}, html("tr", {}, head), compared);
    $("view").replaceChildren(html("div.cards", {}, cards), html("div.card", {}, table), glossary());
  },
});
