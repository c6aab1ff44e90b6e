package bench

import (
	"fmt"
	"testing"

	"tct/internal/app"
)

func vcpBlock(tool, fields string) string {
	return "我先查一下。 Let me look that up.\n<<<[TOOL_REQUEST]>>>\ntool_name:「始」" + tool + "「末」,\n" + fields + "\n<<<[END_TOOL_REQUEST]>>>\n"
}

func BenchmarkCatalog(b *testing.B) {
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
			tools := catalog.tools(b)
			d := start(b, app.Config{Tools: tools})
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
			d.timeRoute(b, "export", "GET /api/export", "", "parameters")
			d.timeRoute(b, "export sheet", "GET /tools/export", "", "parameters")
			for name, route := range map[string]string{"api tools": "GET /api/tools", "export": "GET /api/export"} {
				b.Run(name+" after a reload", func(b *testing.B) {
					for b.Loop() {
						d.Registry.Renew(b.Context(), "echo")
						d.do(b, route, "", "echo")
					}
				})
			}
			b.Run("start to tools panel", func(b *testing.B) {
				for b.Loop() {
					start(b, app.Config{Tools: tools}).do(b, "GET /tools?tool=tool-7", "", "Open in sandbox")
				}
			})
			timeCommand(b, "cli list", "tool-7", "list", "--tools", tools[0])
			timeCommand(b, "cli search", "tool-7", "search", "--tools", tools[0], method)
			timeCommand(b, "cli lint", "", "lint", "--tools", tools[0])
		})
	}
}

func BenchmarkTaskPages(b *testing.B) {
	for _, n := range []int{10, 100_000} {
		b.Run(fmt.Sprint(n, " tasks"), func(b *testing.B) {
			d := start(b, app.Config{})
			d.flood(b, n, "POST /api/call", echoTask, "taskId")
			d.awaitTasks(b, n)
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
