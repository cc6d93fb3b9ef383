// The keyboard. An element names its own key with data-key. No single key
// decides anything: it only goes to the button, and Enter presses that.

const visible = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());

function step(selector, by) {
  const stops = visible(selector);
  const at = stops.findLastIndex((stop) => stop.contains(document.activeElement));
  const to = stops[Math.min(Math.max(at + by, 0), stops.length - 1)];
  if (to && to.tabIndex < 0) to.tabIndex = -1;
  to?.focus({ preventScroll: true });
  return to;
}

function nextPart() {
  const last = visible("[data-part]").at(-1);
  if (last?.contains(document.activeElement)) document.activeElement.blur();
  step("[data-part]", 1)?.scrollIntoView();
}

// arm marks the button that Ctrl+Enter will press.
function arm(form, button) {
  for (const other of form.querySelectorAll("button")) other.toggleAttribute("data-armed", other === button);
}

function press(element) {
  const form = element.form;
  if (element.matches("nav a, [data-opens]")) return element.click();
  if (element.type === "radio") {
    element.click();
    return (form.querySelector("[data-main]:invalid") ?? element).focus();
  }
  if (element.type !== "submit") return element.focus();
  arm(form, element);
  (form.elements[element.dataset.needs] ?? element).focus();
}

// With a choice of buttons and none armed, it goes to the first instead of guessing.
function sendForm(form) {
  const buttons = [...form.querySelectorAll("button:not([type])")];
  const button = buttons.find((b) => b.hasAttribute("data-armed")) ?? (buttons.length === 1 && buttons[0]);
  if (button) form.requestSubmit(button);
  else buttons[0]?.focus();
}

function act(key, target) {
  if (key === "j" || key === "k") return step("[data-row]", key === "j" ? 1 : -1)?.scrollIntoView({ block: "nearest" }) ?? true;
  if (key === "e") return nextPart() ?? true;
  const bound = visible("[data-key]").filter((element) => element.dataset.key === key);
  const element = bound.find((e) => e.form && e.form === target.form) ?? bound[0];
  if (element) press(element);
  return Boolean(element);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = target.matches("textarea, select, input:not([type=radio], [type=checkbox])");
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.form) {
    event.preventDefault();
    sendForm(target.form);
  } else if (key === "Escape" && typing) {
    if (target.form) arm(target.form, null);
    target.blur();
  } else if (!typing && !event.ctrlKey && !event.metaKey && !event.altKey && !localStorage.noShortcuts && !target.closest("dialog")) {
    if (act(key, target)) event.preventDefault();
  }
});
