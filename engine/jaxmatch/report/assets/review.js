// The list of matches, its filters and keys, and the evidence for the selected one.

const sideOf = (entity) => sides[entities.side[entity]];
const endsOf = (row) => [rows.source[row], rows.target[row]];

const review = {
  /** A part of the matches that the list is held to: `{ name, holds(row) }`. */
  scope: null,

  /** `view.show(row)` draws a pair. A view may also give `words(entity)` to search, `open(name, row)`
   * for a click in another tab, and the evidence that it `explains` itself. */
  start(view) {
    this.view = view;
    decisions.load();
    this.list = new Scroller($("list"), 48, (row) => this.line(row), (row) => this.explain(row));
    setUpThreshold(rows.score, () => this.refresh());
    for (const id of ["search", "state", "order"]) $(id).oninput = () => this.filter();
    $("accept").onclick = () => this.decide(ACCEPTED);
    $("reject").onclick = () => this.decide(REJECTED);
    $("known").onclick = () => decisions.download(ACCEPTED, "known.tsv");
    $("rejected").onclick = () => decisions.download(REJECTED, "rejected.tsv");
    $("scope").onclick = () => this.narrow(null);
    $("accept-shown").onclick = () => {
      decisions.decide(this.list.items.filter((row) => decisions.states[row] === OPEN), ACCEPTED);
      this.refresh();
    };
    listenForKeys(this.list, {
      a: () => this.decide(ACCEPTED),
      r: () => this.decide(REJECTED),
      u: () => this.decide(OPEN),
      z: () => this.refresh(decisions.undo()),
    });
    addTab("Matches", $("matches"), (...query) => query.length && view.open(...query));
    data.tables.forEach(addTable);
    openTab("Matches");
    this.refresh();
    $("list").focus();
  },

  /** Whether a row is a proposal at this threshold, or has been decided. */
  passes(row) {
    const score = rows.score[row];
    return score == null ? decisions.states[row] + rows.given[row] > 0 : score >= this.lowest;
  },

  /** Whether a row counts as a match just now. */
  stands(row) {
    const state = decisions.states[row];
    return state === ACCEPTED || (state === OPEN && this.passes(row));
  },

  narrow(scope, row) {
    this.scope = scope;
    $("scope").hidden = !scope;
    $("scope").textContent = scope ? `✕ ${scope.name}` : "";
    this.filter(row);
  },

  /** Select a row, lifting any filter that hides it. */
  reveal(row) {
    if (!this.list.items.includes(row)) $("search").value = $("state").value = "";
    this.narrow(this.scope?.holds(row) ? this.scope : null, row);
  },

  refresh(row, place) {
    this.lowest = $("threshold").valueAsNumber;
    $("known").lastChild.textContent = count(decisions.having(ACCEPTED).length);
    $("rejected").lastChild.textContent = count(decisions.having(REJECTED).length);
    this.filter(row, place);
  },

  /** Fill the list. Select `row`, or where it has left the list, whatever is at `place`. */
  filter(row = this.list.item, place = 0) {
    const [terms, state, sign] = [termsOf($("search").value), $("state").value, +$("order").value];
    if (terms.length) {
      this.texts ??= entities.id.map((id, n) =>
        fold([id, entities.label[n], entities.context[n], sideOf(n), this.view.words?.(n)].join("\n")),
      );
    }
    const found = (n, term) =>
      this.texts[rows.source[n]].includes(term) || this.texts[rows.target[n]].includes(term);
    const shown = upTo(rows.source.length).filter(
      (n) =>
        this.passes(n) &&
        (!state || decisions.states[n] === +state) &&
        (!this.scope || this.scope.holds(n)) &&
        terms.every((term) => found(n, term)),
    );
    if (sign) shown.sort((a, b) => sign * ((rows.score[a] ?? 1) - (rows.score[b] ?? 1)));
    $("shown").textContent = `${count(shown.length)} of ${count(rows.source.length)}`;
    const kept = sign === (this.sign ?? 0) ? shown.indexOf(row) : -1;
    this.sign = sign;
    this.list.show(shown, kept < 0 ? place : kept);
  },

  decide(state) {
    const { item, items, place } = this.list;
    if (item === undefined) return;
    decisions.decide([item], state);
    this.refresh(state === OPEN ? item : (items[place + 1] ?? item), place);
  },

  line(row) {
    const state = decisions.states[row];
    const end = (n) =>
      html("div", {}, html("span", {}, entities.label[n]), sides.length > 2 && html("small", {}, tail(sideOf(n), 14)));
    return html(
      `div.match.${STATES[state]}`,
      {},
      html("span.mark", { "aria-label": STATES[state] }, ["", "✓", "✕"][state]),
      html("div.labels", {}, endsOf(row).map(end)),
      html("span.number", {}, rows.score[row]?.toFixed(2) ?? "–"),
    );
  },

  explain(row) {
    $("verdict").classList.toggle("empty", row === undefined);
    $("accept").setAttribute("aria-pressed", decisions.states[row] === ACCEPTED);
    $("reject").setAttribute("aria-pressed", decisions.states[row] === REJECTED);
    const score = rows.score[row];
    const origin = ["added by hand", "given as known", "given as rejected"][rows.given[row]];
    const caption = row === undefined ? "no match here" : rows.given[row] || score == null ? origin : "score";
    $("score").replaceChildren(html("b.figure", {}, score?.toFixed(2) ?? "–"), html("small", {}, caption));
    const meters = data.evidence
      .filter(({ name, values }) => values[row] != null && !this.view.explains?.includes(name))
      .map(({ name, meaning, values }) => {
        const value = values[row];
        const measured = typeof value === "number";
        const text = measured ? value.toFixed(2) : value === true ? "yes" : value || "no";
        const label = html("div", {}, html("span", {}, name), html("b", {}, text));
        return html("div.meter", { title: meaning }, label, measured && bar(value));
      });
    $("evidence").replaceChildren(...meters);
    this.view.show(row);
  },
};

/** What each of the meters above a pair measures. */
function glossary() {
  const lines = data.evidence.filter((each) => each.meaning);
  return html("div.why", {}, lines.map(({ name, meaning }) => html("p", {}, html("b", {}, name), `: ${meaning}.`)));
}

/** A card headed by an entity's file and id. */
function card(entity, ...content) {
  const id = entities.id[entity];
  const head = html("div.origin", {}, html("b", {}, sideOf(entity)), html("code", { title: id }, id));
  return html("article.card", {}, head, content);
}
