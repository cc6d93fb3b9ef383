// Makes a page like a newer one while keeping its elements, and with them the
// focus, the scrolling, what is unfolded and what has been typed.
//
// An element with data-own is the script's and is left alone. One with
// data-content is left alone while that is the same, and else replaced whole.

const readersOwn = new Set(["open", "data-armed", "data-follows-route", "aria-busy", "tabindex"]);

export function morph(old, next) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  if (old.hasAttribute("data-own")) return;
  if (old.dataset.content) {
    if (old.dataset.content !== next.dataset.content) old.replaceWith(next);
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (readersOwn.has(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  morphChildren(old, next);
}

function morphChildren(old, next) {
  // Children pair up by id, or else in order among those of their kind.
  const kind = (node) => `${node.nodeName}#${node.id ?? ""}${node.hasAttribute?.("data-own") ? " " + node.className : ""}`;
  const spare = Map.groupBy([...old.childNodes].reverse(), kind);
  const pairs = [...next.childNodes].map((child) => [spare.get(kind(child))?.pop(), child]);
  for (const unpaired of spare.values()) unpaired.forEach((node) => node.remove());

  // Moving an element would take its focus away, so the others make way for it.
  let at = old.firstChild;
  for (const [kept, child] of pairs) {
    if (!kept) {
      old.insertBefore(child, at);
      continue;
    }
    if (kept.contains(document.activeElement) || kept === at) at = kept.nextSibling;
    else old.insertBefore(kept, at);
    morph(kept, child);
  }
}
