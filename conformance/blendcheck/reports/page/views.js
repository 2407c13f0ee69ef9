// The lists. Each view has its items, the names by which an item is filtered, and a way to draw a page of items.
const MAX_NAMES = 8;
const scored = data.tools.filter((tool) => tool.score).sort((a, b) => b.score.judged - a.score.judged || a.score.tdqs - b.score.tdqs);
const claims = ["false", "unchecked", "true"].flatMap((verdict) =>
  data.tools.flatMap((tool) => (tool.claims ?? []).filter((claim) => claim.verdict === verdict)),
);
const falseClaims = claims.filter((claim) => claim.verdict === "false").length;
const brokenKeys = data.flows.filter((flow) => flow.findings.length).length;

const VIEWS = {
  causes: {
    title: "Causes",
    noun: "cause",
    exists: data.isCheck,
    items: data.causes,
    names: (cause) => cause.tools,
    none: "No findings.",
    draw: (items) => element("div.cards", items.map(causeCard)),
    footer: unexplainedResults,
  },
  checks: {
    title: "Checks",
    noun: "tool",
    exists: data.isCheck,
    items: data.tools,
    names: (tool) => [tool.name],
    narrow: toolFilter,
    draw: checkTable,
  },
  scores: {
    title: "Descriptions",
    noun: "tool",
    exists: scored.length > 0,
    items: scored,
    names: (tool) => [tool.name],
    legend: () => data.scoreLines.map((line) => element("p", line)),
    draw: scoreTable,
  },
  claims: {
    title: "Claims",
    alert: falseClaims && `${falseClaims} false`,
    noun: "claim",
    exists: claims.length > 0,
    items: claims,
    names: (claim) => [claim.tool],
    legend: () => element("p", "What each description promises, beside what this run observed."),
    draw: (items) => element("div.cards", items.map(claimEntry)),
  },
  refs: {
    title: "Refs",
    alert: brokenKeys && `${brokenKeys} with findings`,
    noun: "key",
    exists: data.isCheck,
    items: data.flows,
    names: (flow) => [flow.key, ...flow.producers, ...flow.consumers],
    none: "No tool was seen to return or take a name.",
    legend: () =>
      element("p", badge("fail", "✕ finding"), " A check found fault with the key. ", badge("warn", "! loose end"), " No tool returns it, or none takes it. ", badge("pass", "✓ joined"), " Tools do both."),
    draw: (items) => element("div.cards", items.map(flowCard)),
  },
};

function causeCard(cause) {
  const names = cause.tools.slice(0, 3).join(", ") + (cause.tools.length > 3 ? ", …" : "");
  const text = element("span", element("b", prose(cause.title)), element("small", `${causeScope(cause)} · ${names}`), element("span", "Fix: ", prose(cause.fix)));
  return opener(".cause", { view: "checks", cause: cause.id, search: "", status: "", check: "", page: "" }, `cause ${cause.id}`, mark(cause.severity), text);
}

// Some results fail the run with no finding, so no cause stands for them.
function unexplainedResults() {
  const cards = data.unexplained.map(({ status, total, why }) =>
    opener(".cause", { view: "checks", status, check: "", page: "" }, `status ${status}`, mark(status), element("span", element("b", `${counted(total, "result")}: ${status}`), element("small", why))),
  );
  return cards.length > 0 && element("div.cards", cards);
}

// The status that a cell shows: its worst, or the worst of those that the filter asks for. A failure can hold a warning.
function statusOf(results, wanted) {
  const has = (status) => results.some((result) => result.status === status || (status === "warn" && result.findings?.some((found) => found.severity === "warn")));
  return wanted.length ? wanted.find(has) : results[0].status;
}

const wantedStatuses = (state) => (state.status === "problems" ? data.problems : [state.status].filter(Boolean));

