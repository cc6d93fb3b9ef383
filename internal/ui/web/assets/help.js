// The dialog of keys, and the two preferences in it.
const theme = document.getElementById("theme");
const shortcuts = document.getElementById("shortcuts");

theme.value = localStorage.theme ?? "";
theme.addEventListener("change", () => (document.documentElement.dataset.theme = localStorage.theme = theme.value));

shortcuts.checked = !localStorage.noShortcuts;
shortcuts.addEventListener("change", () => (localStorage.noShortcuts = shortcuts.checked ? "" : "yes"));

document.addEventListener("click", ({ target }) => {
  const opener = target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
});
