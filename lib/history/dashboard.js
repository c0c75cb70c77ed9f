"use strict";

// Finding lasting changes

const LASTING_RUNS = 3;
const SMALLEST_CHANGE = Math.log(1.03);
// In standard errors. It is high because every run of every benchmark is a chance to be wrong.
const CERTAINTY = 6;
// A few runs that happen to agree must not pass for a machine without noise.
const LEAST_NOISE = 0.005;

function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

// From the differences of neighbours, which a step barely affects.
function noiseOf(logs) {
  const jumps = logs.slice(1).map((value, i) => Math.abs(value - logs[i]));
  const deviation = Math.max(1.05 * median(jumps), LEAST_NOISE);
  return deviation * (1 + 4 / jumps.length);  // Few runs may understate it.
}

// The runs at which the level differs most clearly between the windows before and after.
function candidates(logs) {
  const noise = noiseOf(logs);
  const sums = [0];
  // A median of five removes spikes of one or two runs, and keeps edges sharp.
  for (const i of logs.keys()) sums.push(sums[i] + median(logs.slice(Math.max(i - 2, 0), i + 3)));
  const found = [];
  for (const spans = [[0, logs.length]]; spans.length > 0;) {
    const [start, end] = spans.pop();
    let best = { score: CERTAINTY };
    for (let at = start + LASTING_RUNS; at <= end - LASTING_RUNS; at++) {
      for (let width = LASTING_RUNS; width <= 48; width *= 2) {
        const before = Math.min(width, at - start), after = Math.min(width, end - at);
        const shift = (sums[at + after] - sums[at]) / after - (sums[at] - sums[at - before]) / before;
        const score = Math.abs(shift) / (noise * Math.sqrt(1 / before + 1 / after));
        if (score > best.score) best = { score, at };
      }
    }
    if (best.at) {
      found.push(best.at);
      spans.push([start, best.at], [best.at, end]);
    }
  }
  return found.sort((a, b) => a - b);
}

// Returns [{at, ratio}]: the first run at each new level, and that level over the one before.
function lastingChanges(values) {
  if (values.length < 2 * LASTING_RUNS || values.some(value => value <= 0)) return [];
  const logs = values.map(Math.log);
  const edges = [0, ...candidates(logs), logs.length];
  const changeAt = i => {
    const before = logs.slice(edges[i - 1], edges[i]), after = logs.slice(edges[i], edges[i + 1]);
    const shift = median(after) - median(before), middle = median(before) + shift / 2;
    const holds = (runs, side) => runs.filter(value => (value - middle) * side > 0).length >= LASTING_RUNS;
    return holds(before, -shift) && holds(after, shift) ? shift : 0;
  };
  for (let i = 1; i < edges.length - 1; i++) {
    if (Math.abs(changeAt(i)) < SMALLEST_CHANGE) {
      edges.splice(i, 1);
      i = Math.max(i - 2, 0);  // The level after the previous edge has changed.
    }
  }
  return edges.slice(1, -1).map((at, i) => ({ at, ratio: Math.exp(changeAt(i + 1)) }));
}

// Reading the history

// For the other tools of github-action-benchmark, a value is a time.
const RATE_TOOLS = ["pytest", "benchmarkjs", "customBiggerIsBetter"];

function seriesOf(runs) {
  const byKey = new Map();
  for (const run of Array.isArray(runs) ? runs : []) {
    for (const bench of run?.benches ?? []) {
      if (!Number.isFinite(bench?.value)) continue;
      const key = JSON.stringify([bench.name, bench.unit]);
      const oldKey = JSON.stringify([bench.renamed_from, bench.unit]);
      if (!byKey.has(key)) {
        byKey.set(key, byKey.get(oldKey) ?? { points: [] });
        byKey.delete(oldKey);
      }
      const series = byKey.get(key);
      Object.assign(series, { name: String(bench.name), unit: bench.unit ?? "", isRate: RATE_TOOLS.includes(run.tool) });
      series.points.push({ value: bench.value, items: bench.items, itemUnit: bench.item_unit, extra: bench.extra ?? "", commit: run.commit ?? {}, date: run.date });
    }
  }
  // Twice the work in a call is no slowdown, so earlier runs are scaled to today's work.
  for (const { points } of byKey.values()) {
    const { items, itemUnit } = points.at(-1);
    for (const point of points.filter(each => each.items > 0 && items > 0 && each.items !== items)) {
      if (point.itemUnit && itemUnit && point.itemUnit !== itemUnit) continue;
      point.value *= point.items / items;
      point.extra += `\nscaled from ${point.items} to ${items} items per call`;
    }
  }
  return [...byKey.values()];
}

// Drawing. Text from the history only ever becomes text nodes and checked links.

const SHAPES = ["svg", "line", "polyline", "circle", "text"];

function make(tag, attributes, ...children) {
  const element = SHAPES.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag)
                                       : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const isWeb = url => /^https?:\/\//.test(url);
const link = (url, text) => isWeb(url) ? make("a", { href: url }, text) : text;
const shortHash = commit => String(commit.id ?? "").slice(0, 7);
const subject = commit => String(commit.message ?? "").split("\n")[0];
const day = date => Number.isNaN(+new Date(date)) ? "" : new Date(date).toISOString().slice(0, 10);
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const toneOf = (series, change) => (change.ratio > 1) === series.isRate ? "better" : "worse";

