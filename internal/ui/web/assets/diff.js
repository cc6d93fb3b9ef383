// A diff's layout, its viewed files, and the lines of a large file, which are
// fetched in place a page at a time.
import { all, redraw, whenDrawn } from "./dom.js";
import { fetchPage } from "./live.js";
import { ofRun } from "./store.js";

async function load(link) {
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  const patch = (await fetchPage(link.href).catch(() => null))?.querySelector(".patch");
  // The file's own page can say what went wrong, or show what it has become.
  if (patch?.dataset.digest !== link.closest(".patch").dataset.digest) return location.assign(link.href);
  const focused = document.activeElement === link;
  const more = patch.querySelector(".more");
  link.replaceWith(...all(".lines, .more", patch));
  if (focused) more?.focus({ preventScroll: true });
  redraw();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(".patch .more");
  if (!link || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  load(link);
});

document.addEventListener("toggle", ({ target }) => {
  if (target.open && target.matches(".patch:not(:has(.lines)):has(.more)")) load(target.querySelector(".more"));
}, true);

// A file is remembered by the digest of its patch, so one that changes is no longer viewed.
const viewed = ofRun("viewed");

whenDrawn(() => {
  const digests = viewed.read([]);
  for (const tick of all(".viewed input")) {
    const patch = tick.closest(".patch");
    const isViewed = digests.includes(patch.dataset.digest);
    if (tick.checked !== isViewed) [tick.checked, patch.open] = [isViewed, !isViewed];
  }
  for (const count of all(".viewed-count")) count.textContent = all(".viewed :checked", count.closest(".card")).length;
  for (const button of all("[data-layout]", document.body)) button.ariaPressed = button.dataset.layout === document.documentElement.dataset.layout;
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches(".viewed input")) return;
  const patch = target.closest(".patch");
  const others = viewed.read([]).filter((digest) => digest !== patch.dataset.digest);
  viewed.write(target.checked ? [...others, patch.dataset.digest] : others);
  patch.open = !target.checked;
  patch.querySelector("summary").scrollIntoView({ block: "nearest" });
  redraw();
});

function setLayout(layout) {
  document.documentElement.dataset.layout = localStorage.layout = layout;
  redraw();
}

document.addEventListener("click", ({ target }) => target.matches("button[data-layout]") && setLayout(target.dataset.layout));

export function switchLayout() {
  if (!document.querySelector(".patch")) return false;
  setLayout(document.documentElement.dataset.layout === "split" ? "unified" : "split");
  return true;
}

export function toggleViewed() {
  const tick = document.activeElement.closest(".patch")?.querySelector(".viewed input");
  tick?.click();
  return Boolean(tick);
}
