"use strict";
const one = (selector, root = document) => root.querySelector(selector);
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const view = () => one("main > section:not([hidden])");
let opener = null;

// A grid is one stop for the Tab key, and the arrow keys move within it.
function makeStop(button) {
  const grid = button.closest(".grid");
  if (!grid) return;
  for (const old of all("[tabindex='0']", grid)) old.tabIndex = -1;
  button.tabIndex = 0;
}

function filter() {
  const words = one("#search").value.toLowerCase().split(/\s+/);
  const section = view();
  const isMatrix = section.id === "checks";
  for (const select of all("nav select")) select.hidden = !isMatrix;
  const check = isMatrix ? one("#check").value : "";
  const statuses = isMatrix ? one("#status").value.split(" ").filter(Boolean) : [];
  const fits = (cell) =>
    (!check || cell.dataset.check === check) &&
    (statuses.length ? statuses.some((status) => cell.classList.contains(status)) : !cell.classList.contains("skip"));
  const items = all("[data-name]", section);
  for (const item of items) {
    const name = item.dataset.name.toLowerCase();
    const hasCell = !(check || statuses.length) || all("[data-check]", item).some(fits);
    item.hidden = !(hasCell && words.every((word) => name.includes(word)));
  }
  one("#shown").value = `${items.filter((item) => !item.hidden).length} of ${items.length}`;
  const stop = one("tr:not([hidden]) [tabindex='0']", section) ?? one("tr:not([hidden]) button", section);
  if (stop) makeStop(stop);
}

function show(button) {
  const id = button?.dataset.open;
  // A cause in the overview is about to be hidden, so its cell takes over.
  if (button?.closest("#overview")) {
    switchTo("checks");
    button = one(`#checks [data-open="${id}"]`);
    if (button.closest("[hidden]")) {
      for (const control of all("nav input, nav select")) control.value = "";
      filter();
    }
    button.focus();
  }
  opener?.removeAttribute("aria-current");
  button?.setAttribute("aria-current", "true");
  opener = button;
  one("#detail").replaceChildren(id ? document.getElementById(id).content.cloneNode(true) : "");
  one("#overview").hidden = Boolean(id);
  one("#close").hidden = !id;
  one("#panel").scrollTop = 0;
}

function close() {
  opener?.focus();
  show(null);
}

function switchTo(id) {
  for (const button of all("[data-view]")) button.setAttribute("aria-pressed", button.dataset.view === id);
  for (const section of all("main > section")) section.hidden = section.id !== id;
  filter();
}

function neighbour(button, key) {
  const row = button.closest("tr");
  const across = all("button", row);
  const sideways = { ArrowLeft: across.indexOf(button) - 1, ArrowRight: across.indexOf(button) + 1, Home: 0, End: across.length - 1 };
  if (key in sideways) return across[sideways[key]] ?? button;
  const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15 }[key];
  if (!step) return null;
  const column = button.parentElement.cellIndex;
  const down = [...row.parentElement.rows].map((other) => !other.hidden && one("button", other.cells[column])).filter(Boolean);
  return down[Math.max(0, Math.min(down.length - 1, down.indexOf(button) + step))];
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button") ?? target.closest("#scores tbody tr")?.querySelector("button");
  if (!button) return;
  if (button.dataset.open) show(button);
  else if (button.dataset.view) switchTo(button.dataset.view);
  else if (button.id === "close") close();
  else if ("copy" in button.dataset) {
    const command = button.previousElementSibling;
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent).then(() => (button.textContent = "Copied"), () => {});
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const next = event.target.matches(".grid button") && neighbour(event.target, event.key);
  if (next) {
    next.focus();
    if (opener) show(next);
  } else if (event.key === "/" && event.target.id !== "search") one("#search").focus();
  else if (event.key === "Escape" && opener) close();
  else return;
  event.preventDefault();
});

document.addEventListener("focusin", ({ target }) => target.matches("button") && makeStop(target));
one("nav").addEventListener("input", filter);
for (const button of all(".grid button")) button.tabIndex = -1;
filter();
