package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

const (
	defaultLimit = 8
	maxLimit     = 100
	maxQueries   = 100

	instructions = "This server has many tools behind three. Find one with tool_search, read its parameters with tool_describe " +
		"if its signature is not enough, and run it with tool_call. Never guess an id."
	idProperty = `"id":{"type":"string","description":"An id from tool_search."}`
)

var (
	queryProperties = fmt.Sprintf(`"query":{"type":"string","description":"What the tool should do, or its name, in English or Chinese."},`+
		`"limit":{"type":"integer","minimum":1,"maximum":%d,"description":"The most candidates to return; %d by default."}`, maxLimit, defaultLimit)

	searchTool = &mcp.Tool{
		Name: "tool_search", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		Description: "Find tools by what they do. Give query, or queries for several needs at once. " +
			"Each candidate has the id that tool_describe and tool_call take, and a signature in which ? marks an optional parameter.",
		InputSchema: json.RawMessage(fmt.Sprintf(`{"type":"object","properties":{%s,"queries":{"type":"array","maxItems":%d,`+
			`"description":"Several searches, answered in order.","items":{"type":"object","properties":{%[1]s},"required":["query"]}}}}`,
			queryProperties, maxQueries)),
	}
	describeTool = &mcp.Tool{
		Name: "tool_describe", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		Description: "Get a tool's whole description and the JSON Schema of its parameters.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{` + idProperty + `},"required":["id"]}`),
	}
	callTool = &mcp.Tool{
		Name:        "tool_call",
		Description: "Run a tool that tool_search found. A wrong id or argument is answered with near matches or the schema that it needs.",
		InputSchema: json.RawMessage(`{"type":"object","properties":{` + idProperty +
			`,"args":{"type":"object","additionalProperties":true,"description":"The tool's arguments."}},"required":["id"]}`),
	}
	threeTools = []*mcp.Tool{searchTool, describeTool, callTool}

	// Models often use another protocol's words.
	idKeys   = []string{"id", "name", "tool"}
	argsKeys = []string{"args", "arguments", "parameters", "params", "input"}
)

func (g *Gateway) dispatch(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	name, _ := ctx.Value(calledKey{}).(string)
	var input *document.Value
	if len(request.Params.Arguments) > 0 {
		var err error
		if input, err = document.ParseJSON(string(request.Params.Arguments)); err != nil {
			return fault{Code: registry.CodeInvalidArguments, Error: diag.From(err)}.result(), nil
		}
		input = fromText(input)
	}
	switch {
	case g.options.ExposeAll:
	case name == searchTool.Name:
		return g.search(ctx, input), nil
	case name == describeTool.Name:
		id := first(input, idKeys).Value.Str()
		if id == "" {
			return misused(describeTool, missingID), nil
		}
		return g.describe(ctx, id), nil
	case name == callTool.Name:
		id, args := first(input, idKeys), first(input, argsKeys)
		if id.Value.Str() == "" {
			return misused(callTool, missingID), nil
		}
		if stray := strayKeys(input, id.Key, args.Key); len(stray) > 0 {
			return misused(callTool, diag.T("It does not take %s. The tool's own arguments go inside args.",
				"它不接受 %s。工具自己的参数应放在 args 中。", diag.List(stray, ", ", "、"))), nil
		}
		name, input = id.Value.Str(), fromText(args.Value)
	}
	return g.call(ctx, request, name, input), nil
}

var missingID = diag.T("It needs id, a string from tool_search.", "需要 id，即 tool_search 返回的字符串。")

// first returns the first of these members that has a value.
func first(input *document.Value, keys []string) document.Member {
	for _, key := range keys {
		if member := input.Member(key); member.Value.Type() > document.Null {
			return member
		}
	}
	return document.Member{}
}

func strayKeys(input *document.Value, used ...string) (stray []string) {
	for _, member := range input.Fields() {
		if member.Value.Kind != document.Null && !slices.Contains(used, member.Key) {
			stray = append(stray, diag.Clip(member.Key, 100))
		}
	}
	return stray
}

// fromText reads an object or a list that was sent as JSON text. Blank text is nothing, and any other value stays.
func fromText(value *document.Value) *document.Value {
	if value.Type() != document.String {
		return value
	}
	if strings.TrimSpace(value.Text) == "" {
		return nil
	}
	if parsed, err := document.ParseJSON(value.Text); err == nil && parsed.Kind >= document.Array {
		return parsed
	}
	return value
}

func inputOf(tool *mcp.Tool) *document.Value {
	input, _ := document.ParseJSON(string(document.Marshal(tool.InputSchema))) // what was just written reads back
	return input
}

// misused answers a wrong call of one of the three tools.
func misused(tool *mcp.Tool, cause diag.Text) *mcp.CallToolResult {
	return fault{Code: registry.CodeInvalidArguments, Parameters: inputOf(tool),
		Error: diag.T("Invalid arguments for %s.", "%s 的参数无效。", tool.Name).Then(cause)}.result()
}
