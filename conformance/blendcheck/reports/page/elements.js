// The report's data, and the small elements that every view uses. Text only ever becomes text nodes, never markup.
"use strict";
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const data = JSON.parse(one("#data").textContent);
const tools = new Map(data.tools.map((tool) => [tool.name, tool]));
const causes = new Map(data.causes.map((cause) => [cause.id, cause]));

// element("p.muted", {title: "x"}, "text", child). The attributes are optional, and false or absent children are dropped.
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  if (classes.length) made.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) made.setAttribute(name, value);
  }
  return fill(made, children);
}

function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return parent;
}

// A button that changes the page's state. `key` finds it again, so that the focus can return to it.
function opener(selector, change, key, ...children) {
  const button = element(`button${selector}`, { "data-key": key }, children);
  button.change = change;
  return button;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const prose = (text) => text.split(/`([^`]+)`/).map((piece, index) => (index % 2 ? element("code", piece) : piece));
const badge = (status, text = status) => element(`span.badge.${status}`, text);
const mark = (status) => element(`i.mark.${status}`, { role: "img", "aria-label": status }, data.marks[status]);
const tier = (score) => (score.judged ? element(`i.mark.wide.tier-${score.tier}`, `${score.tdqs.toFixed(1)} ${score.tier}`) : element("i.mark.wide", "?"));
const source = (at) => element("div.source", element("small", `${at.file}:${at.line}`), element("code", at.code));
const row = (label, ...value) => [element("dt", label), element("dd", value)];
const folded = (summary, ...children) => element("details", element("summary", summary), children);

function copyButton(label, text, shown) {
  const button = element("button.small", { "data-copy": "" }, label);
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(shown); // Where the browser refuses the clipboard, Ctrl+C still works.
    navigator.clipboard?.writeText(text).then(() => (button.textContent = "Copied"), () => {});
  });
  return button;
}

function claimCard(claim, ...heading) {
  const status = { true: "pass", false: "fail", unchecked: "skip" }[claim.verdict];
  return element(
    `article.card.edge.${status}`,
    element("h4", badge(status, claim.verdict), " ", heading, " ", element("small", claim.claim)),
    element("dl", row("says", element("q", claim.quote)), row("observed", claim.observed)),
  );
}
