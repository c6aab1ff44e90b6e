// Package builtin holds the tools that are compiled into the program.
package builtin

import (
	"context"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/tasks"
)

const kind = "builtin"

// Options is what the built-in tools need from the rest of the program.
type Options struct {
	// Roots are the only folders that file tools may look into. Relative paths start from the first.
	Roots []string
	// Tasks returns the queue. It is asked only when a call needs it.
	Tasks func(context.Context) (*tasks.Queue, error)
}

// Sources returns one source for each built-in tool.
func Sources(o Options) []registry.Source {
	return []registry.Source{directoryTree(o.Roots), toolCalling(o.Tasks), textDiff(), jsonFormatter(), echo()}
}

type source struct {
	id, title, icon, description string
	methods                      []method
	// keywords let Chinese queries find the tool by the name that its page shows.
	keywords []string
	// refuse is nil for a tool with no rules of its own.
	refuse func(arguments *document.Value) *registry.Failure
}

func (s *source) Identity() registry.Identity { return registry.NewIdentity(s.id, kind, "") }

func (s *source) Load(context.Context, registry.Host) (*registry.Tool, error) {
	tool := &registry.Tool{Title: s.title, Icon: s.icon, Description: s.description}
	for _, m := range s.methods {
		tool.Methods = append(tool.Methods,
			&registry.Method{Method: m.name, Description: m.description, Async: m.async, Keywords: s.keywords, Input: m.input()})
	}
	return tool, nil
}

func (s *source) Call(ctx context.Context, call registry.Call) registry.Output {
	for _, m := range s.methods {
		if m.name == call.Method.Method {
			return m.call(ctx, call)
		}
	}
	return registry.Fail(registry.CodeUnknownMethod,
		diag.T("The tool %q has no method %q.", "工具 %q 没有方法 %q。", s.id, call.Method.Method))
}

func (s *source) Refuse(_ *registry.Method, arguments *document.Value) *registry.Failure {
	if s.refuse == nil {
		return nil
	}
	return s.refuse(arguments)
}

func (s *source) Close() error { return nil }
