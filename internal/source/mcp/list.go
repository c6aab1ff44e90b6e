package mcp

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

// headerKeyword marks an argument that protocol 2026-07-28 repeats in an HTTP header.
const headerKeyword = "x-mcp-header"

// A listing is what a server said of itself and its tools.
type listing struct {
	server   *sdk.InitializeResult
	methods  []registry.Method
	seen     map[string]bool
	warnings []error
}

type page struct {
	Tools []jsontext.Value `json:"tools"`
	Next  string           `json:"nextCursor,omitempty"`
}

// tool returns a copy for the registry, which fills in its methods.
func (l *listing) tool() *registry.Tool {
	tool := &registry.Tool{Description: l.server.Instructions}
	if info := l.server.ServerInfo; info != nil {
		tool.Title, tool.Version = info.Title, info.Version
	}
	for _, method := range l.methods {
		tool.Methods = append(tool.Methods, &method)
	}
	return tool
}

func (c *session) list(ctx context.Context) (*listing, error) {
	limit := c.source.options.ConnectTimeout
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	l := &listing{server: c.client.InitializeResult(), seen: map[string]bool{}}
	cursors := map[string]bool{}
	for cursor := ""; ; {
		next, err := c.listPage(ctx, l, cursor)
		switch {
		case errors.Is(err, context.DeadlineExceeded):
			return nil, diag.T("The MCP server did not list its tools within %s.", "MCP 服务器未在 %s 内列出其工具。", limit)
		case errors.Is(err, errStale):
			return nil, err
		case err != nil:
			return nil, explain(err)
		case cursors[next]:
			l.warn(diag.T("The server repeats the cursor %q, so the list may be incomplete.", "服务器重复返回游标 %q，列表可能不完整。", diag.Clip(next, 100)))
		case next != "":
			cursor, cursors[next] = next, true
			continue
		}
		c.listed.Store(true)
		return l, nil
	}
}

// listPage adds one page to l, and returns the cursor of the next.
func (c *session) listPage(ctx context.Context, l *listing, cursor string) (string, error) {
	var p page
	var malformed error
	x := &exchange{standIn: func(result jsontext.Value) jsontext.Value {
		malformed = json.Unmarshal(result, &p, document.Lenient)
		// The SDK needs to know only the tools whose arguments it copies into headers.
		return document.Marshal(page{Tools: slices.DeleteFunc(slices.Clone(p.Tools), func(tool jsontext.Value) bool {
			return !bytes.Contains(tool, []byte(headerKeyword))
		})}, document.Lenient)
	}}
	err := c.ask(ctx, x, func(ctx context.Context) error {
		_, err := c.client.ListTools(ctx, &sdk.ListToolsParams{Cursor: cursor})
		return err
	})
	switch {
	case err != nil:
		return "", err
	case present(x.answer.Error) && l.server.Capabilities != nil && l.server.Capabilities.Tools == nil:
		l.warn(diag.T("The server offers no tools.", "该服务器不提供任何工具。"))
		return "", nil
	case present(x.answer.Error):
		return "", protocolError(x.answer.Error)
	case malformed != nil:
		return "", diag.T("The MCP server's list of tools is malformed: %s.", "MCP 服务器的工具列表格式有误：%s。", malformed)
	}
	for _, tool := range p.Tools {
		l.add(tool)
	}
	return p.Next, nil
}

func (l *listing) warn(text diag.Text) { l.warnings = append(l.warnings, text) }

func (l *listing) add(raw jsontext.Value) {
	definition, err := document.ParseJSON(string(raw))
	name := definition.Get("name").Str()
	switch {
	case err != nil || name == "":
		l.warn(diag.T("A tool with no name or invalid JSON is left out: %s", "已略过没有名称或 JSON 无效的工具：%s", diag.Clip(string(raw), 200)))
	case l.seen[name]:
		l.warn(diag.T("The tool %q is listed twice; the first is used.", "工具 %q 重复出现；使用第一个。", name))
	default:
		l.seen[name] = true
		l.methods = append(l.methods, readMethod(name, definition))
	}
}

func readMethod(name string, definition *document.Value) registry.Method {
	hints := definition.Get("annotations")
	readOnly, destructive := hints.Get("readOnlyHint"), hints.Get("destructiveHint")
	method := registry.Method{
		Method:      name,
		Description: cmp.Or(definition.Get("description").Str(), definition.Get("title").Str(), hints.Get("title").Str()),
		Input:       schema.New(nil),
		ReadOnly:    readOnly.Is(true),
		Destructive: destructive.Is(true) && !readOnly.Is(true) || readOnly.Is(false) && !destructive.Is(false),
	}
	switch input := definition.Get("inputSchema"); input.Type() {
	case document.Unset, document.Null:
	case document.Object, document.Bool:
		method.Input = schema.New(input)
	default:
		method.Unavailable = diag.T("The tool's inputSchema is not a JSON Schema object.", "该工具的 inputSchema 不是 JSON Schema 对象。")
	}
	if output := definition.Get("outputSchema"); output.Type() == document.Object {
		method.Output = schema.New(output)
	}
	if definition.Get("execution", "taskSupport").Str() == "required" {
		method.Unavailable = diag.T("The tool runs only as an MCP task, which the tester does not support.", "该工具只能作为 MCP 任务运行，测试器不支持此方式。")
	}
	return method
}
