// The few things that every script does with the page.

export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

// stamp returns a copy of the element in a <template>.
export const stamp = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

export const takesText = (element) => element.matches("textarea, input:not([type=radio], [type=checkbox], [type=hidden])");

// whenDrawn calls draw now, and after each update of the page. It is given the
// element that had the focus, if the update took that off the page.
export function whenDrawn(draw) {
  document.addEventListener("refreshed", ({ detail }) => draw(detail));
  draw(null);
}

export const redraw = (lost = null) => document.dispatchEvent(new CustomEvent("refreshed", { detail: lost }));
