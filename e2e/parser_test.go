package e2e

import "testing"

const replyEditor = "#reply .cm-content"

func vcpBlock(tool, method, fields string) string {
	return "<<<[TOOL_REQUEST]>>>\ntool_name:「始」" + tool + "「末」,\ncommand:「始」" + method + "「末」,\n" + fields + "\n<<<[END_TOOL_REQUEST]>>>"
}

func TestParserSampleRuns(t *testing.T) {
	p := serve(t).visit("/parser")
	p.see(`[data-verdict="ready"]`)
	p.count(`.verdict:not([data-verdict="ready"])`, 0)
	p.click(".verdict a", "Send to sandbox")
	p.click("#run")
	p.see(newest + ` [data-status="success"]`)
}

func TestParserExplainsAsYouType(t *testing.T) {
	p := serve(t, orderTool).visit("/parser")
	p.click("#reply button", "Clear")
	p.see("#verdicts", "No tool calls found")
	p.fill(replyEditor, "好的 👩‍💻🎉 我来下单。\n"+vcpBlock("shop", "ordr", "item:「始」茶🍵「末」"))
	p.see(".verdict .notice", "ordr", "order")
	p.seeExactly(".cm-lintRange-error", "ordr")

	p.click(`.verdict [data-severity="error"]`)
	p.until(`() => String(getSelection()) === "ordr"`)
	p.press("order")
	p.see(`[data-verdict="ready"]`, "茶🍵")
	p.count(".cm-lintRange-error", 0)

	p.fill(replyEditor, vcpBlock("shop", "order", "item:「始」tea「末」,\ncount:「始」007x「末」"))
	p.see(".arguments .faulty", "count", "007x", "integer")
	p.reload()
	p.see(".arguments .faulty", "007x")
	p.see(".cm-lintRange-error", "007x")

	p.click(`[data-language="zh-CN"]`)
	p.see(".verdict .steps", "格式")
	p.until(`() => /\p{Script=Han}/u.test(textOf(shown(".verdict .notice p")[0]))`)
}

func TestParserComparesTheRuntimes(t *testing.T) {
	p := serve(t).visit("/parser")
	p.choose("#samples", "Kimi")
	p.see(".verdict", "Kimi", "ready", "directory-tree.generateTree")
	p.choose("#samples", "VCP runtimes disagree")
	p.see(".verdict", "AIO Hub would", "VCPToolBox would")
	p.see(".readings", "Default", "sha256", `sha: "ab12"`)
	p.choose("#dialect", "aio")
	p.seeExactly(".arguments .name", "message", "sha")
	p.reload()
	p.seeExactly(".arguments .name", "message", "sha")
}

func TestParserRunChecksAgain(t *testing.T) {
	p := serve(t).visit("/parser")
	p.see(`[data-verdict="ready"]`)
	// With no input event, so that nothing but the button asks the server.
	p.until(`(text) => document.querySelector("#reply textarea").value = text`, vcpBlock("echo", "shout", ""))
	p.click("#reply button", "Run")
	p.see(".verdict .notice", "shout")
	p.at("/parser")
}
