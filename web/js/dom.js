// Small typed helpers over the DOM.

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement[]}
 */
export const all = (selector, root = document) => [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector))];

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement | null}
 */
export const find = (selector, root = document) => root.querySelector(selector);

/**
 * Returns an element that the page is known to have.
 * @template {HTMLElement} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function need(selector, type, root = document) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * Handles an event on every element that matches, now or later.
 * @template {keyof DocumentEventMap | "close"} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: HTMLElement, event: K extends keyof DocumentEventMap ? DocumentEventMap[K] : Event) => unknown} handler
 */
export function on(type, selector, handler) {
  const listener = (/** @type {Event} */ event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element instanceof HTMLElement) handler(element, /** @type {never} */ (event));
  };
  // These two do not bubble.
  document.addEventListener(type, listener, type === "close" || type === "toggle");
}

/**
 * Handles Ctrl, or Command on a Mac, with a key, ahead of any editor.
 * @param {string} key
 * @param {() => unknown} handler
 */
export function onShortcut(key, handler) {
  const listener = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== key || !(event.ctrlKey || event.metaKey) || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) handler();
  };
  document.addEventListener("keydown", listener, true);
}

/** @param {HTMLFormElement} form */
export const fieldsOf = (form) => new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));

/**
 * Returns a function that runs work, one run at a time. Calls made during a run become one more run,
 * so the last state is always shown and a slow server is never flooded.
 * @param {() => Promise<unknown>} work
 */
export function coalesce(work) {
  /** @type {Promise<void> | undefined} */
  let running;
  let again = false;
  const loop = async () => {
    try {
      do {
        again = false;
        await work();
      } while (again);
    } finally {
      running = undefined;
    }
  };
  return () => {
    again = true;
    return (running ??= loop());
  };
}
