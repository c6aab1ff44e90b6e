// Toasts, questions and the clipboard.

import { all, need } from "./dom.js";

const box = need("#toast", HTMLElement);
let hideTimer = 0;

/** The toast's own messages, in the page's language. */
export const words = box.dataset;

/**
 * @param {string | undefined} message
 * @param {"ok" | "warn" | "bad"} [tone]
 */
export function toast(message, tone = "ok") {
  box.textContent = message ?? "";
  box.className = tone;
  // Shown afresh, so that it lies above a dialog that opened since.
  box.togglePopover(false);
  box.togglePopover(true);
  clearTimeout(hideTimer);
  hideTimer = setTimeout(() => box.togglePopover(false), tone === "bad" ? 8000 : 2500);
}

/**
 * @param {string} question
 * @param {string} yes
 * @returns {Promise<boolean>}
 */
export function ask(question, yes) {
  const dialog = need("#confirm", HTMLDialogElement);
  need("#confirm-text", HTMLElement).textContent = question;
  need("#confirm-yes", HTMLElement).textContent = yes;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/** @param {string} text */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    if (!copyBySelection(text)) return toast(words.notCopied, "bad");
  }
  toast(words.copied);
}

/**
 * The clipboard API exists only on HTTPS and localhost, and staging is often plain HTTP.
 * @param {string} text
 */
function copyBySelection(text) {
  const focused = document.activeElement;
  const area = Object.assign(document.createElement("textarea"), { value: text, className: "hidden" });
  (all("dialog[open]").at(-1) ?? document.body).append(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  if (focused instanceof HTMLElement) focused.focus();
  return copied;
}
