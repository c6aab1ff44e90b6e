// A small agent: an OpenAI Chat loop whose tools come from an MCP server. It prints the model's answer.

/** @typedef {{name: string, description?: string, inputSchema: object}} Tool */
/** @typedef {{id: string, function: {name: string, arguments: string}}} ToolCall */
/** @typedef {{role: string, content: string | null, tool_calls?: ToolCall[], tool_call_id?: string}} Message */

const { OPENAI_BASE_URL, OPENAI_API_KEY, TCT_MCP_URL = "", TCT_USER = "" } = process.env;
const MODEL = "gpt-4o-mini";
const SYSTEM = "You are a weather assistant. Use the tools, and answer in one sentence.";
const MAX_TURNS = 8;

/**
 * @param {string} url
 * @param {Record<string, string>} headers
 * @param {object} body
 * @returns {Promise<any>}
 */
async function post(url, headers, body) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`${response.status}: ${await response.text()}`);
  return response.json();
}

/**
 * Sends one MCP request. tct's server needs no handshake, and then answers in plain JSON.
 * @param {string} method
 * @param {object} params
 */
async function mcp(method, params) {
  const accept = "application/json, text/event-stream";
  const { result, error } = await post(TCT_MCP_URL, { accept }, { jsonrpc: "2.0", id: 1, method, params });
  if (error) throw new Error(error.message);
  return result;
}

/**
 * @param {Message[]} messages
 * @param {Tool[]} tools
 * @returns {Promise<Message>}
 */
async function ask(messages, tools) {
  const definitions = tools.map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, parameters: inputSchema },
  }));
  const headers = { authorization: `Bearer ${OPENAI_API_KEY}` };
  const { choices } = await post(`${OPENAI_BASE_URL}/chat/completions`, headers, { model: MODEL, messages, tools: definitions });
  return choices[0].message;
}

/**
 * Returns the text for the model. A failure is text too, so that the model can mend its call.
 * @param {ToolCall} call
 */
async function runTool({ function: { name, arguments: text } }) {
  try {
    /** @type {{content: {text?: string}[]}} */
    const { content } = await mcp("tools/call", { name, arguments: JSON.parse(text || "{}") });
    return content.map((block) => block.text ?? "").join("\n");
  } catch (error) {
    return String(error);
  }
}

async function main() {
  const { tools } = await mcp("tools/list", {});
  /** @type {Message[]} */
  const messages = [
    { role: "system", content: SYSTEM },
    { role: "user", content: TCT_USER },
  ];
  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const reply = await ask(messages, tools);
    if (!reply.tool_calls?.length) return reply.content;
    messages.push(reply);
    for (const call of reply.tool_calls) {
      messages.push({ role: "tool", tool_call_id: call.id, content: await runTool(call) });
    }
  }
  throw new Error(`no answer after ${MAX_TURNS} turns`);
}

main().then(console.log, (error) => {
  console.error(String(error));
  process.exitCode = 1;
});
