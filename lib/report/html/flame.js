// The differential flame graph, with callers above their callees. A frame's width is its time on
// one side, and its hue says which way that time moved. Its shade is strong only where the change is
// in its own code, so a faint path of callers leads down to the cause.

// Narrower frames appear on zooming in.
const NARROWEST_FRAME = 0.002;
// A change below this share of the largest in any function's own code is shown as none.
const FAINTEST_CHANGE = 0.03;

// The frames come with each before its callees.
function linkFrames(frames) {
  const callers = [];
  for (const frame of frames) {
    frame.callees = [];
    frame.caller = callers[frame.depth - 1];
    frame.caller?.callees.push(frame);
    callers[frame.depth] = frame;
  }
}

// The frames in view, with their places from 0 to 1. The callers of `top` span the whole width.
function placeFrames(top, side) {
  const placed = [];
  for (let frame = top.caller; frame; frame = frame.caller) placed.unshift({ frame, left: 0, width: 1 });
  (function place(frame, left, width) {
    placed.push({ frame, left, width });
    for (const callee of frame.callees) {
      const share = callee[side] / top[side];
      if (share >= NARROWEST_FRAME) place(callee, left, share);
      left += share;
    }
  })(top, 0, 1);
  return placed;
}

// "ns::Env<float>::step(int) const" becomes "Env::step".
function shortName(name) {
  let bare = name.replaceAll("(anonymous namespace)::", "");
  for (let nesting = 0; nesting < 8; nesting++) bare = bare.replace(/<[^<>]*>|\([^()]*\)( const)?/g, "");
  return name.includes("::") ? bare.split("::").slice(-2).join("::") : name;
}

const frameText = ({ name, texts }) => `${name}: ${texts[0]} on base, ${texts[1]} on head, ${texts[2]}`;

// `show(name)` zooms in on the frame of that function whose time grew most.
function flameGraph(frames) {
  linkFrames(frames);
  const growth = frame => frame.head - frame.base;
  const ownGrowth = frame => frame.callees.reduce((rest, callee) => rest - growth(callee), growth(frame));
  const largest = frames.reduce((most, frame) => Math.max(most, Math.abs(ownGrowth(frame))), 1e-6 * frames[0].base);
  const buttons = new Map();
  const graph = html("div", { class: "flame", role: "group", "aria-label": "Flame graph" });
  const reading = html("p", { class: "reading" });
  const side = choice("Whose time the widths show", [["head", "Widths: head"], ["base", "Widths: base"]],
    () => draw(frames[0]));
  const out = html("button", { onclick: () => zoom(frames[0]) }, "Zoom out");

  function keyed(event, frame) {
    const peers = [...buttons.keys()].filter(other => other.depth === frame.depth);
    const widest = frame.callees.filter(callee => buttons.has(callee))
      .sort((a, b) => b[side.value] - a[side.value])[0];
    const moves = {
      ArrowUp: frame.caller, ArrowDown: widest,
      ArrowLeft: peers[peers.indexOf(frame) - 1], ArrowRight: peers[peers.indexOf(frame) + 1],
    };
    if (event.key === "Escape") zoom(frames[0]);
    else if (event.key in moves) buttons.get(moves[event.key])?.focus();
    else return;
    event.preventDefault();
  }

  function button({ frame, left, width }) {
    const moved = Math.abs(growth(frame)) > FAINTEST_CHANGE * largest;
    const strength = moved ? Math.max(Math.sign(growth(frame)) * ownGrowth(frame) / largest, 0) : 0;
    const [way, sign] = !moved ? ["same", ""] : growth(frame) > 0 ? ["grew", "▲ "] : ["shrank", "▼ "];
    const read = () => reading.replaceChildren(frameText(frame));
    return html("button", {
      class: way, tabindex: -1, "aria-label": frameText(frame),
      style: { left: percent(left), width: percent(width), "--depth": frame.depth, "--strength": strength },
      onclick: () => zoom(frame), onkeydown: event => keyed(event, frame), onpointerenter: read,
      onfocus: event => {
        read();
        for (const other of buttons.values()) other.tabIndex = other === event.target ? 0 : -1;
      },
    }, html("span", {}, sign + (width < 0.5 ? shortName(frame.name) : frame.name)), sign && html("span", {}, frame.texts[2]));
  }

  function draw(top) {
    const placed = placeFrames(top, side.value);
    buttons.clear();
    for (const each of placed) buttons.set(each.frame, button(each));
    buttons.get(top).tabIndex = 0;
    graph.style.setProperty("--rows", 1 + placed.reduce((most, each) => Math.max(most, each.frame.depth), 0));
    graph.replaceChildren(...buttons.values());
    reading.replaceChildren(frameText(top));
    out.disabled = !top.caller;
  }

  function zoom(top) {
    draw(top);
    buttons.get(top).focus();
  }

  draw(frames[0]);
  const key = (way, text) => html("li", {}, html("i", { class: `swatch ${way}` }), text);
  return {
    has: name => frames.some(frame => frame.name === name),
    show: name => zoom(frames.filter(frame => frame.name === name).sort((a, b) => growth(b) - growth(a))[0]),
    parts: [
      html("div", { class: "tools" },
        html("ul", { class: "key" }, key("grew", "▲ takes longer"), key("shrank", "▼ takes less"), key("same", "about the same")),
        side, out),
      html("div", { class: "flames" }, graph), reading,
      html("p", { class: "quiet" }, "Callers are above their callees; a strong shade marks a change in the function's own code. ",
        "Click or Enter zooms in, arrows move, Escape zooms out."),
    ],
  };
}

