// Drives the gateway with the official TypeScript client. The target is a URL or a program.
import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [target, token, expose, revision, folder] = process.argv.slice(2);
const modern = revision >= "2026-07-28";
const client = new Client({ name: "typescript", version: "1" }, { versionNegotiation: { mode: modern ? { pin: revision } : "legacy" } });
await client.connect(
  target.startsWith("http:")
    ? new StreamableHTTPClientTransport(new URL(target), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
    : new StdioClientTransport({ command: target, args: ["mcp", "--tools", folder], env: { TCT_EXPOSE: expose } }),
);
assert.equal(client.getNegotiatedProtocolVersion(), revision);

async function until(what, holds) {
  for (const deadline = Date.now() + 30_000; !(await holds()); await sleep(20)) assert.ok(Date.now() < deadline, what);
}
const call = (id, args, options) =>
  client.callTool(expose === "all" ? { name: id.replace(".", "_"), arguments: args } : { name: "tool_call", arguments: { id, args } }, options);
const list = async () => new Map((await client.listTools()).tools.map((tool) => [tool.name, tool]));
const search = async (query) => (await client.callTool({ name: "tool_search", arguments: { query } })).structuredContent.candidates;

const tools = await list();
if (expose === "search") {
  assert.deepEqual([...tools.keys()], ["tool_search", "tool_describe", "tool_call"]);
  const [{ id }] = await search("weather in a city");
  const described = await client.callTool({ name: "tool_describe", arguments: { id } });
  assert.deepEqual(described.structuredContent.parameters.required, ["city"]);
} else {
  assert.deepEqual(Object.keys(tools.get("weather_get_forecast").inputSchema.properties), ["unit", "city"]);
  assert.deepEqual(tools.get("booleans").inputSchema, { type: "object", properties: { any: {}, none: { not: {} } } });
  assert.match(tools.get("broken").description, /Unavailable/);
  assert.ok(!tools.has("vault_wipe_vault") && !tools.has("tool_search"));
}

const forecast = await call("weather.get_forecast", { city: "北京" });
assert.equal(forecast.structuredContent.city, "北京");
assert.deepEqual(JSON.parse(forecast.content[0].text), forecast.structuredContent);
assert.equal((await call("vault.wipe_vault", {})).structuredContent.code, "not_callable");

const misspelt = await call("weather.get_forcast", {});
assert.ok(misspelt.isError);
assert.equal(misspelt.structuredContent.candidates[0].id, expose === "all" ? "weather_get_forecast" : "weather.get_forecast");

const { taskId } = (await call("tool-calling.testAsyncTask", { duration: 0 })).structuredContent;
await until("the task ends", async () => (await call("tool-calling.getTaskStatus", { taskId })).structuredContent.status === "completed");

const stop = new AbortController();
let progress;
const onprogress = (report) => {
  progress = report;
  stop.abort();
};
await assert.rejects(call("slow.hold", {}, { signal: stop.signal, onprogress }));
assert.deepEqual([progress.progress, progress.total, progress.message], [40, 100, "holding"]);
await until("the tool hears of the cancellation", () => fs.existsSync(`${folder}/slow/.aborted`));

let changed = false;
client.setNotificationHandler("notifications/tools/list_changed", () => (changed = true));
if (modern && expose === "all") await client.listen({ toolsListChanged: true });
fs.writeFileSync(`${folder}/late.json`, '{"name": "latecomer"}');
await until("a new tool appears", async () =>
  expose === "all" ? changed && (await list()).has("latecomer") : (await search("latecomer"))[0]?.id === "late.latecomer",
);
await client.close();
