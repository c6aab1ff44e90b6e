package bench

import (
	"fmt"
	"net/http"
	"testing"

	"tct/internal/app"
)

// mcpHeaders adds what streamable HTTP asks of a request.
type mcpHeaders struct{ http.RoundTripper }

func (h mcpHeaders) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	return h.RoundTripper.RoundTrip(r)
}

func BenchmarkGateway(b *testing.B) {
	for _, n := range []int{10, 10_000} {
		tools := []string{oneFile(b, "made.json", "["+repeated(n, ",", definition)+"]")}
		serve := func(expose app.Expose) *dashboard {
			d := start(b, app.Config{Tools: tools, Expose: expose})
			d.client = &http.Client{Transport: mcpHeaders{d.client.Transport}}
			return d
		}
		d := serve("search")
		for _, call := range [][4]string{
			{"search", "tool_search", `{"query": "list or search the files of a user"}`, `"signature"`},
			{"call", "tool_call", `{"id": "echo.echo", "args": {"message": "hi"}}`, `"text":"hi"`},
			{"wrong id", "tool_call", `{"id": "serch_invoice_file"}`, `"unknown_tool"`},
		} {
			d.timeRoute(b, fmt.Sprint(call[0], " ", n), "POST /mcp",
				fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": %q, "arguments": %s}}`, call[1], call[2]), call[3])
		}
		serve("all").timeRoute(b, fmt.Sprint("first page ", n), "POST /mcp", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`, `"inputSchema"`)
	}
}
