package provider

import (
	"cmp"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

// CallFormats are the formats of [WriteCall].
var CallFormats = []string{"vcp", "openai", "anthropic", "mcp", "hermes"}

// WriteCall returns a call as a model or a client would send it, which the parser reads back as the same call.
// Nil arguments are an empty object.
func WriteCall(c *registry.Catalog, m *registry.Method, arguments *document.Value, format string) (string, error) {
	if arguments = cmp.Or(arguments, object()); arguments.Kind != document.Object {
		return "", diag.T("The arguments must be an object, not %s.", "参数必须是对象，而不是 %s。", arguments.Kind)
	}
	name := text("name", c.PortableName(m))
	named := object(name, document.Pair("arguments", arguments))
	switch format {
	case "vcp":
		return sandbox.WriteVCP(m, arguments)
	case "openai":
		call := object(text("id", "call_1"), text("type", "function"), document.Pair("function", object(name, text("arguments", arguments.String()))))
		return object(text("role", "assistant"), document.Pair("content", document.NewNull()), document.Pair("tool_calls", document.NewArray(call))).Indented(), nil
	case "anthropic":
		call := object(text("type", "tool_use"), text("id", "toolu_1"), name, document.Pair("input", arguments))
		return object(text("role", "assistant"), document.Pair("content", document.NewArray(call))).Indented(), nil
	case "mcp":
		return object(text("jsonrpc", "2.0"), document.Pair("id", document.NewNumber("1")), text("method", "tools/call"), document.Pair("params", named)).Indented(), nil
	case "hermes":
		return "<tool_call>\n" + named.String() + "\n</tool_call>", nil
	default:
		return "", unknownFormat(format, CallFormats)
	}
}
