package sandbox

import (
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
	"tct/internal/registry"
	"tct/internal/schema"
)

const vcpFormat = "vcp"

// requestIDKey is a block's own id, unless a plugin has a parameter of that name.
const requestIDKey = "request_id"

// TakesCommand reports whether a VCP block's command is an argument of this method, not its name.
func TakesCommand(method *registry.Method) bool {
	return len(method.Tool.Methods) == 1 &&
		slices.ContainsFunc(method.Input.Fields(), func(f schema.Field) bool { return f.Name == registry.CommandKey })
}

// bindBlock returns the method and the input of a block whose command is more than a method's name.
// For any other block the method is nil. text is the block as written.
func bindBlock(tool *registry.Tool, call parser.Call, text string) (*registry.Method, *document.Value) {
	if call.Format != vcpFormat || tool == nil || len(tool.Methods) == 0 {
		return nil, nil
	}
	only := tool.Methods[0]
	if only.Plugin == nil {
		if call.Method == "" || !TakesCommand(only) {
			return nil, nil
		}
		return only, withCommand(call, call.Raw)
	}
	input := trimValues(call.Raw)
	method := tool.PluginMethod(call.Method, input)
	if method == nil && (call.Method != "" || len(tool.Methods) > 1) {
		return nil, nil
	} else if method == nil {
		method = only
	}
	if call.Method != "" && call.Method != method.Plugin.Sent {
		input = withCommand(call, input)
	}
	if method.Parameter(requestIDKey) != nil && strings.Contains(text, requestIDKey) && strings.Contains(text, call.ID) {
		input = input.With(requestIDKey, document.NewString(strings.TrimSpace(call.ID)))
	}
	return method, input
}

func withCommand(call parser.Call, input *document.Value) *document.Value {
	command := &document.Value{Kind: document.String, Text: call.Method, Span: call.MethodSpan}
	return document.NewObject(slices.Concat([]document.Member{{Key: registry.CommandKey, Value: command, KeySpan: call.MethodSpan}}, input.Members)...)
}

// trimValues does to a block's values what VCPToolBox does.
func trimValues(raw *document.Value) *document.Value {
	members := slices.Clone(raw.Members)
	for i, member := range members {
		trimmed := *member.Value
		trimmed.Text = strings.TrimSpace(trimmed.Text)
		members[i].Value = &trimmed
	}
	return document.NewObject(members...)
}

// missingCommand warns of a block that runs here, and that would reach its plugin incomplete in VCPToolBox.
func missingCommand(method *registry.Method, call parser.Call) []diag.Diagnostic {
	if call.Format != vcpFormat || method == nil || method.Plugin == nil || method.Plugin.Sent == "" || call.Method != "" {
		return nil
	}
	return []diag.Diagnostic{{Severity: diag.Warning, Code: "missing-command", Span: call.ToolSpan, Message: diag.T(
		"The block has no command, and VCPToolBox adds none. Write command:「始」%s「末」.",
		"该调用块没有 command，而 VCPToolBox 不会自动补上。请写上 command:「始」%s「末」。", method.Plugin.Sent)}}
}

// WriteVCP returns the block that reads back as this call. For a plugin it also runs in VCPToolBox.
func WriteVCP(method *registry.Method, arguments *document.Value) (string, error) {
	call := parser.Outgoing{Tool: method.Tool.Written, Method: method.Method, Arguments: arguments}
	if method.Plugin == nil {
		if TakesCommand(method) {
			call.Method = ""
		}
		return parser.WriteVCP(call)
	}
	call.Method = method.Plugin.Sent
	if command := arguments.Get(registry.CommandKey); command.Plain() != "" {
		call.Method, call.Arguments = command.Plain(), arguments.With(registry.CommandKey, nil)
	}
	if id := arguments.Get(requestIDKey); id.Plain() != "" && method.Parameter(requestIDKey) != nil {
		call.ID, call.Arguments = id.Plain(), call.Arguments.With(requestIDKey, nil)
	}
	return parser.WriteVCP(call)
}
