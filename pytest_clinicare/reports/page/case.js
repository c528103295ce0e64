// One case, with its twin beside it.

const FIRST_SOURCES = 2;

async function pairView(entry, neighbours) {
  const twin = cases.find((other) => entry.twin && other.twin === entry.twin && other.repeat === entry.repeat && other !== entry);
  const [own, others] = await Promise.all([unpack(entry), twin && unpack(twin)]);
  const at = neighbours.indexOf(entry);
  const [previous, next] = at < 0 ? [] : [neighbours[at - 1], neighbours[at + 1]];
  const repeats = cases.filter((other) => other.case === entry.case && other !== entry);
  return [
    el(
      "nav",
      el("a", { href: listLink() }, "← All cases"),
      previous && el("a", { href: caseLink(previous) }, "Previous"),
      next && el("a", { href: caseLink(next) }, "Next"),
      repeats.map((other) => el("a", { href: caseLink(other) }, `Repeat ${other.repeat} `, outcomeBadge(other))),
      twin && el("span.quiet", "Its twin is nearly the same chart, changed so that the right answer differs."),
    ),
    el("div.pair", caseView(entry, own, others, false), twin && caseView(twin, others, own, true)),
  ];
}

/** Always five parts, which the style sheet lines up with the twin's. */
function caseView(entry, data, twinData, isTwin) {
  const { view } = data;
  const frames = view?.filmstrip ?? [];
  const steps = stepViews(data.steps, !frames.length);
  const findings = view?.findings ?? [];
  const [decisive, others] = [true, false].map((flag) => findings.filter((finding) => finding.decisive === flag));
  const table = (own) => findingsView(own, twinData?.view?.findings, steps);
  const parts = [
    headView(entry, data, isTwin),
    decisive.length > 0 && [el("h3", "What decides the case"), table(decisive)],
    data.defects.length > 0 && [
      el("h3", "What was wrong with its work"),
      [...new Set(data.defects.map((defect) => defect.id))].map((id) => [
        el("b", { title: id }, defectTitle(id)),
        el("ul.defects", data.defects.filter((defect) => defect.id === id && defect.detail).map(({ detail }) => el("li", { title: detail }, withoutRefs(detail)))),
      ]),
    ],
    [
      frames.length > 0 && [el("h3", "What the agent saw, and where it acted"), filmstripView(frames)],
      others.length > 0 && el("p", fold(".others", el("b", counted(others.length, decisive.length ? "other finding" : "finding")), () => table(others), !decisive.length)),
      Object.entries(view?.notes ?? {}).map(([title, text]) => el("div.prose", el("b", title, ": "), text)),
      Object.entries(view?.listings ?? {}).map(([title, text]) => [el("h3", title), el("pre", text)]),
      view?.rationale && [el("h3", "The agent's own account (not graded)"), el("div.prose.rationale", view.rationale)],
    ],
    (steps.length > 0 || !data.gap) && [
      el("h3", "What the agent did, step by step"),
      steps.length > 0 && view?.marks.length > 0 && el("p.meaning", index.marks.map(([kind, meaning]) => [el(`span.badge.${kind}`, kind), meaning, " "])),
      steps.length ? steps : el("p", "It made no call."),
    ],
  ];
  return el(`article.${entry.outcome}`, parts.map((part) => el("div.part", part)));
}

/** A defect's detail names rows by ref as well as in words, and the words are enough here. */
function withoutRefs(detail) {
  return detail.replace(/\b[a-z_]+:[0-9a-f]{12,}(?:, (?![a-z_]+:|which )| (?=["(]))/g, "");
}

function headView(entry, { question, view, error, gap }, isTwin) {
  const confidence = entry.confidence === null ? "" : `, ${Math.round(100 * entry.confidence)}% confident`;
  const name = [entry.case, hasRepeats && `, repeat ${entry.repeat}`];
  const right = entry.outcome === "defective" ? ".right" : "";
  return [
    el("h2", isTwin ? ["Twin: ", el("a", { href: caseLink(entry) }, name)] : name, " ", outcomeBadge(entry)),
    question && el("p.question", clip(question, 4000)),
    el(
      "div.answers",
      el("div.expected", "Expected", el("b", view?.expected ?? label(entry.expected))),
      el(`div.given${right}`, `The agent answered${confidence}`, el("b", view?.given ?? label(entry.verdict))),
    ),
    entry.status !== "graded" && el("div.notice.bad", index.statuses[entry.status], ".", error && el("pre", error)),
    entry.scores && el("p.meaning", entry.scores),
    !entry.checked && el("p.notice", "This case has a label and no gold evidence, so its findings were not checked."),
    gap && el("p.notice", gap),
  ];
}

function findingsView(findings, twins, steps) {
  const twinValue = (finding) => {
    const other = twins?.find((each) => each.label === finding.label && each.expected !== null);
    return other && finding.expected !== null && other.expected !== finding.expected ? other.expected : null;
  };
  // What differs from the twin is the likeliest to have turned the answer.
  const ordered = [...findings].sort((a, b) => (twinValue(a) === null) - (twinValue(b) === null));
  const rows = ordered.map((finding) => {
    const differs = twinValue(finding) !== null;
    return el(
      differs ? "tr.differs" : "tr",
      el(
        "td",
        el("div", el("b", spaced(finding.label))),
        el(`span.badge.${finding.status}`, index.findings[finding.status]),
        finding.meaning && fold(".meaning", "What is asked", () => finding.meaning),
      ),
      el("td", el("b", finding.expected ?? "–"), differs && el("div.meaning", `In the twin: ${twinValue(finding)}`), sourcesView(finding.support, steps)),
      el("td", finding.given === null ? el("span.quiet", "nothing") : el("b", finding.given), sourcesView(finding.cited, steps)),
    );
  });
  return el("table.findings", el("tr", ["Finding", "The chart shows", "The agent reported"].map((title) => el("th", title))), rows);
}

function sourcesView(sources, steps) {
  const sourceView = (source, n, shown) => {
    const call = callWith(steps, source);
    return el(
      "div.source",
      { title: source.ref },
      source.quote ? el("q", source.quote) : source.text || source.ref,
      call && [" ", el("button", { onclick: () => goTo(call, source) }, "See it")],
      source.remark !== shown[n + 1]?.remark && source.remark && el("div.remark", source.remark),
    );
  };
  const rest = sources.slice(FIRST_SOURCES);
  return [sources.slice(0, FIRST_SOURCES).map(sourceView), rest.length > 0 && fold(".meaning", `${rest.length} more`, () => rest.map(sourceView))];
}
