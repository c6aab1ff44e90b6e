// The sandbox's draft. It is kept as the form's own fields; only the server reads them.

import { showSheet } from "./actions.js";
import { all, coalesce, fieldsOf, find, need, on, onShortcut } from "./dom.js";
import { mountEditors } from "./editors.js";
import { ask } from "./feedback.js";
import { rememberTab } from "./navigation.js";
import { startPicker } from "./picker.js";
import { morph, refresh } from "./regions.js";
import { keep, post, recall } from "./server.js";

export function startSandbox() {
  startPicker();
  const form = find("#draft");
  if (form instanceof HTMLFormElement) return startDraft(form);
}

/** @param {HTMLFormElement} form */
async function startDraft(form) {
  const key = `draft ${form.dataset.method}`;
  const save = () => keep(key, String(fieldsOf(form)));
  const withField = (/** @type {string} */ name, value = "") => new URLSearchParams([...fieldsOf(form), [name, value]]);
  let edits = 0;

  const markProblems = () => {
    const faulty = new Set(all(".bad > [data-problem]", form).map((problem) => problem.dataset.problem));
    for (const field of all("[data-field]", form)) field.classList.toggle("faulty", faulty.has(field.dataset.field));
  };

  const check = coalesce(async () => {
    const html = await post("/sandbox/check", fieldsOf(form), { quiet: true });
    if (html !== null) morph(need("#check", HTMLElement), html);
    markProblems();
  });

  /**
   * Has the server draw the form again. If the user types meanwhile, it asks again, so that nothing is lost.
   * @param {() => BodyInit} draft
   * @returns {Promise<void>}
   */
  const redraw = async (draft) => {
    const before = edits;
    const html = await post("/sandbox/editor", draft());
    if (html === null) return;
    if (edits !== before) return redraw(draft);
    const focused = document.activeElement;
    const caret = focused instanceof HTMLTextAreaElement || focused instanceof HTMLInputElement ? focused.selectionStart : null;
    form.innerHTML = html;
    const again = focused?.id ? document.getElementById(focused.id) : null;
    again?.focus();
    if (caret !== null && (again instanceof HTMLTextAreaElement || again instanceof HTMLInputElement)) again.setSelectionRange(caret, caret);
    markProblems();
    await mountEditors();
  };

  /** @type {AbortController | undefined} */
  let running;
  const run = async (how = "call") => {
    const { caution } = need("#run", HTMLElement).dataset;
    if (running || (caution && !(await ask(caution, need("#run span", HTMLElement).innerText)))) return;
    running = new AbortController();
    form.dataset.calling = "";
    const slow = setTimeout(() => form.classList.add("running"), 150);
    await post("/sandbox/run", withField("run", how), { signal: running.signal });
    clearTimeout(slow);
    running = undefined;
    delete form.dataset.calling;
    const cancelFocused = document.activeElement?.id === "cancel";
    form.classList.remove("running");
    if (cancelFocused) find("#run")?.focus();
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
      await redraw(() => withField("show", button.dataset.show));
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
  markProblems();
  await mountEditors();
  form.dataset.ready = "";

  // The form is drawn again only if its own method changed, so that a reload elsewhere takes no one's caret.
  document.addEventListener("tct:registry", async () => {
    const revision = () => find("[data-revision]", form)?.dataset.revision;
    await check();
    if (find("#check [data-revision]")?.dataset.revision !== revision()) await redraw(() => fieldsOf(form));
  });
}
