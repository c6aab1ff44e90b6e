package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/app"
	"tct/internal/testenv"
)

// besideSDK times a server's echo tool through the sandbox, in turn with the same call from the SDK's own client.
func besideSDK(b *testing.B, target string, transport sdk.Transport) {
	const arguments = `{"message":"hi"}`
	d := start(b, app.Config{MCP: []string{target}})
	session, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(b.Context(), transport, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer session.Close()
	beside(b, func() { run(b, d.App, "mcp.echo", arguments) }, func() {
		result, err := session.CallTool(b.Context(), &sdk.CallToolParams{Name: "echo", Arguments: json.RawMessage(arguments)})
		if err != nil || result.IsError {
			b.Fatal(err, result)
		}
	})
}

func BenchmarkSourceMCPStdio(b *testing.B) {
	node, script := testenv.Node(b), filepath.Join(testenv.Package(b, "@modelcontextprotocol/server-everything"), "dist", "index.js")
	config := oneFile(b, "mcp.json", fmt.Sprintf(`{"mcpServers": {"mcp": {"command": %q, "args": [%q]}}}`, node, script))
	besideSDK(b, config, &sdk.CommandTransport{Command: exec.Command(node, script), TerminateDuration: 100 * time.Millisecond})
}

func BenchmarkSourceMCPHTTP(b *testing.B) {
	type input struct {
		Message string `json:"message"`
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "bench"}, nil)
	sdk.AddTool(server, &sdk.Tool{Name: "echo"}, func(_ context.Context, _ *sdk.CallToolRequest, in input) (*sdk.CallToolResult, input, error) {
		return nil, in, nil
	})
	site := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{Stateless: true}))
	b.Cleanup(site.Close)
	besideSDK(b, site.URL, &sdk.StreamableClientTransport{Endpoint: site.URL})
}
