// Holds a decision to the version of a packet, or a file, that its reader first
// saw in this tab. Neither a live update nor leaving and returning changes that
// version: only being shown the difference, and saying so, does.
import { redraw, whenDrawn } from "./dom.js";
import { refuse } from "./forms.js";
import { fetchPage } from "./live.js";
import { ofTab } from "./store.js";

const notice = () => document.getElementById("changed");
// The address of the difference names what is being read, on whichever page that is.
const seen = () => ofTab(`seen ${notice().dataset.difference}`); // {digest, commit}
const current = () => ({ digest: notice().dataset.digest, commit: notice().dataset.commit });
const differs = () => notice() && seen().read(current()).digest !== current().digest;
let asked, shown; // the versions whose difference is being fetched, and is on the page

async function showDifference() {
  const version = (asked = current());
  const url = notice().dataset.difference + seen().read().commit;
  const page = await fetchPage(url).catch(() => null);
  if (asked !== version) return;
  if (!page) return void (asked = null);
  const difference = page.querySelector("main :is(.changes, .empty)");
  // Its files are also in the packet, which is where they are ticked off.
  for (const extra of difference.querySelectorAll(".viewed")) extra.remove();
  notice()?.querySelector("[data-own]").replaceChildren(difference);
  shown = version;
  redraw();
}

whenDrawn(() => {
  if (!notice() || document.querySelector("form[aria-busy]")) return;
  if (!seen().read()) seen().write(current());
  const matters = differs() && Boolean(document.querySelector("[data-seen], [data-comments]"));
  notice().hidden = !matters;
  for (const pointer of document.querySelectorAll(".to-changed")) pointer.hidden = !matters;
  notice().querySelector("[data-accepts]").disabled = shown?.digest !== current().digest;
  if (matters && asked?.digest !== current().digest) showDifference();
});

document.addEventListener("sending", ({ target, detail }) => {
  const field = target.querySelector("[data-seen]");
  if (!field) return;
  detail.request[field.name] = seen().read(current()).digest;
  if (!differs()) return;
  detail.objection = "Read what has changed first.";
  notice().focus();
});

document.addEventListener("accepted", ({ target }) => target.querySelector("[data-seen]") && seen().clear());

// Discarding an edit puts the file's present text into the editor.
document.addEventListener("click", ({ target }) => target.matches("#edit [type=reset]") && seen().clear());

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-accepts]")) return;
  seen().write(shown);
  asked = shown = null;
  redraw();
  const form = document.querySelector("[data-seen]")?.form;
  if (form) refuse(form, "");
  form?.querySelector("[data-main]").focus({ preventScroll: true });
});
