package e2e

const mirrorHandler = `module.exports = async (args) => args;`

// orderTool has one parameter for each kind of control, and returns its arguments.
var orderTool = files{
	"tools/shop/handler.js": mirrorHandler,
	"tools/shop/tool.json": `{"name": "order", "description": "Order some groceries.", "parameters": {
		"type": "object", "required": ["item"], "properties": {
			"item": {"type": "string"},
			"count": {"type": "integer", "minimum": 1, "default": 2},
			"size": {"type": "string", "enum": ["small", "large"]},
			"gift": {"type": "boolean"},
			"tags": {"type": "array", "items": {"type": "string"}}}}}`,
}

// gateTool reports 25% and waits for the file that its argument names, so a test decides when it ends.
// It marks its start and its abortion with that name plus .started and .aborted, in its own folder.
var gateTool = files{
	"tools/gate/tool.json": `{"name": "wait",
		"parameters": {"type": "object", "properties": {"file": {"type": "string", "default": "open"}}}}`,
	"tools/gate/handler.js": `
		const fs = require("node:fs"), { setTimeout: sleep } = require("node:timers/promises");
		module.exports = async ({ file = "open" }, { progress, signal }) => {
			const path = __dirname + "/../../" + file;
			signal.addEventListener("abort", () => fs.writeFileSync(file + ".aborted", ""));
			fs.writeFileSync(file + ".started", "");
			progress(25, "at the gate");
			while (!fs.existsSync(path)) await sleep(10, null, { signal });
			return "through the gate";
		};`,
}
