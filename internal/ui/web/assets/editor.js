// Line numbers for the editor. A textarea cannot number lines that wrap, so a
// copy of its text lies beneath it, unseen but for the numbers.
import { all, create, whenDrawn } from "./dom.js";

function number() {
  for (const editor of all(".editor")) {
    const copy = editor.querySelector("[data-own]");
    const lines = editor.querySelector("textarea").value.split("\n");
    const faulty = all("#edit .refusal [data-line]").map((place) => Number(place.dataset.line));
    copy.replaceChildren(...lines.map((textContent, i) => create("div", { textContent, className: faulty.includes(i + 1) ? "faulty" : "" })));
  }
}
document.addEventListener("input", number);
whenDrawn(number);

document.addEventListener("click", ({ target }) => {
  const area = document.querySelector(".editor textarea");
  if (!area || !target.dataset.line) return;
  const lines = area.value.split("\n").slice(0, Number(target.dataset.line));
  const end = lines.join("\n").length;
  area.focus({ preventScroll: true });
  area.setSelectionRange(end - lines.at(-1).length, end);
  document.querySelector(".editor [data-own]").children[lines.length - 1].scrollIntoView({ block: "center" });
});
