// What the views share. Text reaches the page only as text nodes, so nothing that an agent wrote can be markup.

const index = JSON.parse(document.getElementById("index").textContent);
const cases = index.cases.map((entry, position) => ({ ...entry, position }));
const outcomes = new Map(index.outcomes);
const labels = new Map(Object.entries(index.labels));
const hasRepeats = cases.some((entry) => entry.repeat > 1);

const UNSEEN = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const spelled = (text) => text.replace(UNSEEN, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

/** `el("td.number", {title}, ...children)`. The properties are optional, and empty children are left out. */
function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child || child === 0) node.append(spelled(String(child)));
  }
  return node;
}

/** A fold whose body is built when it is first opened. */
function fold(spec, heading, body, open = false) {
  const node = el("details" + spec, el("summary", heading));
  let built = false;
  node.reveal = () => {
    if (!built) node.append(el("div", body()));
    built = node.open = true;
  };
  node.addEventListener("toggle", () => node.open && node.reveal());
  if (open) node.reveal();
  return node;
}

const link = (params) => "#" + new URLSearchParams(params);
const caseLink = (entry) => link({ case: entry.case, repeat: entry.repeat });
const label = (answer) => (answer === null ? "No answer" : (labels.get(answer) ?? answer));
const SHORT_FORMS = /\b(ecg|icu|ct|ctpa|mri|inr|ed|iv|aki|dka|lvef|bun|sbp|nihss|pe)\b|^./g;
const spaced = (name) => name.replaceAll("_", " ").replace("[", " [").replace(SHORT_FORMS, (text) => text.toUpperCase());
const clip = (text, width) => (text.length > width ? text.slice(0, width - 1) + "…" : text);
const counted = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
const outcomeBadge = (entry) => el(`span.badge.${entry.outcome}`, outcomes.get(entry.outcome));
const defectTitle = (id) => index.defects[id] ?? spaced(id);

async function unpack(entry) {
  const bytes = Uint8Array.from(atob(document.getElementById(`packed-${entry.position}`).textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return JSON.parse(await new Response(stream).text());
}
