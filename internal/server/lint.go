package server

import (
	"sync"
	"sync/atomic"

	"tct/internal/events"
	"tct/internal/provider"
	"tct/internal/registry"
	"tct/web/templates"
)

// mostLintedAtOnce is how many methods a page waits for. Each takes about 70 µs.
const mostLintedAtOnce = 500

// linted holds a tool's findings until the tool is loaded again.
type linted struct {
	tool  *registry.Tool
	begun sync.Once
	lint  atomic.Pointer[templates.Lint]
}

// lintOf returns a tool's findings. Those of a large tool are pending at first, and an event brings them to the page.
func (s *Server) lintOf(tool *registry.Tool) templates.Lint {
	cached, _ := s.lint.Load(tool.ID)
	entry, _ := cached.(*linted)
	if entry == nil || entry.tool != tool {
		entry = &linted{tool: tool}
		s.lint.Store(tool.ID, entry)
	}
	entry.begun.Do(func() {
		if len(tool.Methods) <= mostLintedAtOnce {
			entry.fill()
			return
		}
		go func() {
			entry.fill()
			s.Bus.Publish(events.Event{Type: "registry"})
		}()
	})
	if lint := entry.lint.Load(); lint != nil {
		return *lint
	}
	return templates.Lint{Pending: true}
}

func (l *linted) fill() {
	var lint templates.Lint
	for _, method := range l.tool.Methods {
		lint.Add(method, provider.Lint(method, nil))
	}
	l.lint.Store(&lint)
}
