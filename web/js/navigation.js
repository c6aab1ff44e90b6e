// Filters and selections live in the address, and the main region follows it.

import { all, fieldsOf, find, need, on } from "./dom.js";
import { refresh } from "./regions.js";

const main = need("#main", HTMLElement);

/** Each tab leads back to where it was left. */
export function rememberTab() {
  sessionStorage.setItem(location.pathname, location.search);
}

/**
 * @param {string} url
 * @param {"pushState" | "replaceState"} how
 */
export function go(url, how = "pushState") {
  history[how](null, "", url);
  rememberTab();
  return refresh(main);
}

/** @param {HTMLElement} form */
function applyFilters(form) {
  if (!(form instanceof HTMLFormElement)) return;
  const query = new URLSearchParams([...fieldsOf(form)].filter(([, value]) => value));
  const selection = form.dataset.filter ?? "";
  const selected = new URLSearchParams(location.search).get(selection);
  if (selected) query.set(selection, selected);
  go(location.pathname + (query.size ? `?${query}` : ""), "replaceState");
}

export function startNavigation() {
  rememberTab();
  for (const tab of all("[data-tab]:not([aria-current])")) {
    if (tab instanceof HTMLAnchorElement) tab.search = sessionStorage.getItem(tab.pathname) ?? "";
  }
  addEventListener("popstate", () => {
    if (!main.dataset.live) return;
    // A field with the focus keeps its text through a refresh, and would disagree with the address.
    find("[data-filter] :focus")?.blur();
    go(location.href, "replaceState");
  });
  on("input", "[data-filter]", applyFilters);
  on("submit", "[data-filter]", (_, event) => event.preventDefault());
  on("click", "a[data-nav]", async (link, event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const opener = "escape" in link.dataset ? find("#listing [aria-current], #listing .selected a") : null;
    await go(link.getAttribute("href") ?? "");
    opener?.focus();
    // The link went with the view that it was in.
    if (document.activeElement === document.body) main.focus({ preventScroll: true });
    if (link.dataset.nav === "top") (link.closest(".panel") ?? document.documentElement).scrollTo(0, 0);
  });
  on("close", "[data-modal]", (dialog) => go(dialog.dataset.modal ?? ""));
  document.addEventListener("keydown", (event) => {
    if (find("dialog[open]") || document.activeElement?.matches("input, textarea, select, [contenteditable]")) return;
    const search = find("main .search input");
    if (event.key === "Escape") find("[data-escape]")?.click();
    if (event.key === "/" && search) {
      event.preventDefault();
      search.focus();
    }
  });
}
