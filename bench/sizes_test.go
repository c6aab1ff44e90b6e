package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"tct/internal/app"
	"tct/internal/document"
)

// oneTool writes a tool's folder and returns its path.
func oneTool(b *testing.B, id, definition string) string {
	return filepath.Dir(oneFile(b, id+"/tool.json", definition))
}

// BenchmarkLargeResult takes a result just under the 16 MiB limit through every door.
func BenchmarkLargeResult(b *testing.B) {
	const size = 16<<20 - 1024
	row := `{"id":12345,"name":"a line of a long result","tags":["北京","b"],"open":true},`
	for _, shape := range [][2]string{
		{"text", document.NewString(strings.Repeat("a line of a long result\n", size/25)).String()},
		{"rows", "[" + strings.Repeat(row, size/len(row)) + "{}]"},
	} {
		b.Run(shape[0], func(b *testing.B) {
			tool := oneTool(b, "large", fmt.Sprintf(`{"name": "read", "command": ["cat", %q]}`, oneFile(b, "result", shape[1])))
			d := start(b, app.Config{Tools: []string{tool}, Expose: "search"})
			id := run(b, d.App, "large.read", "{}").ID
			receipt, _ := document.ParseJSON(d.do(b, "POST /api/call", `{"name": "large.read", "async": true}`, "taskId"))
			task := receipt.Get("taskId").Str()
			d.awaitTasks(b, 1)
			d.timeRoute(b, "result card", "GET /history/"+id, "", "Download all")
			d.timeRoute(b, "other view", "GET /data?view=raw&call="+id, "", "Download all")
			d.timeRoute(b, "history", "GET /history?call="+id, "", "call-"+id)
			d.timeRoute(b, "task dialog", "GET /tasks?task="+task, "", "outcome-"+task)
			d.timeRoute(b, "task outcome", "GET /tasks/"+task+"?part=outcome", "", "Download all")
			d.timeRoute(b, "download", "GET /data?view=download&call="+id, "", "a line")
			d.timeRoute(b, "api call", "POST /api/call", `{"name": "large.read"}`, `"success":true`)
			d.timeGateway(b, "gateway", "tool_call", `{"id": "large.read"}`, "a line")
			timeCommand(b, "cli", "a line", "call", "--tools", tool, "large.read")
		})
	}
}

// BenchmarkLargeArguments times the pages that list calls whose arguments and results are 15 MB each.
func BenchmarkLargeArguments(b *testing.B) {
	d := start(b, app.Config{})
	var id string
	for range 3 {
		id = run(b, d.App, "echo.echo", `{"message": "`+strings.Repeat("a line of a long result, ", 600_000)+`"}`).ID
	}
	d.timeRoute(b, "sandbox", "GET /sandbox?method=echo.echo", "", id)
	d.timeRoute(b, "history", "GET /history", "", id)
	d.timeRoute(b, "result card", "GET /history/"+id, "", "Download all")
}

// BenchmarkMarkdown fills a result's preview with the shapes that Markdown parsers find hardest.
func BenchmarkMarkdown(b *testing.B) {
	const size = 64 << 10
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	d := start(b, app.Config{})
	for _, shape := range [][2]string{
		{"prose", fill("## Title\n\nSome **bold** words and a [link](https://example.com).\n\n- one\n- two\n\n")},
		{"table", "|a|b|c|\n|-|-|-|\n" + fill("|one|two|three|\n")},
		{"brackets", fill("[")}, {"links", fill("[a](")}, {"links on lines", fill("[a]\n")},
		{"stars", fill("*a_ ")}, {"stars on lines", fill("*a_\n")}, {"quotes", fill(">")}, {"lists", fill("- ")},
		{"comments", fill("a <!--\n")},
		{"sparse table", strings.Repeat("|a", 1000) + "|\n" + strings.Repeat("|-", 1000) + "|\n" + strings.Repeat("a\n", 1000)},
	} {
		id := run(b, d.App, "echo.echo", `{"message": `+document.NewString(shape[1]).String()+`}`).ID
		d.timeRoute(b, shape[0], "GET /data?view=markdown&call="+id, "", "Markdown")
	}
}

func BenchmarkLongTranscript(b *testing.B) {
	turn := strings.Repeat("Some words of a long conversation, with `code` and <tags>.\n", 80) + vcpBlock("echo", "message:「始」hi「末」")
	transcript := strings.Repeat(turn, 5_000_000/len(turn))
	d := start(b, app.Config{})
	d.timeRoute(b, "api", "POST /api/parse", `{"text": `+document.NewString(transcript).String()+`}`, `"ready"`)
	d.timeRoute(b, "page", "POST /parser/check", transcript, "data-verdict")
	timeCommand(b, "cli", "ready", "parse", oneFile(b, "transcript.txt", transcript))
}

func BenchmarkWideSchema(b *testing.B) {
	properties := repeated(500, ",", func(i int) string {
		return fmt.Sprintf(`"p%d": {"type": "integer", "description": "Setting %d"}`, i, i)
	})
	tool := oneTool(b, "wide", `{"name": "m", "command": ["cat"], "parameters": {"type": "object", "properties": {`+properties+`}}}`)
	d := start(b, app.Config{Tools: []string{tool}, Expose: "search"})
	form := repeated(500, "&", func(i int) string { return fmt.Sprintf("name.%[1]d=p%[1]d&sent.%[1]d=on&text.%[1]d=%[1]d", i) })
	arguments := "{" + repeated(500, ",", func(i int) string { return fmt.Sprintf(`"p%[1]d": "%[1]d"`, i) }) + "}"
	d.timeRoute(b, "tools panel", "GET /tools?tool=wide", "", "Open in sandbox")
	d.timeRoute(b, "sandbox", "GET /sandbox?method=wide.m", "", "p499")
	d.timeRoute(b, "form keystroke", "POST /sandbox/check", "method=wide.m&json={}&"+form, "Will send")
	d.timeRoute(b, "api call", "POST /api/call", `{"name": "wide.m", "arguments": `+arguments+`}`, `"success":true`)
	d.timeGateway(b, "gateway", "tool_call", `{"id": "wide.m", "args": `+arguments+`}`, "p499")
	timeCommand(b, "cli", "p499", "call", "--tools", tool, "wide.m", "--args", arguments)
}
