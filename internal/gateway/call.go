package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/sandbox"
	"tct/internal/schema"
)

const statusMethod = "tool-calling.getTaskStatus"

// A fault is a failure, with what a model needs to mend its call.
type fault struct {
	Error        diag.Text        `json:"error"`
	Code         string           `json:"code"`
	Retryable    bool             `json:"retryable,omitzero"`
	RetryAfterMs float64          `json:"retryAfterMs,omitzero"`
	Problems     []schema.Problem `json:"problems,omitempty"`
	Warnings     []schema.Problem `json:"warnings,omitempty"`
	Parameters   *document.Value  `json:"parameters,omitzero"`
	Candidates   []candidate      `json:"candidates,omitempty"`
	Data         jsontext.Value   `json:"data,omitzero"`
}

func (f fault) result() *mcp.CallToolResult {
	result := answer(f)
	result.IsError = true
	return result
}

// answer gives an object both as structured content and as text.
func answer(object any) *mcp.CallToolResult {
	raw := document.Marshal(object)
	return &mcp.CallToolResult{StructuredContent: json.RawMessage(raw), Content: []mcp.Content{&mcp.TextContent{Text: string(raw)}}}
}

func (g *Gateway) call(ctx context.Context, request *mcp.CallToolRequest, name string, arguments *document.Value) *mcp.CallToolResult {
	origin := g.options.Origin
	if client := request.ClientInfo(); client != nil && client.Name != "" {
		origin += ": " + diag.Clip(strings.Join(strings.Fields(client.Name), " "), 40)
	}
	result, err := g.options.Run(ctx, sandbox.Request{Name: name, Arguments: arguments, Agent: true, Origin: origin, Progress: progress(ctx, request)})
	if err != nil {
		return fault{Code: registry.CodeUnavailable, Error: g.options.Sandbox.Secrets.MaskText(diag.From(err))}.result()
	}
	catalog := g.options.Sandbox.Registry.Catalog()
	method, failure := catalog.Terse().Resolve(name)
	switch {
	case result.Success && result.TaskID != "" && string(result.Data) == string(receipt(result.TaskID).JSON()):
		return answer(receipt(result.TaskID).With("next", g.howToPoll(catalog, result.TaskID)))
	case result.Success:
		return succeeded(method, result)
	case failure != nil && (result.Code == registry.CodeUnknownTool || result.Code == registry.CodeUnknownMethod):
		failure.Code = string(result.Code)
		return g.unresolved(catalog, name, failure).result()
	default:
		return failed(method, result)
	}
}

// progress returns nil unless the client asked for it.
func progress(ctx context.Context, request *mcp.CallToolRequest) func(float64, string) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	var mu sync.Mutex
	last := -1.0
	return func(percent float64, message string) {
		mu.Lock()
		defer mu.Unlock()
		last = max(percent, last+1e-6) // MCP wants each value above the one before
		// A client that left needs no news.
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: last, Total: 100, Message: message})
	}
}

func receipt(taskID string) *document.Value {
	return document.NewObject(document.Pair("type", document.NewString("async_task")), document.Pair("taskId", document.NewString(taskID)))
}

// howToPoll returns nil where the model is not shown the method that polls.
func (g *Gateway) howToPoll(catalog *registry.Catalog, taskID string) *document.Value {
	method, _ := catalog.Terse().Resolve(statusMethod)
	if method == nil || !g.shows(method) {
		return nil
	}
	call := fmt.Sprintf(`tool_call with {"id": %q, "args": {"taskId": %q}}`, method.Name, taskID)
	if g.options.ExposeAll {
		call = fmt.Sprintf(`%s with {"taskId": %q}`, catalog.PortableName(method), taskID)
	}
	return document.NewString("The task runs in the background. Call " + call + " until its status is neither pending nor running.")
}

// failed takes a nil method for one that the registry does not have.
func failed(method *registry.Method, result *sandbox.Result) *mcp.CallToolResult {
	f := fault{
		Error: result.Error, Code: string(result.Code), Retryable: result.Retryable, RetryAfterMs: result.RetryAfterMs,
		Problems: result.Problems, Warnings: result.Warnings,
	}
	if method != nil && f.Code == registry.CodeInvalidArguments {
		f.Parameters = method.Input.Document()
	}
	data, media := splitMedia(result)
	if result.HasData() {
		f.Data = data
	}
	reply := f.result()
	reply.Content = append(reply.Content, media...)
	return reply
}
