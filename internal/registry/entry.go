package registry

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"tct/internal/diag"
	"tct/internal/schema"
)

const (
	logLines     = 200
	logLineBytes = 2000
)

// A LogLine is something that a source said outside any call.
type LogLine struct {
	Time time.Time
	Text string
}

// An entry is one source and its state. It is the source's [Host].
type entry struct {
	registry *Registry
	provider Provider
	source   Source
	identity Identity
	ctx      context.Context
	stop     context.CancelFunc
	loads    sync.WaitGroup
	// loaded is closed after the first load.
	loaded chan struct{}

	// The registry's lock guards the rest.
	tool                    *Tool
	started, loading, stale bool
	// idle is closed when the loads that are under way have ended.
	idle     chan struct{}
	log      []LogLine
	warnings []diag.Text
}

func newEntry(r *Registry, provider Provider) *entry {
	e := &entry{registry: r, provider: provider, source: provider.Open(), loaded: make(chan struct{})}
	e.ctx, e.stop = context.WithCancel(r.ctx)
	e.identity = e.source.Identity()
	e.tool = e.adopt(&Tool{Loading: true, Unavailable: diag.T("The tool is still starting.", "该工具仍在启动中。")})
	return e
}

func (e *entry) loadLocked() {
	if e.ctx.Err() != nil {
		return
	}
	if e.started, e.stale = true, true; !e.loading {
		e.loading, e.idle = true, make(chan struct{})
		e.loads.Go(e.loadWhileStale)
	}
}

func (e *entry) loadWhileStale() {
	r := e.registry
	r.mu.Lock()
	defer r.mu.Unlock()
	for e.stale && e.ctx.Err() == nil {
		e.stale, e.warnings = false, nil
		r.mu.Unlock()
		tool := e.adopt(e.load())
		r.mu.Lock()
		first := e.tool.Loading
		e.tool, tool.Warnings = tool, e.warnings
		r.changedLocked()
		if first {
			close(e.loaded)
		}
	}
	e.loading = false
	close(e.idle)
}

func (e *entry) load() (tool *Tool) {
	if !e.identity.Slow {
		e.registry.fileSlots <- struct{}{}
		defer func() { <-e.registry.fileSlots }()
	}
	defer func() {
		if cause := recover(); cause != nil {
			tool = &Tool{Broken: true, Unavailable: diag.Plain(fmt.Sprint("loading panicked: ", cause))}
		}
	}()
	tool, err := e.source.Load(e.ctx, e)
	if err != nil {
		return &Tool{Broken: true, Unavailable: diag.From(err)}
	}
	return tool
}

// adopt fills in what the registry promises of a tool.
func (e *entry) adopt(tool *Tool) *Tool {
	tool.Identity, tool.source = e.identity, e.source
	mask := e.registry.hooks.Mask
	tool.Unavailable, tool.Origin, tool.Description = tool.Unavailable.Map(mask), mask(tool.Origin), mask(tool.Description)
	if tool.Title == "" {
		tool.Title = tool.ID
	}
	tool.byName = make(map[string]*Method, len(tool.Methods))
	for _, method := range tool.Methods {
		method.Tool, method.Name, method.Description = tool, tool.ID+"."+method.Method, mask(method.Description)
		if method.Input == nil {
			method.Input = schema.New(nil)
		}
		if tool.byName[method.Method] == nil {
			tool.byName[method.Method] = method
		}
	}
	return tool
}

func (e *entry) close() error {
	e.registry.mu.Lock()
	e.stop()
	e.registry.mu.Unlock()
	e.loads.Wait()
	return e.source.Close()
}

func (e *entry) Changed() {
	e.registry.mu.Lock()
	defer e.registry.mu.Unlock()
	e.loadLocked()
}

func (e *entry) Warn(fault error) {
	e.registry.mu.Lock()
	defer e.registry.mu.Unlock()
	if len(e.warnings) < logLines {
		e.warnings = append(e.warnings, diag.From(fault).Map(e.registry.hooks.Mask))
	}
}

func (e *entry) Log(line string) {
	e.registry.mu.Lock()
	defer e.registry.mu.Unlock()
	e.log = append(e.log[max(0, len(e.log)-logLines+1):], LogLine{time.Now(), diag.Clip(e.registry.hooks.Mask(line), logLineBytes)})
}

func (e *entry) Secret(value string) {
	if e.registry.hooks.Secret != nil {
		e.registry.hooks.Secret(value)
	}
}

// Log returns what a tool's source has said lately, oldest first.
func (r *Registry) Log(id string) []LogLine {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.entries {
		if e.identity.ID == id {
			return slices.Clone(e.log)
		}
	}
	return nil
}
