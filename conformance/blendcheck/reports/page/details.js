// What the panel shows for a cause, a cell or a tool.
const POINT_MARKS = { clean: "✓", leak: "✕", swallowed: "!" };

function details(state) {
  const tool = tools.get(state.tool);
  if (tool) return Object.hasOwn(tool.cells, state.cell) ? cellDetails(tool, state.cell) : toolDetails(tool);
  return causes.has(state.cause) ? causeDetails(causes.get(state.cause)) : null;
}

function causeDetails(cause) {
  return [
    element("h2", prose(cause.title)),
    element("p.muted", badge(cause.severity), " ", causeScope(cause)),
    element("dl", row("fix", prose(cause.fix)), cause.at && row("in", source(cause.at))),
    element("h3", `An example, from ${cause.cells[0][0]}`),
    findingCard(cause.example),
  ];
}

function causeScope(cause) {
  return `${counted(cause.tools.length, "tool")} · ${cause.checks.join(", ")}`;
}

function cellDetails(tool, check) {
  return [
    element("h2", tool.name, " ", element("small", check)),
    tool.cells[check].map((result) => [
      element("p", badge(result.status), result.case && element("span.muted", ` case ${result.case}`)),
      result.findings ? result.findings.map(findingCard) : element("p.lines", result.message),
      result.points && faultPoints(result.points),
    ]),
  ];
}

function findingCard(found) {
  const command = found.rerun && element("pre", found.rerun.split(" ").map((word, index) => [index ? " " : "", element("span", word)]));
  const changes = found.changes?.map(([op, text]) => element(`code.${found.left ? "fail" : op}`, text));
  return element(
    `article.card.edge.${found.severity}`,
    element("h4", prose(found.title)),
    element(
      "dl",
      found.call && row("call", element("pre", found.call)),
      found.compared && row("against", element("pre", found.compared)),
      found.at && row(found.faults ? "first at" : "at", source(found.at)),
      found.inside && row("inside", source(found.inside)),
      found.faults && row("points", found.faults),
      changes && row(found.left ? "left" : "differs", element("div.diff", changes, found.more && element("small", found.more))),
      found.detail && row("detail", element("pre", found.detail)),
      row("fix", prose(found.fix)),
      command && row("rerun", element("div.rerun", command, copyButton("Copy", found.rerun, command))),
    ),
    found.stack && folded("The whole stack, innermost first", found.stack.map(source)),
  );
}

function faultPoints(points) {
  const dots = (some) =>
    element("div.strip", some.map((point) => element(`i.point.${point.outcome}`, { title: point.outcome }, POINT_MARKS[point.outcome], point.number)));
  const lines = Map.groupBy(points, (point) => `${point.file}:${point.line}`);
  const leaks = points.filter((point) => point.outcome === "leak").length;
  return [
    element("h3", `${counted(points.length, "fault point")}, ${leaks} leaking`),
    dots(points),
    folded("Their source lines", [...lines.values()].map((line) => element("div.line", dots(line), source(line[0])))),
  ];
}

function toolDetails(tool) {
  const { score, draft, description } = tool;
  const text = element("blockquote.lines", description ?? "");
  return [
    element("h2", tool.name, " ", score && tier(score)),
    tool.skipped && element("p", badge("skip", "skipped"), " ", tool.skipped),
    description && !draft && [element("h3", "Description", copyButton("Copy", description, text)), text],
    description === "" && element("p.muted", "It has no description."),
    draft && draftDetails(draft),
    tool.claims?.length > 0 && [element("h3", "Claims"), tool.claims.map((claim) => claimCard(claim))],
    score && scoreDetails(score),
  ];
}

function draftDetails(draft) {
  const tones = { "+": ".added", "-": ".removed" };
  const text = element("pre", draft.description);
  const hints = element("pre", draft.annotations);
  const copyable = folded("The draft as plain text", text, hints);
  const buttons = [copyButton("Copy description", draft.description, text), draft.annotations && copyButton("Copy annotations", draft.annotations, hints)];
  for (const button of buttons.filter(Boolean)) button.addEventListener("click", () => (copyable.open = true));
  return [
    element("h3", "Description, with a draft from what this run observed"),
    element("div.diff.draft", draft.diff.map((line) => element(`code${tones[line[0]] ?? ".same"}`, line))),
    element("p.buttons", buttons),
    copyable,
  ];
}

function scoreDetails(score) {
  if (!score.judged) return element("p", data.foreign);
  const items = (kind, texts) => texts.filter(Boolean).map((text) => element(`li.${kind}`, prose(text)));
  return [
    element("h3", "Score"),
    score.flags.length > 0 && element("p", score.flags.map((flag) => [badge("fail", flag), " "])),
    score.edit && element("p.card.edge.known", element("b", "Best edit. "), prose(score.edit)),
    data.dimensions.map(({ key, title }) => {
      const [value, reasons] = [score.scores[key], score.reasons[key]];
      return [
        element("h4.dimension", title, element("meter", { min: 0, max: 5, low: 2.5, high: 3.5, optimum: 5, value, "aria-label": title }), value),
        element("ul.reasons", items("plus", reasons.evidence), items("minus", reasons.missing), items("next", [reasons.edit])),
      ];
    }),
    score.lint.length > 0 && folded("tdqs lint", score.lint.map((lint) => element("p", lint.message))),
  ];
}
