// Comments on the lines of a diff. They stay in this browser until a decline
// sends them together.
import { all, create, redraw, stamp, whenDrawn } from "./dom.js";
import { ofRun } from "./store.js";

// Each is {id, path, line, end, text}, with the file's digest and the text of
// its last line as they were, and the name of the diff that it was written in.
const comments = ofRun("comments");
const boxes = new Map(); // by id
const rows = ".changes[data-comments] .lines :is(.kept, .added, .deleted)";

const textOf = (row) => row.firstElementChild.textContent;
const place = ({ path, line, end }) => `${path}:${line}${end > line ? `–${end}` : ""}`;
const hasText = (comment) => comment.text.trim() !== "";

// placed gives each comment where its line is on this page. That is never
// stored, since another tab may show another version of the file.
const placed = () => comments.read([]).map((comment) => follow(comment, patchOf(comment)));
const written = () => placed().filter(hasText);

export const pending = () => written().map(({ path, line, end, text }) => ({ path, line, end: end > line ? end : undefined, text }));

function update(id, change) {
  comments.write(comments.read([]).flatMap((c) => (c.id !== id ? c : change ? { ...c, ...change } : [])));
  redraw();
}

// A comment names lines of the new file. A deleted line stands for the one that follows it there.
function lineOf(row) {
  const others = all("[data-new]", row.closest(".patch"));
  const after = (other) => other === row || row.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING;
  return Number((others.find(after) ?? others.at(-1))?.dataset.new ?? 1);
}

// anchor ties a range to the file as it is now.
function anchor(patch, line, end) {
  const last = patch?.querySelector(`[data-new="${end}"]`);
  return { line, end, digest: patch?.dataset.digest, quote: last ? textOf(last) : null };
}

function begin(first, last) {
  const patch = first.closest(".patch");
  const range = [lineOf(first), lineOf(last)].sort((a, b) => a - b);
  const text = first === last && first.matches(".deleted") ? `On the removed line “${textOf(first).trim()}”: ` : "";
  const comment = { id: crypto.randomUUID(), path: patch.dataset.path, diff: patch.closest(".changes").dataset.name, text, ...anchor(patch, ...range) };
  comments.write([...comments.read([]).filter(hasText), comment]);
  redraw();
  boxes.get(comment.id).querySelector("textarea").focus();
}

function boxOf({ id }) {
  if (boxes.has(id)) return boxes.get(id);
  const box = Object.assign(stamp("comment"), { id: `comment-${id}` });
  const [from, to] = all("input", box);
  const area = box.querySelector("textarea");
  area.addEventListener("input", () => update(id, { text: area.value }));
  box.querySelector(".range").addEventListener("change", () => {
    const line = Math.max(1, Math.trunc(from.value));
    update(id, anchor(box.closest(".patch"), line, Math.max(line, Math.trunc(to.value))));
  });
  box.querySelector("[data-removes]").addEventListener("click", () => update(id, null));
  box.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key !== "Escape" && !(key === "Enter" && (ctrlKey || metaKey))) return;
    document.activeElement.blur();
    if (!area.value.trim()) update(id, null);
  });
  boxes.set(id, box);
  return box;
}

// follow moves a comment with its line, when the file has changed and has that line once.
function follow(comment, patch) {
  if (!patch || patch.dataset.digest === comment.digest) return comment;
  const same = all("[data-new]", patch).filter((row) => textOf(row) === comment.quote).map((row) => Number(row.dataset.new));
  const end = same.includes(comment.end) ? comment.end : same.length === 1 && same[0];
  return end ? { ...comment, line: Math.max(1, comment.line + end - comment.end), end, digest: patch.dataset.digest } : comment;
}

function patchOf({ path, diff }) {
  const patches = all(".changes[data-comments] .patch").filter((patch) => patch.dataset.path === path);
  return patches.find((patch) => patch.closest(".changes").dataset.name === diff) ?? patches[0];
}

