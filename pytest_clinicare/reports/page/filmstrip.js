// A case as a filmstrip: each screenshot, with where the agent then acted and any violation that followed.

function screenView({ image, points }) {
  const src = image && imageSource(image);
  if (!src) return el("span.quiet", image ? `Not in this page: traces/attachments/${image}` : "It had taken no screenshot.");
  const pointers = points.map(([x, y]) => {
    const pointer = el("span.pointer");
    Object.assign(pointer.style, { left: `${100 * x}%`, top: `${100 * y}%` });
    return pointer;
  });
  return el("span.screen", el("img", { src, alt: "The screen", loading: "lazy" }), pointers);
}

/** One large frame, which starts at the first violation, above small ones that choose it. */
function filmstripView(frames) {
  const large = el("figure");
  const buttons = frames.map((frame, n) =>
    el(frame.faults.length ? "button.violation" : "button", { title: frame.caption, onclick: () => show(n), onfocus: () => show(n) }, frame.image && imageSource(frame.image) && screenView(frame), frame.caption),
  );
  function show(n) {
    const { caption, faults } = frames[n];
    large.replaceChildren(screenView(frames[n]), el("figcaption", el("b", caption), faults.map((fault) => el("div.fault", fault))));
    buttons.forEach((button, each) => button.setAttribute("aria-current", each === n));
  }
  const first = frames.findIndex((frame) => frame.faults.length);
  show(first < 0 ? frames.length - 1 : first);
  return el("div.filmstrip", large, el("div.frames", buttons));
}
