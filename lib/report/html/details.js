// What a benchmark's row opens to.

function functionsTable(functions, flame) {
  const name = each => (flame?.has(each.name)
    ? html("button", { class: "link", title: "Show in the flame graph", onclick: () => flame.show(each.name) }, each.name)
    : each.name);
  return html("table", {},
    html("thead", {}, html("tr", {},
      ["function, without its callees", "base", "head", "growth"].map(title => html("th", { scope: "col" }, title)))),
    html("tbody", {}, functions.map(each => html("tr", {},
      html("td", {}, html("code", {}, name(each)), " ", html("span", { class: "quiet" }, each.object)),
      each.texts.map(text => html("td", { class: "figure" }, text))))));
}

function profileSection({ source, functions, frames }) {
  const flame = frames.length > 0 ? flameGraph(frames) : null;
  return html("section", { class: "profile" },
    html("h3", {}, "Where the time went"),
    html("p", { class: "quiet" }, source),
    functions.length > 0 ? functionsTable(functions, flame) : html("p", {}, "No function grew by more than the noise. The loss may be spread thinly, or be time spent waiting."),
    flame?.parts);
}

function detailsOf(row) {
  const { change, interval } = row.figures;
  const notes = [...(row.fails && row.verdict.tone !== "bad" ? ["it fails the gate"] : []), ...row.notes];
  return html("div", { class: "details" },
    notes.length > 0 && html("ul", { class: "notes" }, notes.map(note => html("li", {}, note))),
    row.pairs.length > 0 && html("section", { class: "pairs" },
      html("h3", {}, `Change in each of ${plural(row.pairs.length, "pair")}`),
      pairsPlot(row),
      html("p", { class: "quiet" }, "A dot is a fresh base process against a fresh head process, in the order measured. ",
        change && `The line is the estimate, ${change}`, interval && `, and the band its interval, ${interval}`, change && ".")),
    row.bars.length > 0 && html("section", {}, row.bars.map(barsPlot)),
    row.output.length > 0 && html("section", { class: "output" },
      html("h3", {}, "The end of its output"), html("pre", { tabindex: 0 }, row.output.join("\n"))),
    row.profile && profileSection(row.profile));
}

