package folder

import (
	"context"
	"slices"
	"sync"
	"time"

	"tct/internal/diag"
	"tct/internal/registry"
	"tct/internal/source/outcome"
)

// A pool lends each call a worker of the current program.
type pool struct {
	slots    chan struct{}
	idleTime time.Duration
	// closed ends when the pool does, and every worker with it.
	closed  context.Context
	shut    context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	program *program
	// idle is a stack, so that spare workers go unused and end.
	idle []*worker
}

func newPool(size int, idleTime time.Duration) *pool {
	p := &pool{slots: make(chan struct{}, size), idleTime: idleTime, program: &program{}}
	p.closed, p.shut = context.WithCancel(context.Background())
	return p
}

// replace makes next the program of later calls, and ends the idle workers of the last.
func (p *pool) replace(next *program) {
	p.mu.Lock()
	idle := p.idle
	p.program, p.idle = next, nil
	p.mu.Unlock()
	for _, w := range idle {
		w.idleTimer.Stop()
		w.process.Kill()
	}
}

func (p *pool) close() {
	p.mu.Lock()
	p.shut()
	p.mu.Unlock()
	p.replace(&program{unavailable: outcome.ErrClosed})
	p.workers.Wait()
}

// callRunner runs a method that needs no worker, and ends it with the pool. It reports whether the method is one.
func (p *pool) callRunner(ctx context.Context, call registry.Call) (out registry.Output, ran bool) {
	p.mu.Lock()
	run := p.program.runners[call.Method.Method]
	if run == nil || p.closed.Err() != nil {
		p.mu.Unlock()
		return out, false
	}
	p.workers.Add(1)
	p.mu.Unlock()
	defer p.workers.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(p.closed, cancel)()
	return run(ctx, call), true
}

func (p *pool) call(ctx context.Context, call registry.Call) registry.Output {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return outcome.Stopped(ctx)
	}
	w, failure := p.take(call)
	if failure != nil {
		return registry.Output{Failure: failure}
	}
	out := w.run(ctx, call)
	if !p.keep(w) {
		w.process.Kill()
	}
	return out
}

// take returns the warmest worker that is still sound, or a new one.
func (p *pool) take(call registry.Call) (*worker, *registry.Failure) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed.Err() != nil {
		return nil, &registry.Failure{Code: registry.CodeUnavailable, Message: outcome.ErrClosed}
	}
	for len(p.idle) > 0 {
		w := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		w.idleTimer.Stop()
		if !w.spoiled.Load() {
			w.attach(&call)
			return w, nil
		}
		w.process.Kill()
	}
	if failure := p.program.refusal(); failure != nil {
		return nil, failure
	}
	w, err := startWorker(p.program)
	if err != nil {
		return nil, &registry.Failure{Code: registry.CodeUnavailable, Message: diag.T("Node.js could not be started: %v", "无法启动 Node.js：%v", err)}
	}
	w.attach(&call)
	p.workers.Go(func() { w.serve(p.closed) })
	return w, nil
}

// keep reports whether the worker may serve another call, and if so holds it until then.
func (p *pool) keep(w *worker) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if w.program != p.program || w.spoiled.Load() {
		return false
	}
	p.idle = append(p.idle, w)
	w.idleTimer = time.AfterFunc(p.idleTime, func() { p.expire(w) })
	return true
}

func (p *pool) expire(w *worker) {
	p.mu.Lock()
	i := slices.Index(p.idle, w)
	if i >= 0 {
		p.idle = slices.Delete(p.idle, i, i+1)
	}
	p.mu.Unlock()
	if i >= 0 {
		w.process.Kill()
	}
}
