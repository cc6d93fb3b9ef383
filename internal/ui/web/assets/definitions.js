// Shows what an id stands for while it is hovered or focused.
import { whenDrawn } from "./dom.js";

const tip = document.getElementById("tip");
const definitionOf = (ref) => document.getElementById(ref.getAttribute("aria-describedby"));

function show({ target }) {
  if (tip.contains(target)) return;
  const ref = target.closest?.(".ref");
  tip.hidden = !ref;
  if (!ref) return;
  const name = Object.assign(document.createElement("b"), { textContent: ref.textContent });
  tip.replaceChildren(name, " ", definitionOf(ref)?.textContent ?? "is not defined in this run.");
  const margin = 8;
  const at = ref.getBoundingClientRect();
  tip.style.left = "0";
  const { offsetWidth: width, offsetHeight: height } = tip;
  tip.style.left = `${scrollX + Math.max(margin, Math.min(at.left, document.documentElement.clientWidth - width - margin))}px`;
  tip.style.top = `${scrollY + (at.bottom + height + margin < innerHeight ? at.bottom : at.top - height)}px`;
}

function flagUndefined() {
  for (const ref of document.querySelectorAll(".ref")) ref.classList.toggle("undefined", !definitionOf(ref));
}

document.addEventListener("mouseover", show);
document.addEventListener("focusin", show);
document.addEventListener("keydown", ({ key }) => key === "Escape" && (tip.hidden = true));
whenDrawn(flagUndefined);
