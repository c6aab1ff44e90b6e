package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"

	"tct/internal/testenv"
)

const toolNames = ".card.tool h2"

var zooTools = files{
	"tools/ant.json": `[{"name": "dig", "description": "A zoo insect."}]`,
	"tools/bee.json": `[{"name": "fly", "description": "A zoo insect."}, {"name": "sting", "description": "A zoo hazard."}]`,
	"tct.yaml":       "tools: [tools/ant.json, tools/bee.json]\n",
}

func TestToolsAreFilteredThroughTheAddress(t *testing.T) {
	p := serve(t, zooTools).visit("/tools")
	p.fill("#q", "zoo")
	p.seeExactly(toolNames, "ant", "bee")
	p.choose("#sort", "methods")
	p.seeExactly(toolNames, "bee", "ant")
	p.fill("#exclude", "insect")
	p.seeExactly(toolNames, "bee")
	p.click(`[data-tool="bee"]`)
	p.seeExactly(".panel .method h3", "sting")
	p.at("/tools?exclude=insect&q=zoo&sort=methods&tool=bee")

	p.reload()
	p.seeExactly("#q, #exclude, #sort", "zoo", "insect", "methods")
	p.seeExactly(".panel .method h3", "sting")
	p.fill("#q", "nothing-like-this")
	p.see(".empty", "No tool matches")
	p.back()
	p.count(".panel", 0)
	p.seeExactly("#q", "zoo")

	p.click(".summary a", "Clear filters")
	p.seeExactly("#q, #exclude", "", "")
	p.choose("#source", "builtin")
	p.count(`[data-tool="ant"]`, 0)
	p.choose("#mode", "async")
	p.count(".card.tool", 1)
	p.click(`[data-tool="tool-calling"]`)
	p.see(".panel .method", "testAsyncTask", "async")
	p.click(".panel a", "Open in sandbox")
	p.at("/sandbox?method=tool-calling.testAsyncTask")
}

func TestToolsFollowTheirFiles(t *testing.T) {
	s := serve(t, orderTool)
	p := s.visit("/tools?tool=shop")
	p.see(".panel", "Order some groceries.", "item", "required", "default 2")
	s.write(files{"tools/shop/tool.json": `{"name": "order", "description": "Now with delivery."}`})
	p.see(".panel", "Now with delivery.")
	s.write(files{"tools/shop/tool.json": "{\n\"name\": \"order\",\n\"description\": oops\n}"})
	p.see(`[data-tool="shop"]`, "tool.json:3")
	p.see(`[data-tool="echo"]`)
	s.write(orderTool)
	p.see(".panel", "Order some groceries.")
}

func TestToolsAreLintedAndExported(t *testing.T) {
	p := serve(t, files{
		"tools/maths.json": `{"name": "sum.all", "description": "Adds.", "parameters": {"type": "object", "properties": {"terms": {"type": "array"}}}}`,
	}).visit("/tools?tool=maths")
	p.see(`[data-tool="maths"] [data-lint].bad`)
	p.click(".panel summary", "Lint findings")
	p.see(".panel .notice", "/properties/terms")
	p.click(".panel button", "Export")
	p.click("#as-anthropic")
	p.see("#sheet .code", "input_schema", "sum_all")
}

func TestRefreshReadsWhatNoWatcherSees(t *testing.T) {
	config := npmServer(t, "everything", "stdio")
	config["mcp.json"] = `{"mcpServers": {"late": {"command": "node", "args": ["bin/late.cjs", "stdio"], "cwd": "."}}}`
	config["bin/late.cjs"] = `process.exit(3)`
	s := serve(t, config)
	p := s.visit("/tools")
	p.see(`[data-tool="late"]`, "unavailable")
	s.write(files{"bin/late.cjs": fmt.Sprintf("import(%q)", testenv.Package(t, "@modelcontextprotocol/server-everything")+"/dist/index.js")})
	p.click(`[aria-label="Load the tools again"]`)
	p.see("#toast", "Reloading")
	p.see(`[data-tool="late"]`, "Everything")
}

func TestBuiltInToolsAreDescribedInChinese(t *testing.T) {
	p := serve(t).visit("/tools", speaking("zh-CN"))
	for _, id := range await(p, "the tools", func(ids []string) bool { return len(ids) > 0 }, `() => shown("[data-tool]").map((e) => e.dataset.tool)`) {
		p.click(fmt.Sprintf("[data-tool=%q]", id))
		p.see(".panel header", id)
		p.texts(".panel :is(h2, .prose, dd)", "in Chinese", func(texts []string) bool {
			return !slices.ContainsFunc(texts, func(text string) bool {
				return !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
			})
		})
	}
	p.open("/sandbox?method=echo.echo")
	p.see("#draft", "原样返回消息", "要返回的文本")
}
