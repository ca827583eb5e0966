// A person's decisions: kept in the browser, and written as the tables that jaxmatch reads.

const [OPEN, ACCEPTED, REJECTED] = [0, 1, 2];
const STATES = ["open", "accepted", "rejected"];
const { entities, rows, sides } = data;

// Each decision is stored under its two entities' keys, so it outlives the page: a new report on
// the same inputs finds it, and two open tabs do not overwrite each other.
const STORE = "jm1:";
const KEY_LENGTH = 8;

const decisions = {
  states: rows.given.slice(),
  history: [],
  rowOf: new Map(),

  keyOf(a, b) {
    const [one, other] = [entities.key[a], entities.key[b]];
    return STORE + (one < other ? one + other : other + one);
  },

  /** The row that joins two entities; a new one, without a score, if the matcher gave none. */
  row(a, b) {
    const key = this.keyOf(a, b);
    if (!this.rowOf.has(key)) {
      if (entities.side[a] > entities.side[b]) [a, b] = [b, a];
      this.rowOf.set(key, rows.source.length);
      rows.source.push(a);
      rows.target.push(b);
      rows.given.push(OPEN);
      this.states.push(OPEN);
    }
    return this.rowOf.get(key);
  },

  load() {
    rows.source.forEach((a, row) => this.rowOf.set(this.keyOf(a, rows.target[row]), row));
    const numbers = new Map(entities.key.map((key, entity) => [key, entity]));
    this.storing(() => {
      for (const key of Object.keys(localStorage)) {
        if (!key.startsWith(STORE)) continue;
        const a = numbers.get(key.slice(STORE.length, -KEY_LENGTH));
        const b = numbers.get(key.slice(-KEY_LENGTH));
        if (a === undefined || b === undefined) continue;
        const [given, state] = Array.from(localStorage.getItem(key), Number);
        const row = this.row(a, b);
        // What --known or --rejected has said since then counts for more.
        if (rows.given[row] === OPEN || rows.given[row] === given) this.states[row] = state;
      }
    });
  },

  storing(work) {
    try {
      work();
    } catch {
      $("unsaved").hidden = false;
    }
  },

  set(changes) {
    for (const [row, state] of changes) this.states[row] = state;
    this.storing(() => {
      for (const [row, state] of changes) {
        const key = this.keyOf(rows.source[row], rows.target[row]);
        if (state === rows.given[row]) localStorage.removeItem(key);
        else localStorage.setItem(key, `${rows.given[row]}${state}`);
      }
    });
  },

  decide(chosen, state) {
    this.history.push(chosen.map((row) => [row, this.states[row]]));
    this.set(chosen.map((row) => [row, state]));
  },

  /** Take back the last step, and give its first row. */
  undo() {
    const before = this.history.pop() ?? [];
    this.set(before);
    return before[0]?.[0];
  },

  having(state) {
    return upTo(this.states.length).filter((row) => this.states[row] === state);
  },

  download(state, name) {
    // An apostrophe keeps a spreadsheet from running a cell; jaxmatch takes it off again.
    const guarded = (text) => (/^'*[=+\-@\t\r]/.test(text) ? `'${text}` : text);
    const quoted = (text) => (/["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
    const cells = (n) => [sides[entities.side[n]], entities.id[n], entities.label[n]];
    const lines = [
      ["source", "source_id", "source_label", "target", "target_id", "target_label"],
      ...this.having(state).map((row) => [...cells(rows.source[row]), ...cells(rows.target[row])]),
    ].map((line) => `${line.map((text) => quoted(guarded(text))).join("\t")}\n`);
    const file = new Blob(["\ufeff", lines.join("")], { type: "text/tab-separated-values" });
    html("a", { href: URL.createObjectURL(file), download: name }).click();
  },
};
