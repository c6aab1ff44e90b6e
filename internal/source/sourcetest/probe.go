// Package sourcetest holds the contract test that every kind of source passes, and the means to drive a source in a test.
package sourcetest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	"tct/internal/document"
	"tct/internal/registry"
)

// A Recorder keeps lines that arrive from any goroutine.
type Recorder struct {
	mu    sync.Mutex
	lines []string
}

// Add keeps a line.
func (r *Recorder) Add(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lines = append(r.lines, line)
}

// Lines returns what has been kept so far.
func (r *Recorder) Lines() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.lines)
}

// Host is a [registry.Host] that records what it is told.
type Host struct{ Logs, Secrets, Changes Recorder }

// Changed implements [registry.Host].
func (h *Host) Changed() { h.Changes.Add("changed") }

// Warn implements [registry.Host], and records among the logs.
func (h *Host) Warn(fault error) { h.Logs.Add(fault.Error()) }

// Log implements [registry.Host].
func (h *Host) Log(line string) { h.Logs.Add(line) }

// Secret implements [registry.Host].
func (h *Host) Secret(value string) { h.Secrets.Add(value) }

// A Probe drives one source as the registry and the sandbox would.
type Probe struct {
	Source    registry.Source
	Tool      *registry.Tool
	MaxOutput int
	Host      Host
	// Logs and Progress, as "percent message", gather those of every call.
	Logs, Progress Recorder

	t testing.TB
}

// Load loads a source, and closes it when the test ends.
func Load(t testing.TB, source registry.Source) *Probe {
	t.Helper()
	p := &Probe{Source: source, MaxOutput: 16 << 20, t: t}
	t.Cleanup(func() {
		if err := source.Close(); err != nil {
			t.Errorf("Close: %v", err)
		}
	})
	p.Reload()
	return p
}

// Reload loads the source again.
func (p *Probe) Reload() {
	p.t.Helper()
	tool, err := p.Source.Load(p.t.Context(), &p.Host)
	if err != nil {
		p.t.Fatalf("Load: %v", err)
	}
	p.Tool = tool
}

// Call runs a method with arguments given as JSON.
func (p *Probe) Call(method, arguments string) registry.Output {
	return p.Source.Call(p.t.Context(), p.prepare(method, arguments))
}

// Start is Call in the background.
func (p *Probe) Start(ctx context.Context, method, arguments string) <-chan registry.Output {
	call, out := p.prepare(method, arguments), make(chan registry.Output, 1)
	go func() { out <- p.Source.Call(ctx, call) }()
	return out
}

func (p *Probe) prepare(method, arguments string) registry.Call {
	value, err := document.ParseJSON(arguments)
	i := slices.IndexFunc(p.Tool.Methods, func(m *registry.Method) bool { return m.Method == method })
	if err != nil || i < 0 {
		p.t.Fatalf("cannot call %s with %s: no such method, or %v", method, arguments, err)
	}
	return registry.Call{
		Method: p.Tool.Methods[i], Arguments: value, MaxOutput: p.MaxOutput, Log: p.Logs.Add,
		Progress: func(percent float64, message string) { p.Progress.Add(fmt.Sprint(percent, " ", message)) },
	}
}
