package bench

import (
	"fmt"
	"testing"

	"tct/internal/app"
)

// timeGateway times one call of a tool of /mcp.
func (d *dashboard) timeGateway(b *testing.B, name, tool, arguments, want string) {
	d.timeRoute(b, name, "POST /mcp",
		fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, tool, arguments), want)
}

func BenchmarkGateway(b *testing.B) {
	for _, n := range []int{10, 10_000} {
		tools := []string{oneFile(b, "made.json", "["+repeated(n, ",", definition)+"]")}
		d := start(b, app.Config{Tools: tools, Expose: "search"})
		for _, call := range [][4]string{
			{"search", "tool_search", `{"query": "list or search the files of a user"}`, `"signature"`},
			{"call", "tool_call", `{"id": "echo.echo", "args": {"message": "hi"}}`, `"text":"hi"`},
			{"wrong id", "tool_call", `{"id": "serch_invoice_file"}`, `"unknown_tool"`},
		} {
			d.timeGateway(b, fmt.Sprint(call[0], " ", n), call[1], call[2], call[3])
		}
		start(b, app.Config{Tools: tools, Expose: "all"}).timeRoute(b, fmt.Sprint("first page ", n), "POST /mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`, `"inputSchema"`)
	}
}
