package gateway_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"tct/internal/app"
	"tct/internal/cli"
	"tct/internal/document"
	"tct/internal/gateway"
	"tct/internal/registry"
	"tct/internal/sandbox"
	"tct/internal/testenv"
)

func TestThreeTools(t *testing.T) {
	url, _ := serve(t, newApp(t, app.Config{}, tools))
	const failed, passed = `"isError":true`, `!"isError":true`
	for _, c := range []struct {
		name, tool, arguments string
		want                  []string
	}{
		{"a candidate is short", "tool_search", `{"query": "weather", "limit": "1"}`,
			[]string{`"candidates":[{"id":"weather.get_forecast","name":"get_forecast"`, `…","signature":"(city: string, unit?: c | f)"}]`}},
		{"a batch keeps its order", "tool_search", `{"queries": ["qqqq", {"query": "天气", "limit": 1}]}`,
			[]string{`{"results":[{"query":"qqqq","candidates":[]},{"query":"天气","candidates":[{"id":"weather.get_forecast"`}},
		{"a batch may be JSON text", "tool_search", `{"queries": "[\"weather\"]"}`, []string{`{"results":[{"query":"weather"`}},
		{"a search needs a query", "tool_search", `{}`, []string{failed, `"parameters":{`}},
		{"a limit has bounds", "tool_search", `{"query": "a", "limit": 101}`, []string{failed, "100"}},
		{"a search hides what is for people", "tool_search", `{"query": "erase the vault"}`, []string{passed, "!wipe_vault"}},
		{"so does a description", "tool_describe", `{"id": "wipe_vault"}`, []string{failed, "not_callable", "!Erase"}},
		{"so do near matches", "tool_call", `{"id": "vault.wipe_vaul"}`, []string{failed, "!wipe_vault"}},
		{"and it cannot run", "tool_call", `{"id": "vault.wipe_vault"}`, []string{failed, "not_callable"}},
		{"a schema stays exact", "tool_describe", `{"name": "exact"}`, []string{`"properties":{"z":{"maximum":9007199254740993},"a":{}}`}},
		{"a bad schema is explained", "tool_describe", `{"id": "broken"}`, []string{`"unavailable":"`}},
		{"a wrong id gets a schema", "tool_call", `{"id": "weather.get_forcast"}`,
			[]string{failed, `"code":"unknown_method"`, `"candidates":[{"id":"weather.get_forecast"`, `"required":["city"]`}},
		{"a wrong argument gets one too", "tool_call", `{"id": "get_forecast", "args": {"ctiy": "Oslo"}}`,
			[]string{failed, `"path":"/city"`, `"required":["city"]`}},
		{"arguments beside the id are refused", "tool_call", `{"id": "echo", "message": "hi"}`, []string{failed, "inside args"}},
		{"other words and JSON text", "tool_call", `{"name": "echo.echo", "arguments": "{\"message\": \"hi\"}"}`, []string{`"text":"hi"`, passed}},
		{"broken JSON text", "tool_call", `{"id": "echo.echo", "args": "{\"message\": "}`, []string{failed, "invalid_arguments"}},
		{"a task says how to poll", "tool_call", `{"id": "testAsyncTask", "args": {"duration": 0}}`, []string{`"type":"async_task"`, "getTaskStatus", passed}},
		{"a tool's failure", "tool_call", `{"id": "testSyncTask", "args": {"duration": 0, "shouldFail": true}}`, []string{failed, `"code":"tool_error"`}},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, send(t, url, callOf("1", c.tool, c.arguments)).String(), c.want...) })
	}
}

func TestOwnRunAndKeep(t *testing.T) {
	g := gateway.New(gateway.Options{
		Sandbox: newApp(t, app.Config{}, tools).Sandbox, Origin: "suite",
		Keep: func(m *registry.Method) bool { return m.Tool.ID == "odd" },
		Run: func(_ context.Context, r sandbox.Request) (*sandbox.Result, error) {
			result := &sandbox.Result{Success: r.Agent && r.Origin == "suite", Data: r.Arguments.JSON()}
			if r.Arguments.Get("picture") != nil {
				result.Media = []registry.Media{{Type: "image", MIMEType: "image/png", Pointer: "/picture"},
					{Type: "audio", MIMEType: "audio/wav", Base64: "d2F2"}, {Type: "link", URI: "file:///a"}}
			}
			return result, nil
		},
	})
	server := httptest.NewServer(g)
	defer server.Close()
	defer g.Close()
	const exact = `{"z":9007199254740993,"a":1.10}`
	result := send(t, server.URL, callOf("1", "tool_call", `{"id": "exact", "args": `+exact+`}`)).Get("result")
	if result.Get("structuredContent").String() != exact || result.At("content", "0", "text").Str() != exact {
		t.Errorf("got %s", result)
	}
	expect(t, send(t, server.URL, callOf("1", "exact", `{"picture": "data:image/png;base64,cG5n"}`)).String(),
		`"type":"image","mimeType":"image/png","data":"cG5n"`, `"data":"d2F2"`, `"type":"resource_link"`, "!base64,")
	expect(t, send(t, server.URL, callOf("1", "tool_search", `{"queries": ["weather", "exact"]}`)).String(), "odd.exact", "!get_forecast")
}

