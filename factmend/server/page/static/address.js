// Each view has an address, such as #/ask?q=...&branch=draft.

export function current() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  return { view: view || "ask", params: Object.fromEntries(new URLSearchParams(query)) };
}

/** A query string, without the parameters that are not set. */
export function queryOf(params) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return String(query) && `?${query}`;
}

/** The address of a view, on the branch that is now shown. */
export function addressOf(view, params = {}) {
  return `#/${view}${queryOf({ branch: current().params.branch, ...params })}`;
}

/** For a view that has redrawn itself, so that Back and a copied link still work. */
export function remember(params) {
  const address = addressOf(current().view, params);
  if (address !== location.hash) history.pushState(null, "", address);
}
