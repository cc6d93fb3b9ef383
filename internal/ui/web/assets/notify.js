// Raises a browser notification for each new item of the person's inbox, if
// they have asked for that. One tab does it for all, even while it is hidden.
import { all } from "./dom.js";
import { fetchPage } from "./live.js";
import { ofRepository } from "./store.js";

const told = ofRepository("told"); // the items of the inbox as it last was; unset while notifications are off
const tick = document.getElementById("notifications");
const wanted = () => Boolean(told.read()) && globalThis.Notification?.permission === "granted";

async function inbox() {
  const items = [];
  for (let url = "/inbox"; url; ) {
    const page = await fetchPage(url);
    if (!page.querySelector(".inbox-page")) throw new Error("the inbox cannot be read");
    items.push(...all("[data-item]", page));
    const next = page.querySelector("[rel=next]");
    url = next && "/inbox" + next.getAttribute("href");
  }
  return items;
}

async function tell() {
  const items = await inbox();
  if (!wanted()) return;
  for (const item of items.filter((item) => !told.read().includes(item.dataset.item))) {
    const [title, body] = all(".what > *", item).map((part) => part.textContent);
    new Notification(title, { body, tag: item.dataset.item, icon: "/assets/icon.svg" }).addEventListener("click", () => {
      focus();
      location.assign(item.querySelector("a").getAttribute("href"));
    });
  }
  told.write(items.map((item) => item.dataset.item));
}

let stop;
function listen() {
  tick.checked = wanted();
  if (!wanted()) {
    stop?.abort();
    stop = null;
  } else if (!stop) {
    const { signal } = (stop = new AbortController());
    navigator.locks.request("notifications", { signal }, () => new Promise((release) => {
      const stream = new EventSource("/api/events");
      let telling = Promise.resolve();
      // A failed look is made up for at the next change.
      stream.addEventListener("change", () => (telling = telling.then(tell).catch(() => {})));
      signal.addEventListener("abort", () => release(stream.close()));
    })).catch(() => {});
  }
}

// Browsers allow notifications only on loopback or over TLS.
tick.disabled = !isSecureContext || !globalThis.Notification;
tick.addEventListener("change", async () => {
  if (tick.checked && (await Notification.requestPermission()) === "granted") told.write((await inbox()).map((item) => item.dataset.item));
  else told.clear();
  listen();
});
addEventListener("storage", listen);
listen();
