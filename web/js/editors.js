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

/**
 * Notes the focus and the selection. The function that it returns puts them back into a form that was drawn again,
 * where an editor takes them over from its text area.
 * @param {boolean} asTyped also puts back that field's text, which the server lays out in its own way
 */
export function holdCaret(asTyped) {
  let field = document.activeElement;
  let range = isText(field) && field.selectionStart !== null ? { from: field.selectionStart, to: field.selectionEnd } : undefined;
  for (const [area, editor] of editors) {
    if (editor.caret()) [field, range] = [area, editor.caret()];
  }
  return () => {
    const again = field?.id && !field.isConnected ? document.getElementById(field.id) : null;
    if (asTyped && range && isText(field) && isText(again)) again.value = field.value;
    again?.focus();
    if (range && isText(again)) again.setSelectionRange(range.from, range.to);
  };
}

/** @param {Element | null} element */
const isText = (element) => element instanceof HTMLTextAreaElement || element instanceof HTMLInputElement;
