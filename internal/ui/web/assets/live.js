// Keeps the page as the record is, and announces each update with a "refreshed" event.
import { redraw } from "./dom.js";
import { morph } from "./morph.js";

const page = document.getElementById("page");
const offline = document.getElementById("offline");
let stream, fetching, again;

export async function fetchPage(url) {
  const response = await fetch(url);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Calls that come while one is under way are served by a single further fetch.
export async function refresh() {
  again = true;
  if (fetching) return;
  fetching = true;
  try {
    while (again) {
      again = false;
      const next = await fetchPage(location.href);
      // A form that is being sent must stay to show its answer, and it asks for an update then.
      if (page.querySelector("form[aria-busy]")) return;
      const focused = document.activeElement;
      morph(page, next.getElementById("page"));
      document.title = next.title;
      redraw(focused.isConnected ? null : focused);
    }
  } catch {
    offline.hidden = false;
  } finally {
    fetching = false;
  }
}

// A browser has six connections to a host, so only a page in view holds one.
function listen() {
  stream?.close();
  if (document.hidden) return;
  stream = new EventSource("/api/events");
  stream.addEventListener("change", ({ data }) => {
    offline.hidden = true;
    if (data !== page.dataset.version) refresh();
  });
  stream.addEventListener("output", () => page.querySelector("[data-follows]") && refresh());
  stream.addEventListener("error", () => setTimeout(() => (offline.hidden = stream.readyState === EventSource.OPEN || document.hidden), 1000));
}

addEventListener("pageshow", listen);
addEventListener("pagehide", () => stream?.close());
document.addEventListener("visibilitychange", listen);
if (document.readyState === "complete") listen();

// Ages go on growing when nothing else changes.
setInterval(() => document.hidden || refresh(), 60_000);

document.addEventListener("input", ({ target }) => {
  if (target.form?.id !== "filter") return;
  history.replaceState(null, "", "?" + new URLSearchParams(new FormData(target.form)));
  refresh();
});
