// The page is drawn from one state, which lives in the URL. So a reload, a shared link and Back all give the same view.
const PAGE_SIZE = 200;
const LIST_FIELDS = ["view", "search", "status", "check", "cause", "page"];
const FIELDS = [...LIST_FIELDS, "tool", "cell"];
const HOME = data.isCheck ? "causes" : "scores";
const panel = one("#panel");
let state = {};
let openedBy = null; // The key of the button that opened the panel.

function stateFromUrl() {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = Object.fromEntries(FIELDS.map((field) => [field, given.get(field) ?? ""]));
  if (!VIEWS[read.view]?.exists) read.view = HOME;
  return read;
}

// `replace` is for typing and for arrow keys, whose every step would otherwise be one for Back.
function go(change, replace = false) {
  const fields = Object.entries({ ...state, ...change }).filter(([, value]) => value);
  const hash = `#${new URLSearchParams(fields)}`;
  if (hash !== location.hash) history[replace ? "replaceState" : "pushState"](null, "", hash);
  draw();
}

function draw() {
  const before = state;
  state = stateFromUrl();
  if (LIST_FIELDS.some((field) => before[field] !== state[field])) drawList();
  const shown = details(state);
  // Where the panel would cover the list, a cause shows its tools, and each of them has the details.
  panel.hidden = !shown || (!state.tool && panelCoversList());
  if (["tool", "cell", "cause"].some((field) => before[field] !== state[field])) {
    fill(one("#detail"), shown);
    panel.scrollTop = 0;
  }
  one("[aria-current]")?.removeAttribute("aria-current");
  const current = state.tool ? buttonOf(state) : null;
  current?.setAttribute("aria-current", "true");
  current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (before.cause && !state.cause && state.view === "causes") keyed(`cause ${before.cause}`)?.focus();
  else if (before.tool && !state.tool && before.view === state.view) (buttonOf(before) ?? one("#list")).focus();
}

const keyed = (key) => all("#list [data-key]").find((button) => button.dataset.key === key);

// Several buttons can open one tool. The one that was used comes first.
function buttonOf({ tool, cell }) {
  const fitting = all("#list [data-key]").filter(({ change }) => change.tool === tool && change.cell === cell);
  return fitting.find((button) => button.dataset.key === openedBy) ?? fitting[0];
}

function drawList() {
  const view = VIEWS[state.view];
  for (const tab of all("[data-view]")) tab.ariaPressed = tab.dataset.view === state.view;
  for (const field of ["search", "status", "check"]) one(`#${field}`).value = state[field];
  for (const select of all("nav select")) select.hidden = !view.narrow;

  const words = state.search.toLowerCase().split(/\s+/);
  const isNamed = (item) => view.names(item).some((name) => words.every((word) => name.toLowerCase().includes(word)));
  const items = view.items.filter(isNamed).filter(view.narrow?.(state) ?? Boolean);
  const pages = Math.ceil(items.length / PAGE_SIZE);
  const ofOpenTool = Math.ceil((items.findIndex((item) => item.name === state.tool) + 1) / PAGE_SIZE);
  const page = Math.max(1, Math.min(pages, parseInt(state.page) || ofOpenTool));
  state.page = page > 1 ? String(page) : state.page && "1";

  const turn = (label, to) => to >= 1 && to <= pages && opener(".small", { page: String(to) }, label, label);
  const cause = causes.get(state.cause);
  fill(
    one("#bar"),
    cause && [opener(".small", leaveCause(), "back", "← All causes"), element("b", prose(cause.title))],
    element("output", { id: "shown" }, `${items.length.toLocaleString("en")} of ${counted(view.items.length, view.noun)}`),
    pages > 1 && [element("span.muted", `page ${page} of ${pages}`), turn("Previous", page - 1), turn("Next", page + 1)],
  );
  fill(
    one("#list"),
    view.legend && element("div.legend", view.legend()),
    items.length ? view.draw(items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE), state) : nothing(view),
    view.footer?.(),
  ).scrollTo(0, 0);
  for (const [index, button] of all(".grid button").entries()) button.tabIndex = index ? -1 : 0;
}

function nothing(view) {
  if (!view.items.length) return element("p.empty", view.none ?? "There are no tools.");
  const clear = opener(".small", { search: "", status: "", check: "", page: "" }, "clear", "Clear the filters");
  return element("p.empty", `No ${view.noun} matches the filters. `, clear);
}