func TestPages(t *testing.T) {
	definitions := make([]string, 2500)
	for i := range definitions {
		definitions[i] = fmt.Sprintf(`{"name": "made_%d"}`, i)
	}
	url, _ := serve(t, newApp(t, app.Config{Expose: "all"}, map[string]string{"tools/many.json": "[" + strings.Join(definitions, ",") + "]"}))
	list := func(cursor string) *document.Value {
		return send(t, url, `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{"cursor":"`+cursor+`"}}`)
	}
	seen, pages := map[string]int{}, 0
	for cursor := ""; cursor != "" || pages == 0; pages++ {
		page := list(cursor).Get("result")
		for _, tool := range page.Get("tools").List() {
			seen[tool.Get("name").Str()]++
		}
		cursor = page.Get("nextCursor").Str()
	}
	for i := range definitions {
		if times := seen[fmt.Sprint("made_", i)]; times != 1 || pages != 3 {
			t.Fatalf("made_%d came %d times in %d pages", i, times, pages)
		}
	}
	expect(t, list("nonsense").String(), `"code":-32602`)
}

func TestPublicHostAndShutdown(t *testing.T) {
	url, stop := serve(t, newApp(t, app.Config{PublicURL: "https://tct.example"}, tools))
	opening := request(t, http.MethodPost, url, initialize)
	opening.Host = "tct.example"
	header, _ := open(t, opening)
	listening := request(t, http.MethodGet, url, "")
	listening.Header.Set("Mcp-Session-Id", header.Get("Mcp-Session-Id"))
	_, stream := open(t, listening)

	working := request(t, http.MethodPost, url, callOf("1", "testSyncTask", `{"duration": 0.5},"_meta":{"progressToken":1}`))
	_, call := open(t, working)
	go stop()
	// The stream ends as the drain begins, so the call still has time to succeed.
	must(io.ReadAll(stream))
	expect(t, string(must(io.ReadAll(call))), "notifications/progress", `"result":`, "!isError")
}

func TestStdioAnswersAllBeforeItEnds(t *testing.T) {
	testenv.Node(t)
	dir := testenv.WriteFiles(t, t.TempDir(), tools)
	testenv.WriteFiles(t, dir, map[string]string{"tct.yaml": "tools: [tools]\nlimits: {body: 1KiB}\n"})
	lines := []string{initialize, "not JSON", "", "[]", callOf("1", "echo", `{"message": "`+strings.Repeat("a", 100_000)+`"}`),
		callOf("2", "tool_call", `{"id": "weather", "args": {"city": "Oslo"}}`)}
	var stdout, stderr strings.Builder
	if code := cli.Run(t.Context(), []string{"mcp", "--config", filepath.Join(dir, "tct.yaml")}, strings.NewReader(strings.Join(lines, "\r\n")), &stdout, &stderr); code != 0 {
		t.Fatal(code, stderr.String())
	}
	var last *document.Value
	for line := range strings.Lines(stdout.String()) {
		last = must(document.ParseJSON(line))
	}
	expect(t, stdout.String(), `"code":-32700`, `"code":-32600`, "limits.body", `"city":"Oslo"`, "!a log line")
	worker, err := os.FindProcess(must(strconv.Atoi(last.Get("result", "structuredContent", "pid").Plain())))
	if err == nil && worker.Signal(syscall.Signal(0)) == nil {
		t.Error("the tool's process is still running")
	}
}

func TestOwnContentOfAnMCPServer(t *testing.T) {
	server := filepath.Join(testenv.Package(t, "@modelcontextprotocol/server-everything"), "dist", "index.js")
	config := testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"mcp.json": fmt.Sprintf(`{"mcpServers": {"everything": {"command": %q, "args": [%q]}}}`, testenv.Node(t), server)})
	url, _ := serve(t, newApp(t, app.Config{MCP: []string{filepath.Join(config, "mcp.json")}}, tools))
	content := send(t, url, callOf("1", "tool_call", `{"id": "everything.get-tiny-image"}`)).Get("result", "content")
	if len(content.List()) != 3 || !strings.HasPrefix(content.At("1", "data").Str(), "iVBOR") {
		t.Errorf("got %.300s", content)
	}
}

func TestTypeScriptClient(t *testing.T) {
	testenv.Package(t, "@modelcontextprotocol/client")
	for _, transport := range []string{"http", "stdio"} {
		for _, expose := range []string{"search", "all"} {
			for _, revision := range []string{"2025-11-25", "2026-07-28"} {
				t.Run(transport+" "+expose+" "+revision, func(t *testing.T) {
					t.Parallel()
					a := newApp(t, app.Config{Expose: app.Expose(expose)}, tools)
					target := must(os.Executable())
					if transport == "http" {
						target, _ = serve(t, a)
					}
					client := exec.CommandContext(t.Context(), testenv.Node(t), "testdata/client.mjs", target, token, expose, revision, a.Config.Tools[0])
					if output, err := client.CombinedOutput(); err != nil {
						t.Fatalf("%v\n%s", err, output)
					}
				})
			}
		}
	}
}
