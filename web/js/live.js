// The websocket says what changed, and the regions that care fetch themselves again.

import { all, need } from "./dom.js";
import { refresh, refreshLive } from "./regions.js";
import { prefix } from "./server.js";

const banner = need("#offline", HTMLElement);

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
    document.documentElement.dataset.connected = "";
    // Whatever happened before this moment was missed.
    announce();
  };
  socket.onmessage = (message) => announce(JSON.parse(message.data).type);
  socket.onclose = () => {
    delete document.documentElement.dataset.connected;
    banner.hidden = failures === 0;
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
