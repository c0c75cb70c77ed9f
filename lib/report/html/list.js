// The list of benchmarks, and what narrows and orders it.

// Rows are made this many at a time, which keeps a report of thousands quick.
const PAGE_ROWS = 100;
// More changes than this do not fit on a screen as rows, so they get the overview too.
const OVERVIEW_FROM = 25;

const byNumber = value => (a, b) => (value(a) ?? Infinity) - (value(b) ?? Infinity) || 0;
const ORDERS = {
  "Worst first": () => 0,
  "Slowest first": byNumber(row => row.change),
  "Fastest first": byNumber(row => (row.change === null ? null : -row.change)),
  "By name": (collator => (a, b) => collator.compare(a.label, b.label))(new Intl.Collator("en", { numeric: true })),
};

// A long name wraps between its parts rather than inside a word.
const breakable = name => name.split(/(?<=::|\/)/).flatMap(part => [part, html("wbr")]);

function rowElement(row, scale, prefix) {
  const cell = name => html("span", { class: `figure ${name}` },
    row.figures[name] && [html("span", { class: "what" }, `${name} `), row.figures[name]]);
  const summary = html("summary", { class: "row", onclick: () => fill() },
    html("span", { class: "name" }, html("code", {}, breakable(row.name.slice(prefix.length))),
      row.tag && html("span", { class: "tag" }, row.tag), row.profile && html("span", { class: "tag" }, "profile")),
    row.change === null ? html("span", { class: "plot instead" }, html("span", {}, row.notes[0])) : changePlot(row, scale),
    cell("change"), cell("interval"), cell("memory"), statement(row.verdict));
  const element = html("details", {}, summary);
  const fill = () => element.childElementCount > 1 || element.append(detailsOf(row));
  summary.addEventListener("click", () =>
    history.replaceState(null, "", element.open ? "#" : `#${encodeURIComponent(row.label)}`));
  return element;
}

function benchmarkList(rows, runs, prefix) {
  const threshold = runs[0].threshold;
  const scale = scaleOfRows(rows, threshold);
  const elements = new Map();
  const elementOf = row => elements.get(row) ?? elements.set(row, rowElement(row, scale, prefix)).get(row);

  const kinds = new Map([["All verdicts", () => true], ["Fails the gate", row => row.fails]]);
  for (const { verdict } of rows) kinds.set(verdict.text, row => row.verdict.text === verdict.text);
  const counted = [...kinds].map(([text, test]) => [text, rows.filter(test).length]).filter(([, count]) => count > 0);

  const filter = html("input", { type: "search", placeholder: "Filter by name", "aria-label": "Filter by name", oninput: narrow });
  const kind = choice("Verdict", counted.map(([text, count]) => [text, `${text} (${count})`]), narrow);
  const run = choice("Run", [["", "All runs"], ...runs.map((each, index) => [index, each.name])], narrow);
  const order = choice("Order", Object.keys(ORDERS).map(text => [text, text]), narrow);
  const overview = html("div", { class: "overview" });
  const list = html("div", { class: "list" });
  const count = html("span", { class: "quiet", role: "status" });
  const more = html("button", { class: "more", onclick: () => extend(list.childElementCount + PAGE_ROWS).focus() });
  let matching = [];

  // Shows the first `length` matching rows, and returns the first that is new.
  function extend(length) {
    const added = matching.slice(list.childElementCount, length).map(elementOf);
    filled(list, {}, added);
    const left = matching.length - list.childElementCount;
    more.hidden = left === 0;
    more.textContent = `Show ${Math.min(left, PAGE_ROWS)} more of ${left.toLocaleString("en")}`;
    return added[0]?.firstChild;
  }

  function narrow() {
    const words = filter.value.toLowerCase().split(/\s+/);
    matching = rows.filter(kinds.get(kind.value))
      .filter(row => run.value === "" || row.run === +run.value)
      .filter(row => words.every(word => row.name.toLowerCase().includes(word)))
      .sort(ORDERS[order.value]);
    const all = plural(rows.length, "benchmark");
    count.textContent = matching.length === rows.length ? all : `${matching.length.toLocaleString("en")} of ${all}`;
    const changed = matching.filter(row => row.change !== null);
    const limit = runs[+run.value].threshold;
    overview.replaceChildren(...(changed.length > OVERVIEW_FROM ? overviewPlot(changed, scale, limit, reveal) : []));
    list.replaceChildren();
    extend(PAGE_ROWS);
  }

  // Opens a row. One that is not among those made is reached through the filter.
  function reveal(row) {
    if (!elementOf(row).isConnected) {
      [filter.value, kind.selectedIndex, run.value] = [row.name, 0, ""];
      narrow();
      extend(matching.indexOf(row) + 1);
    }
    const summary = elementOf(row).firstChild;
    if (!elementOf(row).open) summary.click();
    summary.focus({ preventScroll: true });
    summary.scrollIntoView();
  }

  narrow();
  const title = name => html("span", { class: `figure ${name}` }, name);
  const section = html("section", { class: rows.some(row => row.figures.memory) ? "benchmarks" : "benchmarks no-memory" },
    html("h2", {}, "Benchmarks"),
    prefix !== "" && html("p", { class: "quiet" }, "Every name starts with ", html("code", {}, prefix)),
    html("div", { class: "tools" }, filter, kind, runs.length > 1 && run, order, count),
    overview, changeKey(),
    html("div", { class: "row titles", "aria-hidden": true },
      html("span", { class: "name" }, "benchmark"), changeAxis(scale),
      title("change"), title("interval"), title("memory"), html("span", { class: "statement" }, "verdict")),
    list, more);
  return { section, reveal };
}

