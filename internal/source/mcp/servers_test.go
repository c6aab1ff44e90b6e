package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/process"
	"tct/internal/registry"
	st "tct/internal/source/sourcetest"
	"tct/internal/testenv"
)

func script(t *testing.T, name string) string {
	return filepath.Join(testenv.Package(t, "@modelcontextprotocol/"+name), "dist", "index.js")
}

// listenEverything runs server-everything on a free port, and returns its URL.
func listenEverything(t *testing.T, transport string) string {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = free.Close()
	env := process.BaseEnv()
	env.Set("PORT", fmt.Sprint(free.Addr().(*net.TCPAddr).Port))
	server, err := process.Start(process.Command(".", []string{testenv.Node(t), script(t, "server-everything"), transport}, env), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Kill)
	st.Eventually(t, "the server listens", func() bool {
		connection, err := net.Dial("tcp", free.Addr().String())
		return err == nil && connection.Close() == nil
	})
	return "http://" + free.Addr().String()
}

func TestServerEverything(t *testing.T) {
	for transport, path := range map[string]string{"stdio": "", "streamableHttp": "/mcp", "sse": "/sse"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			target := config(t, `"command": %q, "args": [%q]`, testenv.Node(t), script(t, "server-everything"))
			if path != "" {
				target = listenEverything(t, transport) + path
			}
			p := st.Load(t, open(t, target, Options{}))
			st.WantData(t, p.Call("echo", `{"message":"北京"}`), `"Echo: 北京"`)
			st.WantFailure(t, p.Call("get-sum", `{"a":"x"}`), registry.CodeToolError, "number")
			for name, kind := range map[string]string{"get-tiny-image": "image", "get-resource-links": "link"} {
				if out := p.Call(name, `{}`); len(out.Media) == 0 || out.Media[0].Type != kind {
					t.Errorf("%s: %+v", name, out)
				}
			}
			out := p.Call("get-structured-content", `{"location":"Chicago"}`)
			if method(p, "get-structured-content").Output == nil || !strings.HasPrefix(string(out.Data), `{"temperature":`) {
				t.Errorf("structured data = %s, failure = %+v", out.Data, out.Failure)
			}
			out = p.Call("trigger-long-running-operation", `{"duration":0.02,"steps":2}`)
			if got := fmt.Sprint(p.Progress.Lines()); got != "[50  100 ]" || len(out.Messages) != 4 {
				t.Errorf("progress = %s, messages = %+v", got, out.Messages)
			}
		})
	}
}

func TestServerFilesystem(t *testing.T) {
	t.Parallel()
	path := config(t, `"command": %q, "args": [%q, "${workspaceFolder}"]`, testenv.Node(t), script(t, "server-filesystem"))
	p := st.Load(t, open(t, path, Options{}))
	note := filepath.Join(filepath.Dir(path), "note.txt")
	p.Call("write_file", fmt.Sprintf(`{"path":%q,"content":"你好"}`, note))
	st.WantData(t, p.Call("read_text_file", fmt.Sprintf(`{"path":%q}`, note)), `{"content":"你好"}`)
	st.WantFailure(t, p.Call("list_directory", fmt.Sprintf(`{"path":%q}`, t.TempDir())), registry.CodeToolError, "denied")
	if !method(p, "read_text_file").ReadOnly || !method(p, "write_file").Destructive || method(p, "create_directory").Destructive {
		t.Error("the badges are not those that the server declares")
	}
}

func TestGoServer(t *testing.T) {
	for protocol, stateless := range map[string]bool{"2026-07-28": true, "2025-11-25": false} {
		server := sdk.NewServer(&sdk.Implementation{Name: "go"}, nil)
		add := func(name string) {
			input := json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)
			server.AddTool(&sdk.Tool{Name: name, InputSchema: input}, func(_ context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
				return &sdk.CallToolResult{StructuredContent: r.Params.Arguments}, nil
			})
		}
		add("echo")
		site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: stateless}))
		t.Cleanup(site.Close)
		p := st.Load(t, open(t, site.URL, Options{}))
		wantLogged(t, p, protocol)
		const arguments = `{"region":"eu","id":9007199254740993}`
		st.WantData(t, p.Call("echo", arguments), arguments)
		add("later")
		awaitChange(t, &p.Host)
		p.Reload()
		st.WantData(t, p.Call("later", arguments), arguments)
	}
}
