// Fetches the lines of a large diff in place, a page at a time.
import { fetchPage } from "./live.js";

async function load(link) {
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  const patch = (await fetchPage(link.href).catch(() => null))?.querySelector(".patch");
  // The file's own page can say what went wrong, or show what it has become.
  if (patch?.dataset.content !== link.closest(".patch").dataset.content) return location.assign(link.href);
  const focused = document.activeElement === link;
  const more = patch.querySelector(".more");
  link.replaceWith(...patch.querySelectorAll(".lines, .more"));
  if (focused) more?.focus({ preventScroll: true });
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(".patch .more");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  load(link);
});

document.addEventListener("toggle", ({ target }) => {
  const first = target.open && target.querySelector(":scope > summary + .more");
  if (first) load(first);
}, true);
