// Shows which tasks a request would go to, as it is typed. Once a person ticks
// a task themselves, their choice is what is sent.
import { pending } from "./comments.js";
import { all, whenDrawn } from "./dom.js";
import { post } from "./forms.js";

const tasksOf = (part) => all("[name=tasks]", part);
const automatic = (part) => part.querySelector("[data-automatic]");
const asked = new WeakMap(); // the last question of each part
let timer;

async function route(part) {
  const request = { note: part.form.elements.note.value, comments: part.form.querySelector("[data-counts-comments]") ? pending() : [] };
  const question = JSON.stringify(request);
  if (asked.get(part) === question) return;
  asked.set(part, question);
  const answer = await post(part.dataset.route, request).then((response) => response.json(), () => ({}));
  if (asked.get(part) !== question || !automatic(part).checked) return;
  for (const task of tasksOf(part)) task.checked = answer.tasks?.includes(task.value) ?? false;
}

// The ticks that only show the route are neither sent nor kept as a draft.
function draw() {
  const parts = all("[data-route]");
  for (const part of parts) {
    if (!automatic(part).checked) asked.delete(part);
    for (const task of tasksOf(part)) task.toggleAttribute("data-follows-route", automatic(part).checked);
  }
  clearTimeout(timer);
  timer = setTimeout(() => parts.filter((part) => part.checkVisibility() && automatic(part).checked).forEach(route), 200);
}

// In the capture phase, so that the draft is kept after this.
document.addEventListener("input", ({ target }) => {
  if (target.name === "tasks") automatic(target.closest("[data-route]")).checked = false;
  draw();
}, true);
document.addEventListener("toggle", draw, true);
document.addEventListener("reset", ({ target }) => all("[data-route]", target).forEach((part) => asked.delete(part)));
whenDrawn(draw);

document.addEventListener("sending", ({ target, detail }) => {
  const part = target.querySelector("[data-route]");
  const routes = part && !part.matches(":disabled") && detail.button.id !== "approve";
  if (routes && !automatic(part).checked && !detail.request.tasks) detail.objection = "Choose at least one task.";
});
