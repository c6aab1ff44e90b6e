// The sandbox's draft. It is kept as the form's own fields; only the server reads them.

import { showSheet } from "./actions.js";
import { all, coalesce, fieldsOf, find, need, on, onShortcut } from "./dom.js";
import { holdCaret, mountEditors } from "./editors.js";
import { ask, toast, words } from "./feedback.js";
import { rememberTab } from "./navigation.js";
import { startPicker } from "./picker.js";
import { markProblems, showRefusal } from "./problems.js";
import { morph, refresh } from "./regions.js";
import { keep, post, recall, request } from "./server.js";

export function startSandbox() {
  startPicker();
  const form = find("#draft");
  if (form instanceof HTMLFormElement) return startDraft(form);
  if (new URLSearchParams(location.search).get("method")) document.addEventListener("tct:registry", coalesce(awaitMethod));
}

/** Opens the method in the address once it can be opened, and until then keeps the reason current. */
async function awaitMethod() {
  const html = await request(location.href, { quiet: true });
  if (html === null) return;
  const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
  const reason = find("#unresolved", content);
  morph(need("#unresolved", HTMLElement), reason?.innerHTML ?? "");
  // Someone who is searching has moved on to another method.
  if (!reason && !need("[data-picker] input", HTMLInputElement).value) location.reload();
}

/** @param {HTMLFormElement} form */
async function startDraft(form) {
  const key = `draft ${form.dataset.method}`;
  const save = () => keep(key, String(fieldsOf(form)));
  const withField = (/** @type {string} */ name, value = "") => new URLSearchParams([...fieldsOf(form), [name, value]]);
  let edits = 0;

  const check = coalesce(async () => {
    const html = await post("/sandbox/check", fieldsOf(form), { quiet: true, refused: showRefusal });
    if (html !== null) morph(need("#check", HTMLElement), html);
    markProblems(form);
  });

  /**
   * Has the server draw the form again. If the user types meanwhile, it asks again, so that nothing is lost.
   * @param {() => BodyInit} draft
   * @param {boolean} [asTyped] leaves alone the text of the field that has the focus
   * @returns {Promise<void>}
   */
  const redraw = async (draft, asTyped = false) => {
    const before = edits;
    const html = await post("/sandbox/editor", draft());
    if (html === null) return;
    if (edits !== before) return redraw(draft, asTyped);
    const restoreCaret = holdCaret(asTyped);
    form.innerHTML = html;
    restoreCaret();
    await mountEditors();
    markProblems(form);
  };

  /**
   * Run and Cancel take each other's place, and with it the focus.
   * @param {boolean} slow
   */
  const showRunning = (slow) => {
    const focused = find("#run:focus, #cancel:focus");
    form.classList.toggle("running", slow);
    if (focused) find(slow ? "#cancel" : "#run")?.focus();
  };

  /** @type {AbortController | undefined} */
  let running;
  const run = async (how = "call") => {
    const { caution } = need("#run", HTMLElement).dataset;
    if (running) return toast(words.stillRunning, "warn");
    if (caution && !(await ask(caution, need("#run span", HTMLElement).innerText))) return;
    running = new AbortController();
    form.dataset.calling = "";
    const slow = setTimeout(() => showRunning(true), 150);
    await post("/sandbox/run", withField("run", how), { signal: running.signal });
    clearTimeout(slow);
    running = undefined;
    delete form.dataset.calling;
    showRunning(false);
    await refresh(need("#results", HTMLElement));
    find("#results > .heading")?.scrollIntoView({ block: "nearest" });
  };

  form.addEventListener("input", ({ target }) => {
    const field = target instanceof HTMLElement && !target.matches(".sent") && target.closest("[data-field]");
    if (field) {
      need(".sent", HTMLInputElement, field).checked = true;
      const asNull = find(".null", field);
      if (asNull instanceof HTMLInputElement && asNull !== target) asNull.checked = false;
    }
    edits++;
    save();
    check();
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  // One after another, since each starts from the form that the one before it drew.
  let shown = Promise.resolve();
  on("click", "[data-show]", (button) => {
    shown = shown.then(async () => {
      await redraw(() => withField("show", button.dataset.show), button.dataset.show !== "defaults");
      save();
    });
  });
  on("click", "[data-run]", (button) => run(button.dataset.run));
  on("click", "[data-cancel]", () => running?.abort());
  on("click", "[data-copy-as]", async (button) => showSheet(await post("/sandbox/copy", withField("as", button.dataset.copyAs))));
  onShortcut("Enter", () => find("dialog[open]") || run());
  onShortcut("k", () => find("dialog[open]") || find("#choose")?.click());

  const kept = recall(key);
  if ("given" in form.dataset) {
    save();
    history.replaceState(null, "", `?${new URLSearchParams({ method: form.dataset.method ?? "" })}`);
    rememberTab();
  } else if (kept) {
    form.inert = true;
    await redraw(() => kept);
    form.inert = false;
  }
  await mountEditors();
  markProblems(form);
  form.dataset.ready = "";

  // The form is drawn again only if its own method changed, so that a reload elsewhere takes no one's caret.
  document.addEventListener("tct:registry", async () => {
    await check();
    const [drawn, current] = all("[data-revision]", form).map(({ dataset }) => dataset.revision);
    if (current && current !== drawn) await redraw(() => fieldsOf(form), true);
  });
}
