// Keeps the list up to date while the page is looked at.

const BUSY_MS = 2000;
// The server does not hear of an empty folder, nor at once of a change on a share.
const IDLE_MS = 15_000;
// Listing takes at most this share of the time, however large the folder is.
const SHARE_OF_TIME = 0.1;

export function follow(page, signal) {
  let timer;
  let due = Infinity;
  let earliest = 0;

  function plan(delay) {
    const when = Math.max(Date.now() + delay, earliest);
    if (when >= due || signal.aborted) return;
    due = when;
    clearTimeout(timer);
    timer = setTimeout(reload, when - Date.now());
  }

  async function reload() {
    due = Infinity;
    if (document.hidden) return;
    const started = Date.now();
    await page.files.load();
    earliest = started + (Date.now() - started) / SHARE_OF_TIME;
    plan(page.files.isBusy ? BUSY_MS : IDLE_MS);
  }

  const subscription = page.api.subscribe(() => plan(0));
  subscription.catch(() => {}); // The timer alone will do.
  document.addEventListener("visibilitychange", () => plan(0), { signal });
  addEventListener("focus", () => plan(0), { signal });
  signal.addEventListener("abort", () => {
    clearTimeout(timer);
    subscription.then((end) => end()).catch(() => {});
  });
  plan(BUSY_MS);
}
