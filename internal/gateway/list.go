package gateway

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/provider"
	"tct/internal/registry"
)

const (
	// Some clients read only the first page.
	pageSize  = 1000
	anyObject = `{"type":"object"}`
)

// list returns one page. A cursor is the last name of the page before, so it outlives a change of the registry.
func (g *Gateway) list(ctx context.Context, cursor string) (mcp.Result, error) {
	page := &mcp.ListToolsResult{Tools: threeTools, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	if !g.options.ExposeAll {
		return page, nil
	}
	after, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || cursor != "" && !slices.Contains(after, '.') {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "The cursor is not one that this server gave."}
	}
	catalog := g.catalog(ctx)
	methods := slices.DeleteFunc(catalog.Methods(), func(m *registry.Method) bool { return m.Name <= string(after) || !g.shows(m) })
	slices.SortFunc(methods, func(a, b *registry.Method) int { return cmp.Compare(a.Name, b.Name) })
	if len(methods) > pageSize {
		methods = methods[:pageSize]
		page.NextCursor = base64.RawURLEncoding.EncodeToString([]byte(methods[pageSize-1].Name))
	}
	page.Tools = make([]*mcp.Tool, len(methods))
	for i, m := range methods {
		page.Tools[i] = listed(catalog, m)
	}
	return page, nil
}

// listed gives no output schema: a client would hold task receipts, failures and masked secrets to it.
func listed(catalog *registry.Catalog, m *registry.Method) *mcp.Tool {
	definition := provider.Definition(catalog, m, "mcp")
	tool := &mcp.Tool{Name: definition.Get("name").Str(), Title: m.Name, Description: m.Description, InputSchema: json.RawMessage(anyObject)}
	if err := m.Input.Err(); err != nil {
		tool.Description = strings.TrimSpace(m.Description + "\n\nUnavailable: " + diag.From(err).EN)
	} else {
		tool.InputSchema = json.RawMessage(acceptable(definition.Get("inputSchema")).JSON())
	}
	if m.ReadOnly || m.Destructive {
		tool.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: m.ReadOnly, DestructiveHint: &m.Destructive}
	}
	return tool
}

// acceptable rewrites what JSON Schema allows and MCP does not, since a client refuses the whole list over one tool:
// the root's type must be "object", each property's schema an object, and required a list.
func acceptable(schema *document.Value) *document.Value {
	schema = schema.With("type", document.NewString("object"))
	if schema.Get("required").Type() != document.Array {
		schema = schema.With("required", nil)
	}
	if schema.Get("properties").Type() != document.Object {
		return schema.With("properties", nil)
	}
	properties := slices.Clone(schema.Get("properties").Members)
	for i, property := range properties {
		if property.Value.Is(false) {
			properties[i].Value = document.NewObject(document.Pair("not", document.NewObject()))
		} else if property.Value.Kind != document.Object {
			properties[i].Value = document.NewObject()
		}
	}
	return schema.With("properties", document.NewObject(properties...))
}
