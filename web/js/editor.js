// CodeMirror over a text area, which stays in its form and always holds the same text.

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";

/** @typedef {import("@codemirror/lint").Diagnostic} Mark */
/** @typedef {ReturnType<typeof mount>} Editor */

const colours = tagHighlighter([
  { tag: tags.propertyName, class: "key" },
  { tag: tags.string, class: "string" },
  { tag: [tags.number, tags.bool, tags.null], class: "literal" },
]);

/** @param {HTMLTextAreaElement} area */
export function mount(area) {
  const view = new EditorView({
    doc: area.value,
    extensions: [
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      highlightSpecialChars(),
      area.placeholder ? placeholder(area.placeholder) : [],
      area.closest(".tall, .fill") ? lineNumbers() : [],
      area.dataset.editor === "json" ? [json(), indentOnInput(), bracketMatching(), syntaxHighlighting(colours)] : [],
      EditorView.lineWrapping,
      EditorView.cspNonce.of(document.querySelector("meta[name=style-nonce]")?.getAttribute("content") ?? ""),
      EditorView.contentAttributes.of({ "aria-label": area.ariaLabel ?? "", tabindex: "0" }),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        area.value = update.state.doc.toString();
        area.dispatchEvent(new Event("input", { bubbles: true }));
      }),
    ],
  });
  // The text area's own event follows once it holds the new text.
  view.dom.addEventListener("input", (event) => event.stopPropagation());
  const focused = document.activeElement === area;
  const { selectionStart: from, selectionEnd: to } = area;
  area.after(view.dom);
  area.hidden = true;
  area.labels.forEach((label) => label.addEventListener("click", () => view.focus()));

  const within = (/** @type {number} */ offset) => Math.min(offset, view.state.doc.length);
  const editor = {
    /** The selection, if the editor has the focus. */
    caret: () => (view.dom.contains(document.activeElement) ? view.state.selection.main : undefined),
    destroy: () => view.destroy(),
    /** @param {string} text */
    setText: (text) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } }),
    /** @param {Mark[]} marks */
    mark: (marks) => view.dispatch(setDiagnostics(view.state, marks.map((m) => ({ ...m, from: within(m.from), to: within(m.to) })))),
    /**
     * @param {number} from
     * @param {number} to
     */
    select(from, to) {
      view.dispatch({ selection: { anchor: within(from), head: within(to) }, scrollIntoView: true });
      view.focus();
    },
  };
  if (focused) editor.select(from, to);
  return editor;
}
