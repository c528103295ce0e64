// Sends each event to the server, and shows the page that comes back. All state is on the server.
"use strict";

let version = Number(document.body.dataset.version);
let pressed = null;
let lastClicked = null;

const control = (event, kind) => event.target.closest(`[data-on~="${kind}"]`);

// Identifies an element across a redraw, by its place and the start of its text, which goes past a table's header.
function place(element) {
  const path = [];
  for (let at = element; at !== document.body; at = at.parentElement) {
    path.unshift([...at.parentElement.children].indexOf(at));
  }
  return { path, tag: element.tagName, text: element.textContent.slice(0, 160) };
}

function found({ path, tag, text }) {
  const element = path.reduce((at, index) => at?.children[index], document.body);
  const isSame = element?.tagName === tag && (tag === "SELECT" || tag === "TEXTAREA" || element.textContent.startsWith(text));
  return isSame ? element : null;
}

function send(kind, element, points = []) {
  const fields = [...document.querySelectorAll('[data-on~="input"]')];
  const values = Object.fromEntries(fields.map(field => [field.dataset.n, field.value]));
  const scrolled = [...document.body.querySelectorAll("div, section")]
    .filter(each => each.scrollTop || each.scrollLeft)
    .map(each => [place(each), each.scrollLeft, each.scrollTop]);
  const focused = document.activeElement?.closest("select, [data-n]:not(option)");
  const focus = focused && place(focused);
  // The request is synchronous, so the page is up to date when the click or key that caused it returns.
  const request = new XMLHttpRequest();
  request.open("POST", "/event", false);
  request.send(JSON.stringify({ version, kind, control: Number(element?.dataset.n ?? -1), values, points }));
  if (request.status !== 200) return;
  const drawn = JSON.parse(request.responseText);
  version = drawn.version;
  document.body.innerHTML = drawn.html;
  for (const [where, left, top] of scrolled) found(where)?.scrollTo(left, top);
  const again = focus && found(focus);
  again?.focus({ preventScroll: true });
  if (again?.tagName === "INPUT") again.setSelectionRange(again.value.length, again.value.length);
}

document.addEventListener("click", event => {
  const element = control(event, "click");
  if (!element || event.target.closest("label, input, select, textarea")) return;
  // The second click of a double click must not land on the screen that the first one opened.
  if (event.detail > 1 && !(element.dataset.key && element.textContent === lastClicked)) return;
  lastClicked = element.textContent;
  send("click", element);
});

document.addEventListener("change", event => {
  if (event.target.tagName === "SELECT") send("input", event.target);
});

document.addEventListener("keydown", event => {
  if (document.querySelector("select:open") || event.ctrlKey || event.altKey || event.metaKey) return;
  const front = document.querySelector(".backdrop") ?? document;
  if (event.key === "Escape" && front !== document) return send("escape");
  if (event.key === "Enter" && control(event, "enter")) return send("enter", event.target);
  if (event.target.closest("input, select, textarea")) return;
  const keys = [...front.querySelectorAll("[data-key][data-n]")];
  const element = keys.find(each => each.dataset.key.toLowerCase() === event.key.toLowerCase());
  if (!element) return;
  event.preventDefault();
  send("click", element);
});

document.addEventListener("mousedown", event => {
  const element = event.button === 0 && (control(event, "point") ?? control(event, "drag"));
  pressed = element ? { element, x: event.clientX, y: event.clientY } : null;
  if (pressed) event.preventDefault();
});

document.addEventListener("mouseup", event => {
  if (!pressed?.element.isConnected) return;
  const { element, x, y } = pressed;
  const box = element.getBoundingClientRect();
  const within = (value, most) => Math.min(Math.max(value, 0), most);
  const points = [[x, y], [event.clientX, event.clientY]].map(at => [
    within(at[0] - box.left, box.width), within(at[1] - box.top, box.height),
  ]);
  const isDrag = Math.hypot(event.clientX - x, event.clientY - y) > 3;
  pressed = null;
  send(isDrag ? "drag" : "point", element, isDrag ? points : points.slice(0, 1));
});
