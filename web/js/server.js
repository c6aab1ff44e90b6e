// Requests to the server, and what the browser keeps by itself.

import { toast, words } from "./feedback.js";

export const prefix = document.documentElement.dataset.prefix ?? "";

/**
 * @typedef {object} Handling
 * @property {boolean} [quiet] keeps a lost connection to the banner
 * @property {(reason: string, status: number) => void} [refused] shows a refusal, in place of a toast
 */

/**
 * Returns the answer's text. If the server refuses, this shows why and returns null.
 * @param {string} url
 * @param {RequestInit & Handling} [options]
 */
export async function request(url, options = {}) {
  try {
    const response = await fetch(url, { ...options, headers: { "X-Fragment": "1" } });
    if (response.ok) return await response.text();
    const { error } = await response.json();
    if (options.refused) options.refused(error, response.status);
    else toast(error, "bad");
  } catch {
    if (!options.quiet && !options.signal?.aborted) toast(words.unreachable, "bad");
  }
  return null;
}

/**
 * @param {string} route
 * @param {BodyInit} body
 * @param {RequestInit & Handling} [options]
 */
export const post = (route, body, options) => request(prefix + route, { method: "POST", body, ...options });

/** @param {string} key */
export const recall = (key) => localStorage.getItem(`tct${prefix} ${key}`);

/**
 * @param {string} key
 * @param {string | null} value null forgets it
 * @returns {boolean} whether there was room
 */
export function keep(key, value) {
  // Removed first: an older draft must not come back in place of one that found no room.
  localStorage.removeItem(`tct${prefix} ${key}`);
  try {
    if (value !== null) localStorage.setItem(`tct${prefix} ${key}`, value);
    return true;
  } catch {
    toast(words.notKept, "bad");
    return false;
  }
}