function plot(series, frame, reading) {
  const { points } = series;
  const [left, right, top, bottom, width] = [52, 410, 10, 148, 420];
  const values = points.map(point => point.value);
  const least = values.reduce((a, b) => Math.min(a, b)), most = values.reduce((a, b) => Math.max(a, b));
  // At least 10% high, so that a steady benchmark looks steady.
  const half = Math.max((most - least) * 0.55, Math.abs(most) * 0.05) || 1, middle = (least + most) / 2;
  const low = least >= 0 ? Math.max(middle - half, 0) : middle - half, high = middle + half;
  const pitch = (right - left) / Math.max(points.length - 1, 1);
  const x = i => points.length === 1 ? (left + right) / 2 : left + i * pitch;
  const y = value => bottom - (value - low) / (high - low) * (bottom - top);

  const svg = make("svg", { viewBox: `0 0 ${width} 170`, role: "img", "aria-label": `${series.name} by commit` });
  const power = 10 ** Math.floor(Math.log10((high - low) / 4));
  const gap = power * [1, 2, 5, 10].find(factor => (high - low) / (power * factor) <= 5);
  for (let tick = Math.ceil(low / gap); tick * gap <= high; tick++) {
    const level = y(tick * gap);
    svg.append(make("line", { class: "grid", x1: left, x2: right, y1: level, y2: level }),
               make("text", { x: left - 6, y: level + 4, "text-anchor": "end" }, compact.format(tick * gap)));
  }
  svg.append(make("text", { x: left, y: 165 }, day(points[0].date)),
             make("text", { x: right, y: 165, "text-anchor": "end" }, day(points.at(-1).date)));
  for (const change of series.changes) {
    const edge = x(change.at - 0.5);
    svg.append(make("line", { class: `mark ${toneOf(series, change)}`, x1: edge, x2: edge, y1: top, y2: bottom }));
  }
  svg.append(make("polyline", { class: "values", points: values.map((value, i) => `${x(i)},${y(value)}`).join(" ") }));
  if (pitch >= 6) svg.append(...values.map((value, i) => make("circle", { class: "point", cx: x(i), cy: y(value), r: 2 })));
  const cursor = svg.appendChild(make("circle", { class: "cursor", r: 4 }));

  let chosen;
  const choose = index => {
    chosen = Math.min(Math.max(index, 0), points.length - 1);
    const { value, commit, date, extra } = points[chosen];
    cursor.setAttribute("cx", x(chosen));
    cursor.setAttribute("cy", y(value));
    if (isWeb(commit.url)) frame.href = commit.url; else frame.removeAttribute("href");
    frame.title = [subject(commit), commit.author?.name, day(date), extra].filter(Boolean).join("\n");
    reading.replaceChildren(make("b", {}, `${compact.format(value)} ${series.unit}`), " at ",
                            link(commit.url, shortHash(commit)), ` ${subject(commit)}`);
  };
  frame.addEventListener("pointermove", event => {
    const box = svg.getBoundingClientRect();
    choose(Math.round(((event.clientX - box.left) * width / box.width - left) / pitch));
  });
  frame.addEventListener("keydown", event => choose(chosen + ({ ArrowLeft: -1, ArrowRight: 1 }[event.key] ?? 0)));
  frame.append(svg);
  choose(points.length - 1);
}

// A long history has hundreds of charts: each is drawn when it comes near the screen.
const undrawn = new Map();
const watcher = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    watcher.unobserve(target);
    undrawn.get(target)?.();
    undrawn.delete(target);
  }
}, { rootMargin: "800px" });

function card(series) {
  series.changes = lastingChanges(series.points.map(point => point.value));
  const frame = make("a", { class: "plot", tabindex: 0 });
  const reading = make("p", { class: "reading" }, "\u00a0");
  const changes = series.changes.map(change => {
    const { commit } = series.points[change.at];
    const percent = `${change.ratio > 1 ? "+" : ""}${(100 * (change.ratio - 1)).toFixed(1)}%`;
    const tone = toneOf(series, change);
    return make("li", {}, make("b", { class: tone }, `${percent} ${tone}`), " since ",
                link(commit.url, shortHash(commit)), ` ${subject(commit)}`);
  });
  const element = make("article", {}, make("h3", {}, series.name), frame, reading, make("ul", {}, ...changes.reverse()));
  undrawn.set(element, () => plot(series, frame, reading));
  watcher.observe(element);
  return { series, element };
}

function show(data) {
  const [about, filter, stepped, count] = ["about", "filter", "stepped", "count"].map(id => document.getElementById(id));
  if (!data?.entries) {
    about.textContent = "There is no readable data.js beside this page. 'rlbench history add' writes one.";
    return;
  }
  if (isWeb(data.repoUrl)) about.append(link(data.repoUrl, data.repoUrl.replace(/^https?:\/\//, "")), " · ");
  about.append(`Updated ${day(data.lastUpdate)} · `, make("a", { href: "data.js", download: "" }, "data.js"),
               " · A dashed line marks a lasting change. Click a chart to open the commit.");
  const suites = Object.entries(data.entries).map(([name, runs]) => {
    const cards = seriesOf(runs).map(card);
    const element = make("section", {}, make("h2", {}, name), make("div", { class: "charts" }, ...cards.map(each => each.element)));
    document.querySelector("main").append(element);
    return { name, cards, element };
  });
  const refresh = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const suite of suites) {
      for (const { series, element } of suite.cards) {
        const text = `${suite.name} ${series.name}`.toLowerCase();
        element.hidden = !words.every(word => text.includes(word)) || (stepped.checked && series.changes.length === 0);
      }
      suite.element.hidden = suite.cards.every(each => each.element.hidden);
    }
    const all = suites.flatMap(suite => suite.cards);
    count.textContent = `${all.filter(each => !each.element.hidden).length} of ${all.length} benchmarks`;
  };
  filter.value = new URLSearchParams(location.search).get("filter") ?? "";
  filter.addEventListener("input", refresh);
  stepped.addEventListener("change", refresh);
  refresh();
}

show(window.BENCHMARK_DATA);
