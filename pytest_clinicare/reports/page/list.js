// The list of cases, its filters, and the address that says which view is open.

const PAGE = 100;
const FAILED = "failed";
const passed = (entry) => entry.outcome === "sound" || entry.outcome === "unchecked";
const answerTitle = (value) => (value === index.noVerdict ? label(null) : label(value));

// Each filter's title, the values that a case has for it, and how to print one.
const FILTERS = {
  outcome: ["Outcome", (entry) => (passed(entry) ? [entry.outcome] : [entry.outcome, FAILED]), (value) => outcomes.get(value) ?? "Any failure"],
  scenario: ["Scenario", (entry) => [entry.scenario], String],
  ...(labels.size && {
    expected: ["Expected", (entry) => [entry.expected], answerTitle],
    verdict: ["Given", (entry) => [entry.verdict ?? index.noVerdict], answerTitle],
  }),
  defect: ["Defect", (entry) => entry.defects, defectTitle],
  tag: ["Tag", (entry) => entry.tags, spaced],
};

const controls = { search: el("input", { type: "search", name: "search", oninput: refilter }) };
let listed = cases;

function buildFilters() {
  const fields = Object.entries(FILTERS).map(([name, [title, valuesOf, print]]) => {
    const values = [...new Set(cases.flatMap(valuesOf))].sort((a, b) => print(a).localeCompare(print(b)));
    const options = values.map((value) => el("option", { value }, print(value)));
    controls[name] = el("select", { name, onchange: refilter }, el("option", { value: "" }, "All"), options);
    return el("label", { hidden: !values.length }, title, controls[name]);
  });
  const clear = el("a", { href: "#list=all" }, "Clear");
  document.getElementById("filters").append(...fields, el("label", "Case id", controls.search), clear);
}

function listLink() {
  const chosen = Object.entries(controls).filter(([, control]) => control.value);
  return link(chosen.length ? chosen.map(([name, control]) => [name, control.value]) : { list: "all" });
}

function refilter() {
  history.replaceState(null, "", listLink());
  drawList(PAGE);
}

function drawList(limit) {
  const search = controls.search.value.trim().toLowerCase();
  const fits = (entry) => Object.entries(FILTERS).every(([name, [, valuesOf]]) => !controls[name].value || valuesOf(entry).includes(controls[name].value));
  listed = cases.filter((entry) => fits(entry) && entry.case.toLowerCase().includes(search));
  const rows = listed.slice(0, limit).map((entry) =>
    el(
      "tr.entry",
      el("td.name", el("a", { href: caseLink(entry) }, entry.case, hasRepeats && `, repeat ${entry.repeat}`)),
      el("td", outcomeBadge(entry)),
      el("td", clip(label(entry.expected), 80)),
      el("td", clip(label(entry.verdict), 80)),
      el("td", entry.defects.map(defectTitle).join("; ")),
      el("td", entry.calls),
    ),
  );
  const heads = ["Case", "Outcome", "Expected", "Given", "Defects", "Calls"].map((title) => el("th", title));
  const more = listed.length > limit && el("p", el("button", { onclick: () => drawList(Infinity) }, `Show all ${listed.length}`));
  document.getElementById("count").textContent = `${listed.length} of ${cases.length}`;
  document.getElementById("list").replaceChildren(el("div", el("table", el("tr", heads), rows), more));
}

async function route() {
  const address = location.hash;
  const params = new URLSearchParams(address.slice(1));
  const [overview, detail] = ["overview", "detail"].map((id) => document.getElementById(id));
  const isCase = params.has("case");
  if (isCase) {
    const own = cases.filter((entry) => entry.case === params.get("case"));
    const entry = own.find((each) => each.repeat === Number(params.get("repeat"))) ?? own.find((each) => !passed(each)) ?? own[0];
    const notice = (text) => [el("p.notice.bad", text, " ", el("a", { href: listLink() }, "All cases"))];
    const view = entry
      ? await pairView(entry, listed).catch((error) => notice(`This case cannot be opened: ${error}`))
      : notice(`This run has no case ${params.get("case")}.`);
    // The reader may have moved on while it was unpacked.
    if (address !== location.hash) return;
    detail.replaceChildren(...view);
  } else {
    for (const [name, control] of Object.entries(controls)) control.value = params.get(name) ?? "";
    drawList(PAGE);
  }
  [overview.hidden, detail.hidden] = [isCase, !isCase];
  if (isCase || !address) scrollTo(0, 0);
  else document.getElementById("cases").scrollIntoView();
  document.body.dataset.shown = address;
}

buildFilters();
addEventListener("hashchange", route);
route();
