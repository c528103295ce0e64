// Defines `viewerSettled`, which resolves once OHIF has loaded and drawn all that the last action asked for.
{
  const LONGEST_TIMER_MS = 700;
  // Something that never rests, such as a film that plays, is given up on after so many looks.
  const MOST_LOOKS = 200;
  const later = window.setTimeout.bind(window);
  const cancel = window.clearTimeout.bind(window);
  const nextFrame = window.requestAnimationFrame.bind(window);
  const timers = new Set();
  let loads = 0;
  let changes = 0;

  // OHIF defers much of its work with short timers: searches, thumbnails, resizing and the handling of a click.
  window.setTimeout = (callback, delay = 0, ...rest) => {
    if (delay > LONGEST_TIMER_MS || typeof callback !== "function") return later(callback, delay, ...rest);
    const id = later(() => {
      timers.delete(id);
      changes++;
      callback(...rest);
    }, delay);
    timers.add(id);
    return id;
  };
  window.clearTimeout = id => {
    timers.delete(id);
    cancel(id);
  };
  window.requestAnimationFrame = callback => {
    changes++;
    return nextFrame(callback);
  };

  const awaitLoad = (target, ...events) => {
    loads++;
    const ended = () => {
      loads--;
      changes++;
    };
    events.forEach(name => target.addEventListener(name, ended, { once: true }));
  };
  const send = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    awaitLoad(this, "load", "error", "abort", "timeout");
    return send.call(this, body);
  };
  const append = document.head.appendChild.bind(document.head);
  document.head.appendChild = node => {
    if (node.src || node.rel === "stylesheet") awaitLoad(node, "load", "error");
    return append(node);
  };
  new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, characterData: true });

  const isLoading = () =>
    loads > 0 ||
    document.fonts.status === "loading" ||
    [...(window.cornerstone?.cache._imageCache.values() ?? [])].some(each => !each.loaded);

  const isUndrawn = viewport =>
    viewport.viewportStatus !== "rendered" || viewport.csImage?.imageId !== viewport.getCurrentImageId();

  const isDrawing = () =>
    timers.size > 0 ||
    document.getAnimations().some(each => each.playState === "running") ||
    (window.cornerstone?.getRenderingEngines() ?? []).some(engine => engine.getViewports().some(isUndrawn));

  const pause = () => new Promise(done => later(done, 30));
  const frameAndIdle = () => new Promise(done => nextFrame(() => requestIdleCallback(done, { timeout: 1000 })));

  window.viewerSettled = async () => {
    for (let looks = 0, quiet = 0; quiet < 2 && looks < MOST_LOOKS; looks += !isLoading()) {
      const before = changes;
      const isBusy = () => isLoading() || isDrawing();
      const wasBusy = isBusy();
      await (wasBusy ? pause() : frameAndIdle());
      quiet = wasBusy || isBusy() || changes !== before ? 0 : quiet + 1;
    }
    return true;
  };
}