function drawBox(comment, patch) {
  const box = boxOf(comment);
  const [from, to] = all("input", box);
  for (const [field, value] of [[box.querySelector("textarea"), comment.text], [from, comment.line], [to, comment.end]]) {
    if (field !== document.activeElement && field.value !== String(value)) field.value = value;
  }
  box.querySelector("code").textContent = patch ? "" : comment.path;
  box.querySelector(".moved").hidden = !patch || patch.dataset.digest === comment.digest;
  box.querySelector(".homeless").hidden = Boolean(patch);
  if (!patch) {
    if (box.parentNode?.id !== "unsent") document.getElementById("unsent").append(box);
    return;
  }
  const covered = all("[data-new]", patch).filter((row) => comment.line <= row.dataset.new && row.dataset.new <= comment.end);
  for (const row of covered) row.classList.add("commented");
  const above = covered.at(-1) ?? patch.querySelector("summary");
  let before = box.previousElementSibling;
  while (before?.matches(".comment")) before = before.previousElementSibling;
  if (before !== above) above.after(box);
}

function drawSummary() {
  const list = written();
  for (const count of all("[data-counts-comments]")) {
    count.hidden = list.length === 0;
    count.querySelector("b").textContent = `${list.length} comment${list.length === 1 ? "" : "s"}`;
    count.querySelector("ul")?.replaceChildren(...list.map((comment) => {
      const row = create("li");
      row.append(create("a", { href: `#comment-${comment.id}`, textContent: place(comment) }), create("span", { textContent: comment.text }));
      return row;
    }));
  }
}

whenDrawn((lost) => {
  if (!document.querySelector("[data-reviews]")) return;
  const focused = lost ?? document.activeElement;
  const list = placed().filter((comment) => hasText(comment) || patchOf(comment) || boxes.get(comment.id)?.contains(focused));
  for (const [id, box] of boxes) {
    if (list.some((comment) => comment.id === id)) continue;
    box.remove();
    boxes.delete(id);
  }
  for (const row of all(".commented")) row.classList.remove("commented");
  for (const comment of list) drawBox(comment, patchOf(comment));
  if (focused !== document.activeElement && focused.closest(".comment")) focused.focus();
  drawSummary();
});
addEventListener("storage", () => redraw());

// The line numbers are drawn by the row itself, so a press whose target is a row is on them.
let pressed, lastPressed;
function choose(from, to) {
  for (const row of all(".chosen")) row.classList.remove("chosen");
  if (!from) return;
  const list = all(rows, from.closest(".patch"));
  const [first, last] = [list.indexOf(from), list.indexOf(to)].sort((a, b) => a - b);
  for (const row of list.slice(first, last + 1)) row.classList.add("chosen");
}
const rowWith = (start, target) => (start.closest(".patch")?.contains(target) && target.closest(rows)) || start;

document.addEventListener("mousedown", (event) => {
  if (event.button !== 0 || !event.target.matches(rows)) return;
  event.preventDefault();
  pressed = event.shiftKey && lastPressed?.closest(".patch")?.contains(event.target) ? lastPressed : event.target;
  choose(pressed, event.target);
});
document.addEventListener("mouseover", ({ target }) => pressed && choose(pressed, rowWith(pressed, target)));
document.addEventListener("mouseup", ({ target }) => {
  if (!pressed) return;
  [lastPressed, pressed] = [pressed, null];
  choose(null);
  if (lastPressed.isConnected) begin(lastPressed, rowWith(lastPressed, target));
});

// commentHere begins a comment on the selected text, or else on the first change of the file in focus.
export function commentHere() {
  const { anchorNode, focusNode, isCollapsed } = getSelection();
  const selected = !isCollapsed && anchorNode.parentElement.closest(rows);
  const patch = document.activeElement.closest("[data-comments] .patch");
  const first = selected || patch?.querySelector(".added, .deleted");
  if (!first) return false;
  first.closest(".patch").open = true;
  begin(first, selected ? rowWith(first, focusNode.parentElement) : first);
  return true;
}

document.addEventListener("sending", ({ target, detail }) => {
  if (!target.querySelector("[data-counts-comments]") || pending().length === 0) return;
  if ("sendsComments" in detail.button.dataset) detail.request.comments = pending();
  else detail.objection = "You have comments that only a decline sends. Decline, or remove them first.";
});

document.addEventListener("accepted", ({ detail }) => detail.request.comments && comments.clear());
