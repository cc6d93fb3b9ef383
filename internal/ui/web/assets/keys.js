// The keyboard. An element names its own key with data-key. No single key
// decides anything: it only goes to the button, and Enter presses that.
import { commentHere } from "./comments.js";
import { switchLayout, toggleViewed } from "./diff.js";
import { all, takesText } from "./dom.js";
import { refuse } from "./forms.js";

const visible = (selector) => all(selector).filter((element) => element.checkVisibility());

function step(selector, by, block) {
  const stops = visible(selector);
  const at = stops.findLastIndex((stop) => (stop.closest(".patch") ?? stop).contains(document.activeElement));
  const to = stops[Math.min(Math.max(at + by, 0), stops.length - 1)];
  if (to && to.tabIndex < 0) to.tabIndex = -1;
  to?.focus({ preventScroll: true });
  to?.scrollIntoView({ block });
  return true;
}

function nextPart() {
  if (visible("[data-part]").at(-1)?.contains(document.activeElement)) document.activeElement.blur();
  return step("[data-part]", 1, "start");
}

const deciding = (form) => all("button:not([type])", form);

// arm marks the button that Ctrl+Enter will press from a field.
function arm(form, button) {
  for (const other of deciding(form)) other.toggleAttribute("data-armed", other === button);
}

// The focused button wins, then the armed one. With a choice of buttons and
// neither, nothing is sent, however often the key is pressed.
function sendForm(form) {
  const buttons = deciding(form);
  const only = buttons.length === 1 && buttons[0];
  const button = buttons.find((b) => b === document.activeElement) ?? buttons.find((b) => b.hasAttribute("data-armed")) ?? only;
  if (button) form.requestSubmit(button);
  else refuse(form, `Choose ${buttons.map((b) => b.firstChild.textContent.trim()).join(" or ")}.`);
}

// Going to another button takes back the choice that a key made.
document.addEventListener("focusin", ({ target }) => {
  if (target.form && deciding(target.form).includes(target) && !target.hasAttribute("data-armed")) arm(target.form, null);
});

function press(element) {
  const form = element.form;
  if (element.matches("nav a, [data-opens]")) return element.click();
  if (element.type === "radio") {
    element.click();
    return (form.querySelector("[data-main]:required:enabled") ?? element).focus();
  }
  if (element.type !== "submit") return element.focus();
  arm(form, element);
  (form.elements[element.dataset.needs] ?? element).focus();
}

// Each reports whether it had anything to act on.
const commands = {
  j: () => step("[data-row]", 1, "nearest"),
  k: () => step("[data-row]", -1, "nearest"),
  e: nextPart,
  c: commentHere,
  v: toggleViewed,
  s: switchLayout,
};

function act(key, target) {
  if (Object.hasOwn(commands, key)) return commands[key]();
  const bound = visible("[data-key]").filter((element) => element.dataset.key === key);
  const element = bound.find((e) => e.form && e.form === target.form) ?? bound[0];
  if (element) press(element);
  return Boolean(element);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const typing = takesText(target) || target.matches("select");
  // The browser would answer Enter on an input by pressing the first button, which is Approve.
  const sends = key === "Enter" && !event.isComposing && (event.ctrlKey || event.metaKey || target.matches("input"));
  if (sends && target.form?.method === "post") {
    event.preventDefault();
    sendForm(target.form);
  } else if (key === "Escape" && typing) {
    if (target.form) arm(target.form, null);
    target.blur();
  } else if (!typing && !event.ctrlKey && !event.metaKey && !event.altKey && !localStorage.noShortcuts && !target.closest("dialog")) {
    if (act(key, target)) event.preventDefault();
  }
});
