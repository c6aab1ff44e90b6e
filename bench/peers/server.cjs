// Usage: node server.cjs [TOOLS [PORT]]
// An MCP server with that many tools, or else with echo, on stdio or else on PORT. It uses no SDK, so that the clients are what is timed.

const [count = 0, port] = process.argv.slice(2).map(Number);
const nouns = ["file", "weather", "invoice", "ticket", "recipe"];

const tools = Array.from({ length: count }, (_, i) => nouns[i % nouns.length])
  .map((noun, i) => [`get_${noun}_${i}`, `Read the ${noun} that a message names, from shelf ${i}.`])
  .concat(count ? [] : [["echo", "Repeat a message."]])
  .map(([name, description]) => ({
    name,
    description,
    inputSchema: {
      type: "object",
      required: ["message"],
      properties: { message: { type: "string", description: `The input of ${name}` }, limit: { type: "integer", minimum: 1 } },
    },
  }));

/** @type {Record<string, (params: any) => object>} */
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "made", version: "1.0.0" } }),
  ping: () => ({}),
  "tools/list": () => ({ tools }),
  "tools/call": (params) => ({ content: [{ type: "text", text: `Echo: ${params.arguments.message}` }] }),
};

/**
 * Returns the reply to a message, which is empty for a notification.
 * @param {string} message
 */
function reply(message) {
  const { id, method, params } = JSON.parse(message);
  if (id === undefined) return "";
  const result = methods[method]?.(params);
  return JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error: { code: -32601, message: "Method not found" } }) }) + "\n";
}

if (port) {
  const { text } = require("node:stream/consumers");
  require("node:http")
    .createServer(async (request, response) => {
      if (request.method !== "POST") return response.writeHead(request.url === "/ready" ? 200 : 405).end();
      const answer = reply(await text(request));
      return response.writeHead(answer ? 200 : 202, { "Content-Type": "application/json" }).end(answer);
    })
    .listen(port, "127.0.0.1");
} else {
  require("node:readline")
    .createInterface({ input: process.stdin })
    .on("line", (line) => process.stdout.write(reply(line)));
}
