// The sandbox's searchable list of methods.

import { all, find, need, on } from "./dom.js";
import { refresh } from "./regions.js";

export function startPicker() {
  const picks = need("#picks", HTMLElement);
  const input = need("[data-picker] input", HTMLInputElement);
  let searching = Promise.resolve();
  on("input", "[data-picker]", (picker) => {
    picks.dataset.src = `${picker.dataset.picker}?${new URLSearchParams({ q: input.value })}`;
    searching = refresh(picks);
  });
  on("keydown", "[data-picker]", async (_, event) => {
    if (event.isComposing) return;
    if (event.key === "Enter" && event.target === input) {
      await searching;
      find("[data-pick]", picks)?.click();
    } else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      event.preventDefault();
      const stops = [input, ...all("[data-pick]", picks)];
      const at = stops.findIndex((stop) => stop === document.activeElement);
      stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
    } else if (event.key.length === 1 || event.key === "Backspace") {
      input.focus();
    }
  });
}
