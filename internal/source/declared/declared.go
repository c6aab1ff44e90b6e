// Package declared reads files of definitions, as OpenAI, Anthropic, Gemini and MCP write them.
package declared

import (
	"context"
	"path/filepath"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

// Kind names this kind of source.
const Kind = "declared"

// A Source is one file of definitions. Its methods can be validated against and mocked, but not run.
type Source struct{ path string }

// New returns the source of a file, whose stem is the tool's id.
func New(path string) *Source { return &Source{path} }

// Identity implements [registry.Source].
func (s *Source) Identity() registry.Identity {
	return registry.NewIdentity(strings.TrimSuffix(filepath.Base(s.path), filepath.Ext(s.path)), Kind, s.path)
}

// Load reads the file. A bad definition is left out with a warning; a file with no good one is an error.
func (s *Source) Load(_ context.Context, host registry.Host) (*registry.Tool, error) {
	file, err := document.Read(s.path)
	if err != nil {
		return nil, err
	}
	methods, err := Methods(file, definitions(nil, file.Root), host, func(definition *document.Value) (*registry.Method, error) {
		return Method(file, definition), nil
	})
	if err != nil {
		return nil, err
	}
	tool := &registry.Tool{Methods: methods}
	if file.Root.Get("tools") != nil {
		tool.Description = file.Root.Get("description").Str()
	}
	return tool, nil
}

// Call always fails, since a definition has no code.
func (s *Source) Call(_ context.Context, call registry.Call) registry.Output {
	return registry.Fail(registry.CodeNoHandler, diag.T(
		"%[1]q is only declared, in %[2]s, and has no code to run. Mock it in a suite, or make it a tool folder with a handler.js.",
		"%[1]q 只在 %[2]s 中声明，没有可运行的代码。请在测试套件中模拟它，或改为带 handler.js 的工具文件夹。",
		call.Method.Method, filepath.Base(s.path)))
}

// Close implements [registry.Source].
func (s *Source) Close() error { return nil }

// wrappers are the keys under which a provider's request or answer holds definitions.
var wrappers = []string{"tools", "functionDeclarations", "function_declarations", "functions", "function", "result"}

// definitions appends the definitions in v, out of whatever lists and wrappers hold them.
func definitions(found []*document.Value, v *document.Value) []*document.Value {
	switch v.Type() {
	case document.Unset:
		return found
	case document.Array:
		for _, item := range v.Items {
			found = definitions(found, item)
		}
		return found
	default:
	}
	for _, key := range wrappers {
		// A definition may describe its own "result".
		if key == "result" && v.Get("name") != nil {
			continue
		}
		if inner := v.Get(key); inner.Type() == document.Array || inner.Type() == document.Object {
			return definitions(found, inner)
		}
	}
	return append(found, v)
}
