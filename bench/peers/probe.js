// The measurements that are taken inside a page. Times are milliseconds, and end when the frame has been painted.

Object.assign(globalThis, {
  probe: (() => {
    const patience = 30_000;
    const find = (/** @type {string} */ selector) => /** @type {HTMLElement | null} */ (document.querySelector(selector));
    const textOf = (/** @type {string} */ selector) => find(selector)?.textContent ?? "";
    const pause = (/** @type {number} */ ms) => new Promise((resolve) => setTimeout(resolve, ms));

    /**
     * @param {string} what
     * @param {() => unknown} holds
     * @returns {Promise<void>}
     */
    function until(what, holds) {
      return new Promise((resolve, reject) => {
        const timer = setTimeout(() => reject(new Error(`no ${what} in: ${document.body.innerText.slice(0, 500)}`)), patience);
        const check = () => {
          if (!holds()) return;
          observer.disconnect();
          clearTimeout(timer);
          resolve();
        };
        const observer = new MutationObserver(check);
        observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
        check();
      });
    }

    /**
     * A message posted from a frame's callback arrives after that frame's layout and paint.
     * @returns {Promise<number>}
     */
    function painted() {
      return new Promise((resolve) => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => resolve(performance.now());
        requestAnimationFrame(() => port2.postMessage(null));
      });
    }

    /**
     * Clicks each control as soon as it is there, and returns the time from navigation to the list.
     * @param {string[]} clicks
     * @param {string} list
     */
    async function reachList(clicks, list) {
      await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
      for (const selector of clicks) {
        await until(selector, () => find(selector));
        find(selector)?.click();
      }
      await until("list of tools", () => textOf(list).includes("get_file_0"));
      return painted();
    }

    /**
     * Focuses a field, and gives the page a person's pause to finish what it was doing.
     * @param {string} field
     */
    async function settle(field) {
      find(field)?.focus();
      await painted();
      await pause(1000);
    }

    /**
     * Times the next key, which must narrow the list to the weather tools.
     * @param {string} list
     */
    async function keystroke(list) {
      /** @type {KeyboardEvent} */
      const key = await new Promise((resolve) => addEventListener("keydown", resolve, true));
      await until("filtered list", () => textOf(list).includes("get_weather_") && !textOf(list).includes("get_file_0"));
      return (await painted()) - key.timeStamp;
    }

    /**
     * Returns the gzipped size of the scripts that were loaded by the time a control is there.
     * @param {string} control
     */
    async function scriptBytes(control) {
      await until(control, () => find(control));
      const files = performance.getEntriesByType("resource").filter(({ name }) => /\.m?js$/.test(new URL(name).pathname));
      if (files.length === 0) throw new Error("the page loaded no script");
      const sources = await Promise.all(files.map(async ({ name }) => (await fetch(name)).text()));
      const all = new Blob([...sources, ...[...document.scripts].map((script) => script.text)]);
      return (await new Response(all.stream().pipeThrough(new CompressionStream("gzip"))).blob()).size;
    }

    /**
     * Starts and cancels tasks through the API, and returns the time from each request to its row on the Tasks page.
     * @param {string} call
     * @param {number} tasks
     */
    async function taskChanges(call, tasks) {
      await until("websocket", () => "connected" in document.documentElement.dataset);
      /** @type {number[]} */
      const delays = [];
      /** @type {(path: string, body: string, shown: (row: string) => boolean) => Promise<string>} */
      const change = async (path, body, shown) => {
        // Uneven pauses keep the changes out of step with the page's own refreshing.
        await pause((delays.length * 7) % 40);
        const start = performance.now();
        const answer = await (await fetch(path, { method: "POST", body, headers: { "Content-Type": "application/json" } })).json();
        const id = answer.taskId ?? answer.id;
        await until(`change after ${JSON.stringify(answer)}`, () => shown(`#row-${id}`));
        delays.push((await painted()) - start);
        return id;
      };
      for (let i = 0; i < tasks; i++) {
        const id = await change("/api/call", call, (row) => !!find(`${row} [data-action$=cancel]`));
        await change(`/api/tasks/${id}/cancel`, "", (row) => !!find(`${row} [data-retry]`));
      }
      return delays;
    }

    return { reachList, settle, keystroke, scriptBytes, taskChanges };
  })(),
});
