// The tabs, and the tables in those beside the matches.

const tabs = new Map();

/** `opened(query)` runs whenever the tab comes into view. */
function addTab(title, panel, opened = () => {}) {
  const button = html("button", { role: "tab", onclick: () => openTab(title) }, title);
  tabs.set(title, { button, panel, opened });
  $("tabs").append(button);
  $("tabs").hidden = tabs.size < 2;
  if (!panel.isConnected) document.body.append(panel);
}

function openTab(title, ...query) {
  for (const [name, { button, panel }] of tabs) {
    panel.hidden = name !== title;
    button.setAttribute("aria-selected", name === title);
  }
  tabs.get(title).opened(...query);
}

const CELLS = {
  rate: (share) => [bar(share), `${Math.round(100 * share)}%`],
  status: (text) => html("span.status", { "data-status": text }, text),
};

function addTable({ title, note, opens, headings, cells }) {
  const every = upTo(cells[0].length);
  const sorted = { column: -1, sign: 1 };
  let texts;
  const widths = cells.map((column, n) => {
    if (headings[n] === "rate") return "220px";
    const longest = Math.max(...column.slice(0, 500).map((cell) => String(cell).length));
    const letters = Math.max(headings[n].length, longest);
    return letters > 24 ? `minmax(0, ${Math.min(letters, 90)}fr)` : `${1.15 * letters + 5}ch`;
  });

  function cell(column, n, row) {
    const value = column[row] ?? "";
    return html("span", { title: value }, CELLS[headings[n]]?.(value) ?? String(value));
  }

  function refresh() {
    const terms = termsOf(search.value);
    if (terms.length) texts ??= every.map((row) => fold(cells.map((each) => each[row]).join("\n")));
    const shown = every.filter((row) => terms.every((term) => texts[row].includes(term)));
    const column = cells[sorted.column];
    if (column) shown.sort((a, b) => sorted.sign * ((column[a] > column[b]) - (column[a] < column[b])));
    tally.textContent = `${count(shown.length)} of ${count(every.length)}`;
    list.show(shown);
  }

  function sortBy(column) {
    Object.assign(sorted, { column, sign: sorted.column === column ? -sorted.sign : 1 });
    refresh();
  }

  const search = html("input", { type: "search", placeholder: "Search", oninput: refresh });
  const [tally, body] = [html("span.muted"), html(opens ? "div.opens" : "div")];
  const draw = (row) => html("div.line", {}, cells.map((column, n) => cell(column, n, row)));
  const open = (row) => opens && row !== undefined && openTab(opens, String(cells[0][row]), row);
  const list = new Scroller(body, 34, draw, open);
  const head = headings.map((heading, n) =>
    html("button", { title: "Sort", onclick: () => sortBy(n) }, heading.replaceAll("_", " ")),
  );
  const panel = html(
    "main.table",
    { style: `--columns: ${widths.join(" ")}` },
    html("div.above", {}, search, tally, html("span.muted", {}, note)),
    html("div.line.head", {}, head),
    body,
  );
  addTab(title, panel, (query) => {
    search.value = query ?? search.value;
    refresh();
  });
}
