package bench

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"tct/internal/app"
	"tct/internal/sandbox"
)

func vcpBlock(tool, fields string) string {
	return "我先查一下。 Let me look that up.\n<<<[TOOL_REQUEST]>>>\ntool_name:「始」" + tool + "「末」,\n" + fields + "\n<<<[END_TOOL_REQUEST]>>>\n"
}

func BenchmarkToolPages(b *testing.B) {
	catalogs := []struct {
		name  string
		tools func(*testing.B) []string
	}{
		{"10 tools", func(b *testing.B) []string { return toolFolders(b, 10) }},
		{"10000 tools", func(b *testing.B) []string { return toolFolders(b, 10_000) }},
		{"10000 methods", func(b *testing.B) []string {
			return []string{oneFile(b, "tool-7.json", "["+repeated(10_000, ",", definition)+"]")}
		}},
	}
	for _, catalog := range catalogs {
		b.Run(catalog.name, func(b *testing.B) {
			d := start(b, app.Config{Tools: catalog.tools(b)})
			method := d.Registry.Catalog().Tool("tool-7").Methods[0].Name
			d.timeRoute(b, "tools", "GET /tools", "", "data-tool")
			d.timeRoute(b, "tools panel", "GET /tools?tool=tool-7&sort=methods", "", "Open in sandbox")
			d.timeRoute(b, "first keystroke", "GET /tools?q=e", "", "data-tool")
			d.timeRoute(b, "search", "GET /tools?q=the+each&exclude=photo", "", "methods")
			d.timeRoute(b, "sandbox", "GET /sandbox?method="+method, "", "data-field")
			d.timeRoute(b, "picker keystroke", "GET /sandbox/picker?q=e", "", "data-pick")
			d.timeRoute(b, "form keystroke", "POST /sandbox/check", "method="+method+"&json={}&name.0=id&sent.0=on&text.0=7", "Will send")
			d.timeRoute(b, "parser", "GET /parser", "", "data-verdict")
			d.timeRoute(b, "parser keystroke misspelt", "POST /parser/check", vcpBlock("serch_invoice_12", "id:「始」7「末」"), "unknown_tool")
			d.timeRoute(b, "api tools", "GET /api/tools", "", method)
		})
	}
}

func BenchmarkWideSchema(b *testing.B) {
	properties := repeated(500, ",", func(i int) string {
		return fmt.Sprintf(`"p%d": {"type": "integer", "description": "Setting %d"}`, i, i)
	})
	d := start(b, app.Config{Tools: []string{oneFile(b, "wide.json", `{"name": "m", "parameters": {"type": "object", "properties": {`+properties+`}}}`)}})
	form := repeated(500, "&", func(i int) string { return fmt.Sprintf("name.%[1]d=p%[1]d&sent.%[1]d=on&text.%[1]d=%[1]d", i) })
	d.timeRoute(b, "sandbox", "GET /sandbox?method=wide.m", "", "p499")
	d.timeRoute(b, "form keystroke", "POST /sandbox/check", "method=wide.m&json={}&"+form, "Will send")
}

func BenchmarkTaskPages(b *testing.B) {
	for _, n := range []int{10, 100_000} {
		b.Run(fmt.Sprint(n, " tasks"), func(b *testing.B) {
			d := start(b, app.Config{})
			d.flood(b, n, "POST /api/call", echoTask, "taskId")
			queue, _ := d.Sandbox.Tasks(b.Context())
			for queue.Counts().Completed < n && !b.Failed() {
				time.Sleep(10 * time.Millisecond)
			}
			d.timeRoute(b, "tasks", "GET /tasks", "", "echo.echo")
			d.timeRoute(b, "status filter", "GET /tasks?status=failed", "", "No task matches")
			d.timeRoute(b, "search miss", "GET /tasks?q=nothing", "", "No task matches")
			d.timeRoute(b, "id search", "GET /tasks?q=abcde", "", "listing")
			d.timeRoute(b, "api tasks", "GET /api/tasks", "", "echo.echo")
			d.timeRoute(b, "history", "GET /history", "", "echo.echo")
			d.timeRoute(b, "history search miss", "GET /history?q=nothing", "", "No calls here")
		})
	}
}

func BenchmarkLargeResultPages(b *testing.B) {
	d := start(b, app.Config{})
	arguments := `{"message": "` + strings.Repeat("a line of a long result, ", 600_000) + `"}`
	var result *sandbox.Result
	for range 3 {
		result = run(b, d.App, "echo.echo", arguments)
	}
	d.timeRoute(b, "sandbox", "GET /sandbox?method=echo.echo", "", result.ID)
	d.timeRoute(b, "result card", "GET /history/"+result.ID, "", "Download all")
	d.timeRoute(b, "download", "GET /data?view=download&call="+url.QueryEscape(result.ID), "", "a line")
}
