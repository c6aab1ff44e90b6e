package e2e

import (
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type bearer struct{}

func (bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Close = true
	r.Header.Set("Authorization", "Bearer "+token)
	return http.DefaultTransport.RoundTrip(r)
}

func TestAnAgentsCallsAppearInTheHistory(t *testing.T) {
	s := serve(t)
	p := s.visit("/history")
	p.see("#listing", "No calls here")

	agent, err := mcp.NewClient(&mcp.Implementation{Name: "my-agent", Version: "1"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: "http://" + s.addr + "/mcp", HTTPClient: &http.Client{Transport: bearer{}}}, nil)
	must(t, err)
	defer func() { _ = agent.Close() }()
	for _, id := range []string{"echo.echo", "invented"} {
		_, err = agent.CallTool(t.Context(), &mcp.CallToolParams{Name: "tool_call", Arguments: map[string]any{"id": id, "args": map[string]any{"message": "hi"}}})
		must(t, err)
		p.see("#listing tbody tr:first-child", id, "mcp: my-agent")
	}
	p.count("#listing tbody tr", 2)
}
