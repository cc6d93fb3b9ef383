// Sends each form as JSON, and keeps what is typed until it has been accepted.
import { refresh } from "./live.js";

const forms = () => document.querySelectorAll("form[method=post]");
const draftKey = (form) => `draft ${location.pathname} ${form.id}`;
const writable = (form) => form.querySelectorAll("textarea, input:not([type]), input[type=number]");

// seen holds, for each form, the digest of what its reader has been shown. A
// live update must not turn a decision on one packet into one on another.
const seen = new Map();

function settle() {
  for (const form of forms()) {
    const digest = form.querySelector("[data-seen]")?.value;
    const draft = JSON.parse(sessionStorage[draftKey(form)] ?? "{}");
    for (const field of writable(form)) {
      if (field.name in (draft.fields ?? {}) && field.value !== draft.fields[field.name]) field.value = draft.fields[field.name];
    }
    if (!digest) continue;
    if (!seen.has(form.id)) seen.set(form.id, draft.seen ?? digest);
    form.querySelector(".changed").hidden = seen.get(form.id) === digest;
  }
}

function keepDraft(form) {
  const changed = [...writable(form)].filter((field) => field.value !== field.defaultValue);
  if (changed.length === 0) return sessionStorage.removeItem(draftKey(form));
  sessionStorage[draftKey(form)] = JSON.stringify({ seen: seen.get(form.id), fields: Object.fromEntries(changed.map((f) => [f.name, f.value])) });
}

function body(form) {
  const request = {};
  for (const field of form.elements) {
    const ticks = field.type === "radio" || field.type === "checkbox";
    if (!field.name || field.value === "" || (ticks && !field.checked)) continue;
    if ("seen" in field.dataset) request[field.name] = seen.get(form.id);
    else if ("lines" in field.dataset) request[field.name] = field.value.split("\n").map((line) => line.trim()).filter(Boolean);
    else if ("number" in field.dataset || field.type === "number") request[field.name] = Number(field.value);
    else request[field.name] = ticks && !field.hasAttribute("value") ? true : field.value;
  }
  return JSON.stringify(request);
}

function refuse(form, text) {
  const refusal = form.querySelector(".refusal");
  refusal.textContent = text;
  refusal.hidden = !text;
}

let toastTimer;
function toast({ slug, done, warnings = [] }) {
  const box = document.getElementById("toast");
  const link = Object.assign(document.createElement("a"), { href: `/runs/${slug}`, textContent: slug });
  box.replaceChildren(link, [`: ${done}`, ...warnings].join("\n"));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), warnings.length ? 30_000 : 6_000);
}

async function send(form, button) {
  const needed = form.elements[button?.dataset.needs];
  if (needed && !needed.value.trim()) {
    refuse(form, "Say what must change.");
    return needed.focus();
  }
  refuse(form, "");
  const response = await fetch(button?.getAttribute("formaction") ?? form.getAttribute("action"), {
    method: "POST",
    headers: { Authorization: `Bearer ${localStorage.token}`, "Content-Type": "application/json" },
    body: body(form),
  });
  const answer = await response.json();
  if (!response.ok) return refuse(form, [answer.error, ...(answer.findings ?? []).map((f) => `${f.location}: ${f.what}`)].join("\n"));
  sessionStorage.removeItem(draftKey(form));
  if (form.dataset.then) {
    sessionStorage.outcome = JSON.stringify(answer);
    return location.assign(form.dataset.then === "inbox" ? "/" : `/runs/${answer.slug}`);
  }
  form.reset();
  // The next key is a shortcut again, not the start of another note.
  if (form.contains(document.activeElement)) document.activeElement.blur();
  form.closest("details")?.removeAttribute("open");
  toast(answer);
  await refresh();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  try {
    await send(form, event.submitter);
  } catch (error) {
    refuse(form, `The gatehouse did not answer (${error.message}). What you wrote is kept.`);
  } finally {
    form.ariaBusy = null;
  }
});

document.addEventListener("input", ({ target }) => target.form?.method === "post" && keepDraft(target.form));

document.addEventListener("click", ({ target }) => {
  const form = target.closest("[data-accepts]")?.form;
  if (!form) return;
  seen.set(form.id, form.querySelector("[data-seen]").value);
  keepDraft(form);
  refuse(form, "");
  settle();
  form.querySelector("[data-main]").focus();
});

document.addEventListener("refreshed", settle);
settle();

if (sessionStorage.outcome) {
  toast(JSON.parse(sessionStorage.outcome));
  sessionStorage.removeItem("outcome");
}