function toolFilter(state) {
  const members = causes.has(state.cause) && new Set(causes.get(state.cause).tools);
  const wanted = wantedStatuses(state);
  const fits = ([check, results]) => (!state.check || check === state.check) && (wanted.length ? statusOf(results, wanted) : results[0].status !== "skip");
  return (tool) => (!members || members.has(tool.name)) && (!(state.check || state.status) || Object.entries(tool.cells).some(fits));
}

function table(label, headings, items, cells) {
  const rows = items.map((tool) =>
    element("tr", { "data-name": tool.name }, element("th", { scope: "row" }, opener("", { tool: tool.name, cell: "" }, `tool ${tool.name}`, wrappable(tool.name))), cells(tool)),
  );
  const head = element("tr", element("th", { scope: "col" }, "Tool"), headings);
  return element("table.grid", { role: "grid", "aria-label": label }, element("thead", head), element("tbody", rows));
}

const wrappable = (name) => name.split(/(?<=_)/).map((piece) => [piece, element("wbr")]);
const upright = (text) => element("th", { scope: "col" }, element("span", text));

function checkTable(items, state) {
  const wanted = wantedStatuses(state);
  const inCause = causes.has(state.cause) && new Set(causes.get(state.cause).cells.map(String));
  const cell = (tool, check) => {
    if (!Object.hasOwn(tool.cells, check)) return null;
    const status = statusOf(tool.cells[check], wanted) ?? tool.cells[check][0].status;
    const isAside = inCause && !inCause.has(String([tool.name, check]));
    const button = opener(`.mark.${status}${isAside ? ".aside" : ""}`, { tool: tool.name, cell: check }, `${check} ${tool.name}`, data.marks[status]);
    button.dataset.check = check;
    button.ariaLabel = `${check}: ${status}`;
    return button;
  };
  const headings = [...data.checks, ...(scored.length ? ["description"] : [])].map(upright);
  return table("Tools by checks", headings, items, (tool) => [
    data.checks.map((check) => element("td", cell(tool, check))),
    scored.length > 0 && element("td", tool.score && opener("", { tool: tool.name, cell: "" }, `score ${tool.name}`, tier(tool.score))),
  ]);
}

function scoreTable(items) {
  const headings = [["TDQS", ...data.dimensions.map(({ heading }) => heading)].map(upright), element("th.edit", { scope: "col" }, "Best edit")];
  return table("Description scores", headings, items, ({ score, draft }) => [
    element("td", tier(score)),
    data.dimensions.map(({ key }) => element("td", score.judged && element(`i.mark.s${score.scores[key]}`, score.scores[key]))),
    element("td.edit", draft && [badge("known", "draft"), " "], score.judged ? prose(score.edit ?? "") : "Not English"),
  ]);
}

function claimEntry(claim, index) {
  return claimCard(claim, opener(".link", { tool: claim.tool, cell: "" }, `claim ${index}`, claim.tool));
}

function flowCard(flow) {
  const isLoose = !(flow.producers.length && flow.consumers.length);
  const [tone, sign] = flow.findings.length ? ["fail", "✕"] : isLoose ? ["warn", "!"] : ["pass", "✓"];
  const some = (items) => [items.slice(0, MAX_NAMES), items.length > MAX_NAMES && folded(`${items.length - MAX_NAMES} more`, items.slice(MAX_NAMES))];
  const side = (names, verb) => element("div.side", element("small", `${verb} by ${names.length ? counted(names.length, "tool") : "no tool"}`), some(names.map((name) => element("code", name))));
  const links = flow.findings.map(({ tool, check, severity, title }, index) =>
    element("p", mark(severity), " ", opener(".link", { tool, cell: check }, `flow ${flow.key} ${index}`, tool), " ", prose(title)),
  );
  return element(
    `article.card.edge.${tone}`,
    { "data-name": flow.key },
    element("div.flow", side(flow.producers, "returned"), element("h4.key", `${sign} ${flow.key}`), side(flow.consumers, "taken")),
    links.length > 0 && element("div.findings", some(links)),
  );
}
