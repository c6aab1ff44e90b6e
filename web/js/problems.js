// What the server finds wrong with the sandbox's draft, shown where it belongs.

import { all, find, need } from "./dom.js";

/**
 * Marks the fields at fault, and ties each control to its problems and its description for screen readers.
 * @param {HTMLFormElement} form
 */
export function markProblems(form) {
  const problems = all("[data-problem]", form);
  problems.forEach((problem, i) => (problem.id = `problem-${i}`));
  for (const field of all("[data-field]", form)) {
    const own = problems.filter((problem) => problem.dataset.problem === field.dataset.field);
    const faulty = own.some((problem) => problem.matches(".bad > *"));
    const described = [...own, ...all(".about, .help", field)].map(({ id }) => id).join(" ");
    field.classList.toggle("faulty", faulty);
    for (const control of all(".control :is([id], .cm-content)", field)) {
      if (control.getAttribute("aria-describedby") !== described) control.setAttribute("aria-describedby", described);
      if ((control.ariaInvalid === "true") !== faulty) control.ariaInvalid = String(faulty);
    }
  }
}

/**
 * Takes the verdict's place while the draft cannot be checked at all, as when its tool is broken.
 * @param {string} reason
 */
export function showRefusal(reason) {
  const notice = document.importNode(need("#refusal", HTMLTemplateElement).content, true);
  find("span", notice)?.append(reason);
  need("#check", HTMLElement).replaceChildren(notice);
}
