"use strict";

// Making elements. A child that is a string becomes a text node, and one that is false, null or
// empty is left out. Nothing on this page is ever parsed as markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const each of Object.entries(value)) node.style.setProperty(...each);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const percent = share => `${(100 * share).toFixed(3)}%`;

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Each tone has a shape as well as a colour.
const SIGNS = {
  good: "M2.5 8.5l3.7 3.7 7.3-8",
  bad: "M3.5 3.5l9 9m0-9l-9 9",
  doubtful: "M8 2.5v7M8 13.4v.1",
  plain: "M4 8h8",
};

const statement = ({ text, tone }) =>
  html("span", { class: `statement ${tone}` },
    svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: SIGNS[tone] })),
    html("span", {}, text));

function choice(label, options, changed) {
  return html("select", { "aria-label": label, onchange: changed },
    options.map(([value, text]) => html("option", { value }, text)));
}

