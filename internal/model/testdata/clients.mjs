// Runs a tool loop with the official clients: node clients.mjs URL API MODE...
// It prints one line for each mode: the answer, or the error's class, status and message.
import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

const [url, api, ...modes] = process.argv.slice(2);
const openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: "key" });
const anthropic = new Anthropic({ baseURL: url, apiKey: "key" });
const name = "get_weather";
const parameters = { type: "object", properties: { city: { type: "string" } } };
const weather = ({ city }) => `${city}: sunny`;

// Each loop gets a mode, and a function that gives the id to answer a call under.
const loops = {
  async openai(mode, idOf) {
    const messages = [{ role: "user", content: "Weather?" }];
    const request = { model: "m", messages, tools: [{ type: "function", function: { name, parameters } }] };
    for (;;) {
      const completion = await (mode === "streamed"
        ? openai.chat.completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
        : openai.chat.completions.create(request));
      const { message } = completion.choices[0];
      if (!message.tool_calls?.length) return [message.content, completion.usage.completion_tokens];
      messages.push(message);
      for (const call of message.tool_calls) {
        messages.push({ role: "tool", tool_call_id: idOf(call.id), content: weather(JSON.parse(call.function.arguments)) });
      }
    }
  },

  async responses(mode, idOf) {
    const request = { model: "m", input: [{ role: "user", content: "Weather?" }], tools: [{ type: "function", name, parameters }] };
    for (;;) {
      const response = await (mode === "streamed" ? openai.responses.stream(request).finalResponse() : openai.responses.create(request));
      const calls = response.output.filter((item) => item.type === "function_call");
      if (!calls.length) return [response.output[0].content[0].text, response.usage.output_tokens];
      if (mode === "stored") Object.assign(request, { previous_response_id: response.id, input: [] });
      else request.input.push(...response.output);
      for (const call of calls) {
        request.input.push({ type: "function_call_output", call_id: idOf(call.call_id), output: weather(JSON.parse(call.arguments)) });
      }
    }
  },

  async anthropic(mode, idOf) {
    const messages = [{ role: "user", content: "Weather?" }];
    const request = { model: "m", max_tokens: 100, messages, tools: [{ name, input_schema: parameters }] };
    for (;;) {
      const message = await (mode === "streamed" ? anthropic.messages.stream(request).finalMessage() : anthropic.messages.create(request));
      if (message.stop_reason !== "tool_use") return [message.content[0].text, message.usage.output_tokens];
      const calls = message.content.filter((block) => block.type === "tool_use");
      const results = calls.map((call) => ({ type: "tool_result", tool_use_id: idOf(call.id), content: weather(call.input) }));
      messages.push({ role: "assistant", content: message.content }, { role: "user", content: results });
    }
  },
};

for (const mode of modes) {
  try {
    const [answer, tokens] = await loops[api](mode, (id) => (mode === "mispaired" ? `${id}x` : id));
    console.log(`${answer} (${tokens} tokens)`);
  } catch (error) {
    console.log(`${error.constructor.name} ${error.type}: ${error.message}`);
  }
}
