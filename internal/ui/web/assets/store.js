// JSON in the browser's storage. A gatehouse of another repository may have
// the same origin tomorrow, so every key starts with the repository's id.
const page = document.getElementById("page");

function shelf(storage, name) {
  const key = `${page.dataset.repository} ${name}`;
  return {
    read: (otherwise) => JSON.parse(storage.getItem(key)) ?? otherwise,
    write: (value) => storage.setItem(key, JSON.stringify(value)),
    clear: () => storage.removeItem(key),
  };
}

// ofTab lasts as long as the tab.
export const ofTab = (name) => shelf(sessionStorage, name);

export const ofPage = (name) => ofTab(`${name} ${location.pathname} ${new URLSearchParams(location.search).get("mode")}`);

// ofRun is shared by all tabs, and outlasts them.
export const ofRun = (name) => shelf(localStorage, `${name} ${page.dataset.run}`);

export const ofRepository = (name) => shelf(localStorage, name);
