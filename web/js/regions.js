// A region is a part of the page that the server renders and the page fetches again:
// from its data-src, or else from the page's own address.

import { Idiomorph } from "idiomorph";
import { all, coalesce, find } from "./dom.js";
import { request } from "./server.js";

const language = document.documentElement.lang;
const clock = new Intl.DateTimeFormat(language, { timeStyle: "medium", hourCycle: "h23" });
const calendar = new Intl.DateTimeFormat(language, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

/** @param {ParentNode} root */
function localizeTimes(root) {
  const today = new Date().toDateString();
  for (const element of all("time", root)) {
    const date = new Date(element.getAttribute("datetime") ?? "");
    element.textContent = (date.toDateString() === today ? clock : calendar).format(date);
    element.title = date.toLocaleString(language);
  }
}

/** @type {WeakSet<HTMLElement>} */
const seen = new WeakSet();

/** Does, once for each new element, what its attributes ask for. */
export function activate() {
  for (const element of all("[data-load], [data-modal], [data-focus]")) {
    if (seen.has(element)) continue;
    seen.add(element);
    if (element instanceof HTMLDialogElement) element.showModal();
    else if ("load" in element.dataset) refresh(element);
    else if (document.activeElement?.matches("a")) element.focus({ preventScroll: true });
  }
}

/** What these hold is not all in the markup that isEqualNode compares. */
const stateful = "input, select, textarea, template";

/**
 * @param {Node} old
 * @param {Node} fresh
 */
function needsMorph(old, fresh) {
  if (old instanceof HTMLElement && "frozen" in old.dataset) return false;
  return !old.isEqualNode(fresh) || (old instanceof Element && (old.matches(stateful) || find(stateful, old) !== null));
}

/**
 * Brings a region's content in line with html, keeping focus, scrolling and what the reader has opened.
 * @param {HTMLElement} region
 * @param {string} html
 */
export function morph(region, html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  localizeTimes(template.content);
  Idiomorph.morph(region, [...template.content.childNodes], {
    morphStyle: "innerHTML",
    callbacks: {
      beforeNodeMorphed: needsMorph,
      beforeAttributeUpdated: (name, element) => name !== "open" && !(name === "value" && element === document.activeElement),
    },
  });
  activate();
}

/** @type {WeakMap<HTMLElement, () => Promise<void>>} */
const refreshers = new WeakMap();

/** @param {HTMLElement} region */
export function refresh(region) {
  const source = () => region.dataset.src ?? location.href;
  const refresher =
    refreshers.get(region) ??
    coalesce(async () => {
      const url = source();
      const slow = setTimeout(() => region.setAttribute("aria-busy", "true"), 300);
      const html = await request(url, { quiet: true });
      clearTimeout(slow);
      region.removeAttribute("aria-busy");
      // An answer to an earlier address would undo what was typed since.
      if (html !== null && url === source() && region.isConnected) morph(region, html);
    });
  refreshers.set(region, refresher);
  return refresher();
}

/**
 * Fetches again the regions that listen for an event, or all that listen for any.
 * @param {string} [type]
 */
export function refreshLive(type) {
  const regions = all(type ? `[data-live~="${CSS.escape(type)}"]` : '[data-live]:not([data-live=""])');
  return Promise.all(regions.filter((region) => !find(":scope > [data-settled]", region)).map(refresh));
}

localizeTimes(document);
