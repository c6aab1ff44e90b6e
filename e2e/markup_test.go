package e2e

import (
	"net/url"
	"strconv"
	"testing"
)

// planted leaves any attribute or raw-text element that it is pasted into.
const planted = `"'></textarea></pre></title><b class="planted">bold</b>`

// seeAsText waits for the markup to show in each place, and checks that none of it became an element.
func (p *page) seeAsText(selectors ...string) {
	p.t.Helper()
	for _, selector := range selectors {
		p.see(selector, planted)
	}
	p.until(`() => !document.querySelector(".planted, a[href^='javascript:']")`)
}

func TestMarkupFromAnMCPServerStaysText(t *testing.T) {
	s := serve(t, files{
		"tct.yaml": "mcp: [mcp.json]\n",
		"mcp.json": `{"mcpServers": {"odd": {"command": "node", "args": ["odd.js"], "cwd": "."}}}`,
		"odd.js": `const text = ` + strconv.Quote(planted) + `;
			const results = {
				initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: text, version: text }, instructions: text },
				"tools/list": { tools: [{ name: text, description: text, inputSchema: { type: "object", properties: { [text]: { enum: [text], description: text } } } }] },
				"tools/call": { isError: true, content: [{ type: "text", text }, { type: "resource_link", name: text, uri: "javascript:" + text },
					{ type: "resource_link", name: "web", uri: "http://127.0.0.1/" + text }] },
			};
			console.error(text);
			require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
				const { id, method } = JSON.parse(line);
				const answer = results[method] ? { result: results[method] } : { error: { code: -32601, message: "unknown" } };
				if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
			});`,
	})
	s.post("/api/call", `{"name": "odd", "async": true}`)
	p := s.visit("/tools?tool=odd")
	p.seeAsText(".panel .method")
	p.open("/sources?tool=odd")
	p.seeAsText(".panel .log")
	p.open("/sandbox?method=" + url.QueryEscape("odd."+planted))
	p.click("#run")
	p.click(".result summary", "Raw messages")
	p.seeAsText("#draft", ".resource strong", ".resource code", ".resource a")
	for _, path := range []string{"/history", "/tasks"} {
		p.open(path)
		p.seeAsText("tbody")
		p.click("tbody a")
		p.seeAsText(".resource strong")
	}
	p.open("/parser")
	p.fill(replyEditor, `<tool_call>{"name": `+strconv.Quote("odd."+planted)+`, "arguments": {}}</tool_call>`)
	p.seeAsText("[data-verdict]")
}

func TestMarkupInASuiteStaysText(t *testing.T) {
	text := strconv.Quote(planted)
	p := serve(t, weatherSuite(`  - {name: `+text+`, user: `+text+`, mocks: {weather: {return: `+text+`}}, expect: {answer: other},`+
		` model: [{calls: [{name: weather, arguments: {city: `+text+`}}, {name: `+text+`}]}, {say: `+text+`}]}`)).visitWeatherSuite()
	p.runSuite(1, "1 failed")
	p.click(".cases .cover")
	p.see(".failure", "planted")
	p.seeAsText(".cases .cover", ".panel h2", ".timeline")
}
