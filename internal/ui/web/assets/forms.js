// Sends each form as JSON. Other scripts take part through the form's "sending"
// event: they may add to its request, or set its objection to hold it back.
import { all, create, whenDrawn } from "./dom.js";
import { refresh } from "./live.js";

export const post = (url, request) =>
  fetch(url, {
    method: "POST",
    headers: { Authorization: `Bearer ${localStorage.token}`, "Content-Type": "application/json" },
    body: JSON.stringify(request),
  });

// A field is sent under its name, or under its data-field if it has that.
function requestOf(form) {
  const request = {};
  for (const field of all("[name]:enabled:not([data-follows-route])", form)) {
    const ticks = field.type === "radio" || field.type === "checkbox";
    const name = field.dataset.field ?? field.name;
    if (!name || field.value === "" || (ticks && !field.checked)) continue;
    if ("lines" in field.dataset) request[name] = field.value.split("\n").map((line) => line.trim()).filter(Boolean);
    else if ("many" in field.dataset) (request[name] ??= []).push(field.value);
    else if ("number" in field.dataset || field.type === "number") request[name] = Number(field.value);
    else request[name] = ticks && !field.hasAttribute("value") ? true : field.value;
  }
  return request;
}

// A finding's place is a button, which takes an editor on the page to that line.
function findingRow({ location, what, why, class: rule }) {
  const row = create("li");
  const line = location.match(/:(\d+)/)?.[1] ?? 1;
  const place = create("button", { type: "button", className: "link", textContent: `Line ${line}`, title: location });
  place.dataset.line = line;
  row.append(place, `: ${what} `, create("code", { textContent: `[${rule}]` }), create("small", { textContent: why }));
  return row;
}

export function refuse(form, text, findings = []) {
  const refusal = form.querySelector(".refusal");
  const list = create("ul");
  list.append(...findings.map(findingRow));
  refusal.replaceChildren(text, list);
  refusal.hidden = !text;
  if (text) refusal.scrollIntoView({ block: "nearest" });
}

let toastTimer;
function toast({ slug, done, now, warnings = [] }) {
  const box = document.getElementById("toast");
  box.replaceChildren(create("a", { href: `/runs/${slug}`, textContent: slug }), [`: ${done}`, now, ...warnings].filter(Boolean).join("\n"));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), warnings.length ? 30_000 : 8_000);
}

// send reports whether the page is being left.
async function send(form, button) {
  const sending = { request: requestOf(form), button, objection: "" };
  form.dispatchEvent(new CustomEvent("sending", { bubbles: true, detail: sending }));
  const needed = form.elements[button?.dataset.needs];
  if (!sending.objection && needed && !needed.value.trim() && !sending.request.comments) {
    sending.objection = "Say what must change.";
    needed.focus();
  }
  refuse(form, sending.objection);
  if (sending.objection) return false;

  const response = await post(button?.getAttribute("formaction") ?? form.getAttribute("action"), sending.request);
  const answer = await response.json();
  if (!response.ok) {
    refuse(form, answer.error, answer.findings);
    return false;
  }
  form.dispatchEvent(new CustomEvent("accepted", { bubbles: true, detail: sending }));
  form.reset();
  if (form.dataset.then) {
    sessionStorage.outcome = JSON.stringify(answer);
    location.assign(form.dataset.then === "inbox" ? "/" : `/runs/${answer.slug}`);
    return true;
  }
  // The next key is a shortcut again, not the start of another note.
  if (form.contains(document.activeElement)) document.activeElement.blur();
  form.closest(".steer details")?.removeAttribute("open");
  toast(answer);
  return false;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    if (await send(form, event.submitter)) return;
  } catch (error) {
    refuse(form, `The gatehouse did not answer (${error.message}). What you wrote is kept.`);
  }
  form.ariaBusy = null;
  refresh();
});

document.addEventListener("reset", ({ target }) => refuse(target, ""));

// A page that was left while it was sending can come back from the browser's cache.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// A fieldset with data-when="to=plan" counts only while that is chosen, and one with data-unless while it is not.
function showWhatApplies() {
  for (const part of all("[data-when], [data-unless]")) {
    const [name, value] = (part.dataset.when ?? part.dataset.unless).split("=");
    part.hidden = part.disabled = (part.form.elements[name]?.value === value) === ("unless" in part.dataset);
  }
}
document.addEventListener("input", showWhatApplies);
whenDrawn(showWhatApplies);

if (sessionStorage.outcome) {
  toast(JSON.parse(sessionStorage.outcome));
  sessionStorage.removeItem("outcome");
}
