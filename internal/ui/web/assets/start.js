// Runs before the page is drawn, so that neither the wrong theme nor the token is ever shown.
document.documentElement.dataset.theme = localStorage.theme ?? "";
document.documentElement.dataset.layout = localStorage.layout ?? "unified";

// The token is kept where only this origin can read it. The cookie, which every
// port of this host receives, cannot decide anything.
if (location.hash.startsWith("#token=")) {
  localStorage.token = location.hash.slice("#token=".length);
  history.replaceState(null, "", location.pathname + location.search);
}
