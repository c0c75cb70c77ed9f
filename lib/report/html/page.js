// The page: the outcome, the list, and how to repeat the runs.

function runSummary(run, several) {
  return html("div", { class: "run" },
    html("p", { class: "counts" }, several && [html("b", {}, run.name), " ", statement(run.outcome), " "],
      run.counts.split(/(?<=[,;] )/).map(part => html("span", { class: "count" }, part))),
    html("p", {}, "Base ", html("code", {}, run.base), ", head ", html("code", {}, run.head), "."),
    html("p", { class: "quiet" }, run.legend),
    run.notes.length > 0 && html("ul", { class: "notes" }, run.notes.map(note => html("li", {}, note))));
}

(function show({ title, outcome, runs, rows, prefix }) {
  const several = runs.length > 1;
  for (const row of rows) {
    row.tag = several && runs[row.run].name;
    row.label = several ? `${row.name} (${row.tag})` : row.name;
  }
  document.title = `${outcome.text} · ${title || "Benchmarks"}`;
  const list = rows.length > 0 ? benchmarkList(rows, runs, prefix) : null;
  document.body.append(
    html("header", { class: outcome.tone },
      title && html("p", { class: "title" }, title),
      html("h1", {}, statement(outcome)),
      html("div", { class: "runs" }, runs.map(run => runSummary(run, several)))),
    html("main", {}, list?.section),
    html("footer", {}, html("h2", {}, "To reproduce"),
      html("pre", {}, [...new Set(runs.map(run => run.command))].join("\n"))));

  function follow() {
    const row = rows.find(each => location.hash === `#${encodeURIComponent(each.label)}`);
    if (row) list.reveal(row);
  }
  addEventListener("hashchange", follow);
  follow();
})(JSON.parse(document.getElementById("data").textContent));
