const { setTimeout: sleep } = require("node:timers/promises");

/**
 * @param {{title: string, sections?: string[], delayMs?: number}} args
 * @param {{progress: (percent: number, message?: string) => void, signal: AbortSignal}} context
 */
module.exports = async function (args, { progress, signal }) {
  const { title, sections = ["Summary", "Method", "Findings", "Risks", "Next steps"], delayMs = 1000 } = args;
  const parts = [`# ${title}`];
  for (const [done, section] of sections.entries()) {
    progress((100 * done) / sections.length, `Writing "${section}"`);
    // The signal ends the wait as soon as the task is cancelled.
    await sleep(delayMs, undefined, { signal });
    parts.push(`## ${done + 1}. ${section}`);
  }
  progress(100, "Done");
  return parts.join("\n\n");
};
