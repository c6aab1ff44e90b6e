// The websocket says what changed, and the regions that care fetch themselves again.

import { all, need } from "./dom.js";
import { refresh, refreshLive } from "./regions.js";
import { prefix, request } from "./server.js";

const banner = need("#offline", HTMLElement);

/** A socket is not told why it failed, and a server that is back with another token would seem away for ever. */
function explainFailure() {
  request(`${prefix}/sandbox/results`, {
    quiet: true,
    refused: (_, status) => banner.classList.toggle("signed-out", status === 401),
  });
}

/** @param {string} [type] */
function announce(type) {
  if (document.hidden) return;
  refreshLive(type);
  document.dispatchEvent(new CustomEvent("tct:" + (type ?? "registry")));
}

/** @param {number} failures */
function connect(failures) {
  const socket = new WebSocket(`${location.origin.replace("http", "ws")}${prefix}/api/events?brief`);
  socket.onopen = () => {
    failures = 0;
    banner.hidden = true;
    banner.classList.remove("signed-out");
    document.documentElement.dataset.connected = "";
    // Whatever happened before this moment was missed.
    announce();
  };
  socket.onmessage = (message) => announce(JSON.parse(message.data).type);
  socket.onclose = () => {
    delete document.documentElement.dataset.connected;
    banner.hidden = failures === 0;
    if (failures > 0 && !banner.matches(".signed-out")) explainFailure();
    setTimeout(() => connect(failures + 1), Math.min(200 * 2 ** failures, 3000));
  };
}

export function startLive() {
  connect(0);
  document.addEventListener("visibilitychange", () => announce());
  // A running task's duration moves even when it reports nothing.
  setInterval(() => {
    if (document.hidden || !banner.hidden) return;
    for (const ticking of all("[data-ticks]")) {
      const region = ticking.closest("[data-live]");
      if (region instanceof HTMLElement) refresh(region);
    }
  }, 1000);
}
