package gateway_test

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"tct/internal/app"
	"tct/internal/cli"
	"tct/internal/document"
	"tct/internal/testenv"
)

const (
	token      = "token-of-the-gateway-tests"
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"an agent","version":"1"}}}`
)

// TestMain makes the test binary stand in for tct, when a client starts it as `mcp`.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "mcp" {
		os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

var tools = map[string]string{
	"tools/weather/tool.json": `{"name": "get_forecast", "description": "Get the weather forecast of a city. ` + strings.Repeat("More words. ", 50) + `",
		"parameters": {"type": "object", "required": ["city"], "properties": {"unit": {"enum": ["c", "f"]}, "city": {"type": "string"}}}}`,
	"tools/weather/handler.js": `module.exports = async ({city}) => { console.log("a log line"); return {city, sky: "clear", pid: process.pid}; };`,
	"tools/vault/tool.json":    `{"name": "wipe_vault", "description": "Erase the vault.", "agentCallable": false}`,
	"tools/vault/handler.js":   `module.exports = async () => "wiped";`,
	"tools/slow/tool.json":     `{"name": "hold", "description": "Report progress until cancelled."}`,
	"tools/slow/handler.js": `module.exports = (_, context) => new Promise((resolve) => {
		context.progress(40, "holding");
		context.signal.addEventListener("abort", () => { require("fs").writeFileSync(__dirname + "/.aborted", ""); resolve(); });
	});`,
	"tools/odd.json": `[{"name": "booleans", "parameters": {"type": ["object", "null"], "properties": {"any": true, "none": false}}},
		{"name": "broken", "parameters": {"type": "object", "properties": {"a": {"type": "strnig"}}, "required": "a"}},
		{"name": "exact", "parameters": {"type": "object", "properties": {"z": {"maximum": 9007199254740993}, "a": {}}}}]`,
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newApp(t *testing.T, config app.Config, files map[string]string) *app.App {
	t.Helper()
	dir := testenv.WriteFiles(t, t.TempDir(), files)
	config.Tools, config.Data, config.Listen = []string{filepath.Join(dir, "tools")}, t.TempDir(), "127.0.0.1:0"
	a := must(app.New(must(app.LoadConfig("", config))))
	t.Cleanup(func() { _ = a.Close() })
	return a
}

// serve runs the dashboard, and returns the gateway's URL.
func serve(t *testing.T, a *app.App) (url string, stop func()) {
	t.Helper()
	dashboard := must(a.Listen(t.Context(), token, slog.New(slog.DiscardHandler)))
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = dashboard.Serve(ctx) })
	stop = func() {
		cancel()
		serving.Wait()
	}
	t.Cleanup(stop)
	return "http://" + dashboard.Addr().String() + "/mcp", stop
}

func request(t *testing.T, method, url, body string) *http.Request {
	r := must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	r.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	return r
}

// open makes a request that must succeed. Its body is closed when the test ends.
func open(t *testing.T, r *http.Request) (http.Header, io.Reader) {
	t.Helper()
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", response.Status, must(io.ReadAll(response.Body)))
	}
	return response.Header, response.Body
}

// send posts one message with no session, and returns the answer.
func send(t *testing.T, url, message string) *document.Value {
	t.Helper()
	_, body := open(t, request(t, http.MethodPost, url, message))
	return must(document.ParseJSON(string(must(io.ReadAll(body)))))
}

func callOf(id, tool, arguments string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"` + tool + `","arguments":` + strings.ReplaceAll(arguments, "\n", " ") + `}}`
}

func expect(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if unwanted, negated := strings.CutPrefix(part, "!"); strings.Contains(got, unwanted) == negated {
			t.Errorf("want %s in %.2000s", part, got)
		}
	}
}
