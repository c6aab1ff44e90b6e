// Turns marked text areas into code editors. The editor's script is fetched only by a page that has one.

import { all } from "./dom.js";

/** @typedef {import("./editor.js").Editor} Editor */

/** @type {Map<HTMLTextAreaElement, Editor>} */
const editors = new Map();

export async function mountEditors() {
  for (const [area, editor] of editors) {
    if (area.isConnected) continue;
    editor.destroy();
    editors.delete(area);
  }
  const areas = all("textarea[data-editor]");
  if (areas.length === 0) return;
  /** @type {typeof import("./editor.js")} */
  const { mount } = await import(document.documentElement.dataset.editorScript ?? "");
  for (const area of areas) {
    if (area instanceof HTMLTextAreaElement && area.isConnected && !editors.has(area)) editors.set(area, mount(area));
  }
}

/** @param {HTMLTextAreaElement} area */
export const editorOf = (area) => editors.get(area);
