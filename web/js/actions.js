// What buttons do on any page, by their data attributes.

import { fieldsOf, find, need, on } from "./dom.js";
import { ask, copy, toast } from "./feedback.js";
import { go } from "./navigation.js";
import { morph, refresh, refreshLive } from "./regions.js";
import { prefix, request } from "./server.js";

/**
 * Shows the server's answer in a dialog.
 * @param {string | null} html
 */
export function showSheet(html) {
  if (html === null) return;
  const sheet = need("#sheet", HTMLDialogElement);
  const focused = document.activeElement?.id ?? "";
  sheet.innerHTML = html;
  if (sheet.open) (document.getElementById(focused) ?? find("[autofocus]", sheet))?.focus();
  else sheet.showModal();
  find("[data-at-once]", sheet)?.click();
}

/** @param {HTMLElement} button */
async function act(button) {
  const [method, url = ""] = (button.dataset.action ?? "").split(" ");
  const { confirm, done, retry } = button.dataset;
  const follower = button.closest("[data-follows]");
  if (button.ariaBusy || (confirm && !(await ask(confirm, button.ariaLabel ?? button.innerText)))) return;
  button.ariaBusy = "true";
  const answer = await request(url, { method });
  button.ariaBusy = null;
  if (answer !== null && done) toast(done);
  if (answer !== null && retry !== undefined) await follow(JSON.parse(answer).id, follower);
  await refreshLive();
}

/**
 * Whatever showed a task goes on to show its retry.
 * @param {string} id
 * @param {Element | null} panel
 */
function follow(id, panel) {
  if (panel instanceof HTMLElement) {
    panel.dataset.src = `${prefix}/tasks/${id}`;
    return refresh(panel);
  }
  const url = new URL(location.href);
  if (url.searchParams.has("task")) url.searchParams.set("task", id);
  return go(url.href, "replaceState");
}

/**
 * The server reads these, so that a page arrives in the right language and colours.
 * @param {string} name
 * @param {string | undefined} value
 */
function prefer(name, value) {
  document.cookie = `tct_${name}=${value}; path=${prefix}/; max-age=31536000; samesite=lax`;
}

export function startActions() {
  on("click", "[data-action]", act);
  on("click", "[data-copy]", (button) => copy(button.dataset.copy ?? ""));
  on("click", "[data-copy-from]", async (button) => {
    const text = await request(button.dataset.copyFrom ?? "");
    if (text !== null) await copy(text);
  });
  on("click", "[data-fetch]", async (button) => {
    const region = button.closest("[data-region]");
    const html = await request(button.dataset.fetch ?? "");
    if (html !== null && region instanceof HTMLElement) morph(region, html);
  });
  on("click", "[data-sheet]", async (button) => showSheet(await request(button.dataset.sheet ?? "")));
  on("submit", "[data-sheet-form]", async (form, event) => {
    event.preventDefault();
    if (form instanceof HTMLFormElement) showSheet(await request(form.action, { method: "POST", body: fieldsOf(form) }));
  });
  on("click", "[data-open]", (button) => need(`#${button.dataset.open}`, HTMLDialogElement).showModal());
  on("click", "[data-dismiss]", (button) => button.closest("dialog")?.close());
  on("mousedown", "dialog", (dialog, { target, clientX: x, clientY: y }) => {
    const box = dialog.getBoundingClientRect();
    const outside = x < box.left || x > box.right || y < box.top || y > box.bottom;
    if (target === dialog && outside && dialog instanceof HTMLDialogElement) dialog.close();
  });
  on("click", "[data-language]", (button) => {
    prefer("language", button.dataset.language);
    location.reload();
  });
  on("click", "[data-theme-switch]", () => {
    const root = document.documentElement.dataset;
    const dark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.theme = dark ? "light" : "dark";
    prefer("theme", root.theme);
  });
}
