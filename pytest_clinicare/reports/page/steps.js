// The investigation step by step: messages, and calls with their marked rows.

const FIRST_ROWS = 8;
const LONG_CELL = 100;
const MARGIN = 90;
const KINDS = ["missed", "decoy", "evidence", "cited"];
const ROLES = new Map([["assistant", "The model said"], ["user", "The model was told"], ["system", "System prompt"], ["tool", "A tool replied"]]);
const strongest = (marks) => KINDS.find((kind) => marks.some((mark) => mark.kind === kind));
const flowed = (text) => text.replace(/\s+/g, " ");
// Ids mean little to a reader, so they go to the right of what does.
const isId = (name) => /^ref$|id$/.test(name);

function stepViews(steps, opensImages) {
  return steps.map((step) => ("role" in step ? messageView(step) : callView(step, opensImages)));
}

function messageView({ role, text }) {
  const open = role !== "user" && role !== "system";
  return fold(".step.message", el("b", ROLES.get(role) ?? role), () => el("div.prose", text), open);
}

function callView(step, opensImages) {
  const marks = [...step.marks, ...step.marked.flatMap((row) => row.marks)];
  const args = Object.entries(step.args);
  const inline = args.map(([name, value]) => `${name}=${value}`).join(", ");
  const heading = [
    el("b", `${step.id.replace("call:", "")}. ${step.tool} `),
    el("code", clip(inline, 140), " "),
    step.parent && el("span.quiet", `(within ${step.parent}) `),
    step.error ? el("span.badge.wrong", "failed") : `→ ${step.total ? `${step.rows.length} of ${step.total} rows` : counted(step.rows.length, "row")} `,
    step.images.length > 0 && `and ${counted(step.images.length, "image")} `,
    KINDS.filter((kind) => marks.some((mark) => mark.kind === kind)).map((kind) => el(`span.badge.${kind}`, kind)),
  ];
  const body = () => [
    (inline.length > 140 || inline.includes("\n")) && args.map(([name, value]) => el("pre", `${name}: ${value}`)),
    markLabels(step.marks),
    step.error && el("pre.fault", step.error),
    Object.entries(step.extras).map(([name, text]) => el("pre", `${name}: ${text}`)),
    step.rows.length > 0 && rowsView(step),
    step.images.map(imageView),
  ];
  const misled = step.marked.some((row) => ["cited", "decoy"].every((kind) => row.marks.some((mark) => mark.kind === kind)));
  const node = fold(".step.call", heading, body, Boolean(step.error) || (opensImages && step.images.length > 0) || misled || marks.some((mark) => mark.kind === "missed"));
  return Object.assign(node, { callId: step.id, marks });
}

const imageSource = (name) => document.getElementById(`image-${name}`)?.textContent;

function imageView(name) {
  const src = imageSource(name);
  return src ? el("img.reply", { src, alt: "An image in the tool's reply" }) : el("p.quiet", `Not in this page: traces/attachments/${name}`);
}

function markLabels(marks) {
  return KINDS.map((kind) => {
    const own = marks.filter((mark) => mark.kind === kind);
    const findings = [...new Set(own.map((mark) => spaced(mark.finding)))];
    const named = findings.length > 3 ? `${findings.slice(0, 2).join(", ")} and ${findings.length - 2} more` : findings.join(", ");
    const why = [...new Set(own.map((mark) => mark.why))].join(" ").trim();
    const misled = own.some((mark) => marks.some((other) => other.kind === "cited" && other.finding === mark.finding));
    return own.length > 0 && [el(`span.badge.${kind}`, { title: why }, `${kind}: ${named}`), misled && why && `${why} `];
  });
}

