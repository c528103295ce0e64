// Tryton's web client loads this file last. It signs the user in, and lets a script wait until the client is idle.
// The session's key is added to each call on the server's side, so the page holds only a placeholder.
localStorage.setItem("sao_session_health", JSON.stringify({ login: START.login, user_id: START.user, session: "-" }));
Sao.config.title = "GNU Health";

// The client shows the case's date and the hospital's times, whatever the browser's clock and time zone.
const clockOffset = new Date(START.time) - Date.now();
moment.now = () => Date.now() + clockOffset;
moment.fn.utc = function () { return this; };

// Dialogs open at once, and nothing polls for notifications.
jQuery.fx.off = true;
jQuery(() => { jQuery.support.transition = false; });
Sao.Bus.listen = () => {};

{
  // The client chains its work through calls and short timers, such as the delay before it offers completions.
  const [LONGEST_TIMER, LONGEST_WAIT] = [600, 120_000];
  const [set, clear] = [window.setTimeout.bind(window), window.clearTimeout.bind(window)];
  const pending = new Set();
  window.setTimeout = (callback, delay = 0, ...given) => {
    const id = set(() => { pending.delete(id); callback(...given); }, delay);
    if (delay <= LONGEST_TIMER) pending.add(id);
    return id;
  };
  window.clearTimeout = id => { pending.delete(id); clear(id); };

  // jQuery's own count of calls stays up for good once a callback has thrown.
  const send = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    this.addEventListener("loadend", () => pending.delete(this));
    send.call(this, body);
    if (this.readyState !== XMLHttpRequest.DONE) pending.add(this);
  };

  const isLoading = () => document.fonts.status === "loading" || [...document.images].some(image => !image.complete);
  const isBusy = () => pending.size > 0 || isLoading();
  window.whenIdle = async () => {
    const deadline = performance.now() + LONGEST_WAIT;
    // A frame can begin more work, since lists load further rows as they come into view.
    for (let quiet = 0; quiet < 2; quiet = isBusy() ? 0 : quiet + 1) {
      do {
        if (performance.now() > deadline) throw new Error("GNU Health's web client did not become idle.");
        await new Promise(done => (isBusy() ? set(done, 15) : requestAnimationFrame(() => set(done))));
      } while (isBusy());
    }
  };
}
