// Keeps all that is typed or chosen in a form until the form has been accepted.
// If the form leaves the page, as when a colleague decides first, its text moves
// to a box of its own, and so does the focus: the next keys are not shortcuts.
import { all, create, redraw, stamp, takesText, whenDrawn } from "./dom.js";
import { ofPage } from "./store.js";

const drafts = ofPage("drafts"); // by form: {typed, chosen}, each by field
const boxes = new Map(); // by form

const ticks = (field) => field.type === "radio" || field.type === "checkbox";
const property = (field) => (ticks(field) ? "checked" : "value");
const keyOf = (field) => field.id || (ticks(field) ? `${field.name}=${field.value}` : field.name);
const fieldsOf = (form) => all("textarea, select, input:not([type=hidden], [data-follows-route])", form);

function initial(field) {
  if (field.options) return (field.querySelector("[selected]") ?? field.options[0]).value;
  return ticks(field) ? field.defaultChecked : field.defaultValue;
}

function keep(form) {
  const draft = { typed: {}, chosen: {} };
  const changed = fieldsOf(form).filter((field) => field[property(field)] !== initial(field));
  for (const field of changed) draft[takesText(field) ? "typed" : "chosen"][keyOf(field)] = field[property(field)];
  drafts.write({ ...drafts.read({}), [form.id]: changed.length ? draft : undefined });
}

function type(id, key, text) {
  const kept = drafts.read({});
  (kept[id] ??= { typed: {}, chosen: {} }).typed[key] = text;
  drafts.write(kept);
}

const forget = (id) => drafts.write({ ...drafts.read({}), [id]: undefined });

function restore(form, { typed, chosen }) {
  for (const field of fieldsOf(form)) {
    const value = typed[keyOf(field)] ?? chosen[keyOf(field)];
    if (value === undefined || field[property(field)] === value) continue;
    field[property(field)] = value;
    field.closest("details")?.setAttribute("open", "");
  }
}

function rescue(id, typed) {
  const box = stamp("unsent-text");
  for (const [name, value] of Object.entries(typed)) {
    const area = create("textarea", { name, value, rows: 4, ariaLabel: "What you wrote" });
    area.addEventListener("input", () => type(id, name, area.value));
    box.lastElementChild.before(area);
  }
  box.querySelector("button").addEventListener("click", () => {
    forget(id);
    redraw();
  });
  document.getElementById("unsent").append(box);
  boxes.set(id, box);
}

function carryFocus(from, candidates) {
  const to = candidates.find((field) => keyOf(field) === keyOf(from)) ?? candidates.find(takesText);
  to?.focus();
  if (to?.type === "textarea" && from.selectionStart !== null) to.setSelectionRange(from.selectionStart, from.selectionEnd);
}

whenDrawn((lost) => {
  const interrupted = lost && takesText(lost) && lost.closest("form[method=post]");
  if (interrupted) type(interrupted.id, keyOf(lost), lost.value);
  const kept = drafts.read({});
  for (const [id, draft] of Object.entries(kept)) {
    const form = document.forms[id];
    if (form) restore(form, draft);
    else if (!boxes.has(id) && Object.keys(draft.typed).length) rescue(id, draft.typed);
  }
  if (interrupted) carryFocus(lost, fieldsOf(document.forms[interrupted.id] ?? boxes.get(interrupted.id)));
  for (const [id, box] of boxes) {
    if (kept[id] && !document.forms[id]) continue;
    if (document.forms[id] && box.contains(document.activeElement)) carryFocus(document.activeElement, fieldsOf(document.forms[id]));
    box.remove();
    boxes.delete(id);
  }
  // On going back, the browser would put in a draft of its own, even one that was sent.
  for (const form of document.forms) form.autocomplete = "off";
});

document.addEventListener("input", ({ target }) => target.form?.method === "post" && keep(target.form));

// A form is reset by its Discard button, and once it has been accepted.
document.addEventListener("reset", ({ target }) => {
  forget(target.id);
  setTimeout(redraw);
});
