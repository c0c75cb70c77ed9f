// The plots. Places are percentages, so they follow the page's width without being redrawn.

const MARKS = {
  regression: "M-6 0L5-5.5V5.5Z",
  improvement: "M6 0L-5-5.5V5.5Z",
  ok: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  other: "M0-5L5 0L0 5L-5 0Z",
};

// The verdict on speed alone, which is what the plots show.
const speedOf = row => (Object.hasOwn(MARKS, row.kind) ? row.kind : "other");

const mark = (speed, x, y) => svg("svg", { x, y }, svg("path", { class: "mark", d: MARKS[speed] }));

const upright = (kind, x) => svg("line", { class: kind, x1: x, x2: x, y1: 0, y2: "100%" });

const level = (kind, y) => svg("line", { class: kind, x1: 0, x2: "100%", y1: y, y2: y });

// One benchmark's change and interval, against its own threshold.
function changePlot(row, scale) {
  const x = change => percent(scale.at(change));
  const [low, high] = row.interval ?? [];
  const cap = end => scale.at(end) % 1 !== 0 &&
    svg("svg", { x: x(end), y: "50%" }, svg("path", { class: "cap", d: "M0-4V4" }));
  return svg("svg", { class: `plot ${speedOf(row)}`, "aria-hidden": true },
    svg("rect", { class: "past", width: x(-row.threshold), height: "100%" }),
    upright("zero", x(0)), upright("limit", x(-row.threshold)), upright("mirror", x(row.threshold)),
    row.interval && [
      svg("line", { class: "interval", x1: x(low), x2: x(high), y1: "50%", y2: "50%" }), cap(low), cap(high),
    ],
    mark(speedOf(row), x(row.change), "50%"));
}

function changeAxis(scale) {
  return svg("svg", { class: "plot axis" }, scale.ticks(text => 0.03 * text.length).map(change =>
    svg("text", { x: percent(scale.at(change)), y: "70%", "text-anchor": "middle" }, tickText(change))));
}

function changeKey() {
  const sample = (kind, ...shapes) => svg("svg", { class: `sample ${kind}`, "aria-hidden": true }, shapes);
  const entry = (speed, text) => html("li", {}, sample(speed, mark(speed, "50%", "50%")), text);
  return html("ul", { class: "key" },
    entry("regression", "regression"), entry("improvement", "improvement"), entry("ok", "ok"),
    entry("other", "inconclusive"),
    html("li", {}, sample("ok", level("interval", "50%")), "interval"),
    html("li", {}, sample("", svg("rect", { class: "past", width: "70%", height: "100%" }), upright("limit", "70%")),
      "past the threshold"));
}

// A plot whose upright axis is the change. `draw` gets the height of a change, from 0 to 1.
function chart(label, scale, threshold, gap, draw) {
  const y = change => 1 - scale.at(change);
  const limit = y(-threshold);
  return svg("svg", { class: "chart", role: "img", "aria-label": label },
    svg("rect", { class: "past", y: percent(limit), width: "100%", height: percent(1 - limit) }),
    scale.ticks(() => gap).map(change => [
      level(change === 0 ? "zero" : "grid", percent(y(change))),
      svg("text", { x: -6, y: percent(y(change)), dy: 4, "text-anchor": "end" }, tickText(change)),
    ]),
    level("limit", percent(limit)), draw(y));
}

function pairsPlot(row) {
  const scale = scaleFor([...row.pairs, ...(row.interval ?? [])], row.threshold, 20);
  const label = `The change in each pair: ${row.pairTexts.join(", ")}`;
  return chart(label, scale, row.threshold, 0.1, y => svg("g", { class: speedOf(row) },
    row.interval && svg("rect", {
      class: "band", width: "100%", y: percent(y(row.interval[1])),
      height: percent(Math.max(y(row.interval[0]) - y(row.interval[1]), 0)),
    }),
    row.change !== null && level("estimate", percent(y(row.change))),
    row.pairs.map((change, index) =>
      svg("circle", { class: "pair", r: 3.5, cx: percent((index + 0.5) / row.pairs.length), cy: percent(y(change)) },
        svg("title", {}, `Pair ${index + 1}: ${row.pairTexts[index]}`)))));
}

// All changes at once, slowest first. It takes a few paths, however many there are.
function overviewPlot(rows, scale, threshold, chosen) {
  const sorted = rows.toSorted((a, b) => a.change - b.change);
  const x = index => (index + 0.5) / sorted.length;
  const cursor = upright("cursor", -9999);
  const hint = `${plural(sorted.length, "change")}, slowest first. Point at one to name it; click to open it.`;
  const reading = html("p", { class: "reading" }, hint);
  const plot = chart(`${plural(sorted.length, "change")}; the list below has each`, scale, threshold, 0.08, y => {
    const path = (kind, speed, part) => svg("path", {
      class: `${kind} ${speed}`,
      d: sorted.map((row, index) => (speedOf(row) === speed ? part(row, (1e3 * x(index)).toFixed(2)) : "")).join(""),
    });
    const height = change => (1e3 * y(change)).toFixed(1);
    const whisker = ({ interval }, at) => (interval ? `M${at} ${height(interval[0])}V${height(interval[1])}` : "");
    const dot = ({ change }, at) => `M${at} ${height(change)}h.001`;
    const speeds = ["ok", "other", "improvement", "regression"];
    return [svg("rect", { class: "area", width: "100%", height: "100%", fill: "transparent" }), cursor, svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none" },
      speeds.map(speed => path("whiskers", speed, whisker)), speeds.map(speed => path("dots", speed, dot)))];
  });
  function pointed(event) {
    const box = plot.querySelector(".area").getBoundingClientRect();
    const distances = sorted.map(({ change }, at) => Math.hypot(
      box.left + x(at) * box.width - event.clientX, box.bottom - scale.at(change) * box.height - event.clientY));
    const index = distances.reduce((best, distance, at) => (distance < distances[best] ? at : best), 0);
    const row = sorted[index];
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, percent(x(index)));
    reading.textContent = `${row.figures.change} ${row.figures.interval} ${row.verdict.text}: ${row.label}`;
    return row;
  }
  plot.addEventListener("pointermove", pointed);
  plot.addEventListener("click", event => chosen(pointed(event)));
  return [plot, reading];
}

function barsPlot({ title, values, texts }) {
  const longest = Math.max(...values, Number.MIN_VALUE);
  return html("div", { class: "bars" }, html("h3", {}, title),
    ["base", "head"].map((side, index) => texts[index] && html("div", {},
      html("span", {}, side),
      html("span", {}, html("i", { class: side, style: { width: percent(Math.max(values[index], 0) / longest) } })),
      html("span", { class: "figure" }, texts[index]))));
}

