// The Parser tab: the server judges the reply as it is typed, and its diagnostics are underlined.

import { showSheet } from "./actions.js";
import { all, coalesce, need, on, onShortcut } from "./dom.js";
import { editorOf, mountEditors } from "./editors.js";
import { copy } from "./feedback.js";
import { morph } from "./regions.js";
import { keep, post, recall } from "./server.js";

/** @type {Record<string, import("./editor.js").Mark["severity"]>} */
const severities = { error: "error", warning: "warning" };

export async function startParser() {
  const form = need("#reply", HTMLFormElement);
  const area = need("textarea", HTMLTextAreaElement, form);
  const samples = need("#samples", HTMLSelectElement);
  const format = need("#format", HTMLSelectElement);
  const dialect = need("#dialect", HTMLSelectElement);
  const verdicts = need("#verdicts", HTMLElement);

  const underline = () =>
    editorOf(area)?.mark(
      all("[data-severity]", verdicts).map(({ dataset: { from, to, severity = "", hint = "" } }) => ({
        from: Number(from),
        to: Number(to),
        severity: severities[severity] ?? "info",
        message: hint,
      })),
    );

  const reading = () => new URLSearchParams({ format: format.value, dialect: dialect.value });

  const check = coalesce(async () => {
    const text = area.value;
    const html = await post(`/parser/check?${reading()}`, text);
    if (html === null) return;
    morph(verdicts, html);
    if (text === area.value) underline();
  });

  const runNow = async () => {
    await check();
    verdicts.animate({ opacity: [0.4, 1] }, 250);
  };

  form.addEventListener("input", ({ target }) => {
    // A dialect is one way to read VCP, so it and a format exclude each other.
    if (target === format || target === samples) dialect.value = "";
    if (target === dialect || target === samples) format.value = "";
    if (target === samples) return editorOf(area)?.setText(samples.selectedOptions[0]?.dataset.text ?? "");
    if (area.value !== samples.selectedOptions[0]?.dataset.text) samples.value = "";
    keep("reading", String(reading()));
    keep("reply", area.value);
    check();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    runNow();
  });
  onShortcut("Enter", runNow);
  document.addEventListener("tct:registry", check);
  on("click", "[data-clear]", () => editorOf(area)?.setText(""));
  on("click", "[data-save-reply]", async () => showSheet(await post("/save/reply", area.value)));
  on("click", "[data-copy-reply]", () => copy(area.value));
  on("click", "[data-from]", ({ dataset: { from, to } }) => editorOf(area)?.select(Number(from), Number(to ?? from)));
  on("click", "a[data-draft]", ({ dataset: { draft = "" } }, event) => {
    if (!keep(`draft ${new URLSearchParams(draft).get("method")}`, draft)) event.preventDefault();
  });

  const kept = recall("reply");
  const keptReading = new URLSearchParams(recall("reading") ?? "");
  if (kept !== null) area.value = kept;
  format.value = keptReading.get("format") ?? "";
  dialect.value = keptReading.get("dialect") ?? "";
  await Promise.all([kept !== null && check(), mountEditors()]);
  underline();
  form.dataset.ready = "";
}