function rowsView(step) {
  const marked = new Map(step.marked.map((row) => [row.index, row]));
  const all = step.rows.map((_, n) => n);
  const used = step.columns.map((_, n) => n).filter((n) => step.rows.some((row) => row[n] !== ""));
  const hasQuote = (n) => step.marked.some((row) => row.spans.some((span) => span.column === n));
  const long = used.filter((n) => hasQuote(n) || step.rows.some((row) => row[n].length > LONG_CELL));
  const short = used.filter((n) => !long.includes(n)).sort((a, b) => isId(step.columns[a]) - isId(step.columns[b]));
  const across = (spec, ...content) => el(spec, el("td", { colSpan: short.length || 1 }, content));

  function rowView(n, whole) {
    const row = marked.get(n);
    // A mark on a quote is shown at its words.
    const marks = row?.marks.filter((mark) => !mark.quote) ?? [];
    const kind = marks.length ? `.marked.${strongest(marks)}` : "";
    const body = el(
      "tbody",
      marks.length > 0 && across(`tr.labels${kind}`, el("div", markLabels(marks))),
      el(`tr${kind}`, short.map((column) => el("td", step.rows[n][column]))),
      long.filter((column) => step.rows[n][column]).map((column) => {
        const spans = row?.spans.filter((span) => span.column === column) ?? [];
        return across("tr", el("pre", el("span.quiet", `${step.columns[column]}: `), quoted(step.rows[n][column], spans, whole)));
      }),
    );
    body.refs = new Set(row?.marks.map((mark) => mark.ref));
    return body;
  }

  const table = (rows, whole) => el("div.rows.scroll", el("table", el("thead", el("tr", short.map((n) => el("th", step.columns[n])))), rows.map((n) => rowView(n, whole))));
  const central = step.marked.filter((row) => row.marks.some((mark) => mark.kind !== "decoy"));
  const chosen = new Set([...central, ...step.marked.filter((row) => !central.includes(row)).slice(0, 2)].map((row) => row.index));
  const first = all.length > FIRST_ROWS && chosen.size ? all.filter((n) => chosen.has(n)) : all.slice(0, FIRST_ROWS);
  const abridged = step.marked.some((row) => row.spans.some((span) => step.rows[row.index][span.column].length > 2 * MARGIN));
  const view = el("div", table(first, false));
  if (first.length < all.length || abridged) {
    const title = first.length < all.length ? `Show all ${all.length} rows` : "Show the whole text";
    view.append(el("button", { onclick: () => view.replaceChildren(table(all, true)) }, title));
  }
  return view;
}

/** The text with its quotes marked: whole, or only what is around them. */
function quoted(text, spans, whole) {
  if (!spans.length) return text;
  // The offsets count code points, as Python does.
  const letters = [...text];
  const cuts = [...new Set([0, letters.length, ...spans.flatMap((span) => [span.start, span.end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, n) => {
    const start = cuts[n];
    const piece = letters.slice(start, end).join("");
    const over = spans.filter((span) => span.start <= start && end <= span.end);
    if (over.length) {
      const marks = over.map((span) => span.mark);
      const cited = marks.some((mark) => mark.kind === "cited") ? ".underlined" : "";
      const node = el(`mark.${strongest(marks)}${cited}`, whole ? piece : flowed(piece));
      node.quotes = new Set(marks.map((mark) => mark.quote));
      const ending = over.filter((span) => span.end === end).map((span) => span.mark);
      return [node, ending.length > 0 && [" ", el("span.aside", markLabels(ending))]];
    }
    if (whole) return piece;
    const rest = flowed(piece);
    const [head, tail] = [start > 0 ? rest.slice(0, MARGIN) : "", end < letters.length ? rest.slice(-MARGIN) : ""];
    if (rest.length <= head.length + tail.length + 20) return rest;
    return [head && `${head.replace(/\S*$/, "")}…`, head && tail && "\n\n", tail && `…${tail.replace(/^\S*/, "")}`];
  });
}

/** The first call that shows a row, or a passage of it. */
function callWith(steps, { ref, quote }) {
  const shows = (step) => step.marks?.some((mark) => mark.ref === ref && mark.quote === quote);
  return steps.find(shows) ?? steps.find((step) => step.callId === ref);
}

function goTo(call, { ref, quote }) {
  call.reveal();
  const row = [...call.querySelectorAll("tbody")].find((body) => body.refs.has(ref));
  const target = [...call.querySelectorAll("mark")].find((mark) => mark.quotes.has(quote)) ?? row ?? call;
  document.querySelector(".target")?.classList.remove("target");
  target.classList.add("target");
  target.scrollIntoView({ block: "center" });
}