function leaveCause() {
  const page = Math.ceil((data.causes.indexOf(causes.get(state.cause)) + 1) / PAGE_SIZE);
  return { view: "causes", cause: "", tool: "", cell: "", search: "", page: page > 1 ? String(page) : "" };
}

const panelCoversList = () => getComputedStyle(panel).position === "fixed";

function close() {
  if (state.tool) go({ tool: "", cell: "" });
  else if (state.cause) go(leaveCause());
}

function open(button) {
  const inGrid = button.closest(".grid");
  const isTurn = button.closest("#bar") && !("cause" in button.change);
  openedBy = button.dataset.key;
  go(button.change);
  // In a table the focus stays, so that the arrows go on working. Tab is one step from there to the panel.
  const opensPanel = button.change.tool || button.change.cause;
  if (opensPanel && !panel.hidden && (!inGrid || panelCoversList())) panel.focus();
  else if (!button.isConnected && document.activeElement === document.body) {
    ((isTurn && all("#bar button").find((other) => other.dataset.key === openedBy)) || one("#list")).focus();
  }
}

function neighbour(button, key) {
  const line = button.closest("tr");
  const across = all("button", line);
  const sideways = { ArrowLeft: across.indexOf(button) - 1, ArrowRight: across.indexOf(button) + 1, Home: 0, End: across.length - 1 };
  if (key in sideways) return across[sideways[key]] ?? button;
  const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15 }[key];
  if (!step) return null;
  const down = [...line.parentElement.rows].map((other) => one("button", other.cells[button.parentElement.cellIndex])).filter(Boolean);
  return down[Math.max(0, Math.min(down.length - 1, down.indexOf(button) + step))];
}

function drawFrame() {
  const figure = (value, ...label) => element("div", element("dt", label), element("dd", value));
  fill(
    one("header"),
    element(
      "div",
      element("p.brand", data.isCheck ? "blendcheck" : "blendcheck score"),
      element("h1", data.name, " ", element("small", data.version), " ", data.outcome && badge(...data.outcome)),
      element("p.muted.scope", data.scope),
    ),
    element(
      "dl.tally",
      data.tally.map(([status, total]) => figure(total.toLocaleString("en"), mark(status), " ", status)),
      data.serverScore && figure([data.serverScore.toFixed(1), element("small", " / 5")], "descriptions"),
    ),
  );
  const tabs = Object.entries(VIEWS).filter(([, view]) => view.exists);
  fill(
    one(".views"),
    tabs.map(([id, view]) => {
      const tab = opener("", { view: id, cause: "", page: "", tool: "", cell: "" }, id, view.title, view.alert ? [" ", badge("fail", view.alert)] : null);
      tab.dataset.view = id;
      return tab;
    }),
  );
  const option = (value, label = value) => element("option", { value }, label);
  fill(one("#status"), option("", "Any status"), option("problems", "Problems"), Object.keys(data.marks).map((status) => option(status)));
  fill(one("#check"), option("", "Any check"), data.checks.map((check) => option(check)));
}

document.addEventListener("click", ({ target }) => {
  const inScores = state.view === "scores" && target.closest(".grid tbody tr");
  const button = inScores ? one("button", inScores) : target.closest("button");
  if (button?.change) open(button);
  else if (button?.id === "close") close();
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const next = event.target.matches(".grid button") && neighbour(event.target, event.key);
  if (next) {
    next.focus();
    openedBy = next.dataset.key;
    if (state.tool) go(next.change, true);
  } else if (event.key === "/" && event.target.id !== "search") one("#search").focus();
  else if (event.key === "Escape" && (state.tool || state.cause)) close();
  else return;
  event.preventDefault();
});

// A table is one stop for the Tab key, and the arrow keys move within it.
document.addEventListener("focusin", ({ target }) => {
  if (!target.matches(".grid button")) return;
  for (const old of all(".grid [tabindex='0']")) old.tabIndex = -1;
  target.tabIndex = 0;
});

one("nav").addEventListener("input", ({ target }) => {
  const isTyping = target.id === "search" && state.search !== "";
  go({ [target.id]: target.value, page: "" }, isTyping);
});
addEventListener("popstate", draw);
drawFrame();
draw();
