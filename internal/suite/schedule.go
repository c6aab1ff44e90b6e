package suite

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// mostWaiting bounds the cases that wait for a mock's delay or a real tool while others run.
const mostWaiting = 256

// playAll returns the results of the cases that end before ctx does.
// One case computes on each core, since more would add queueing to the times that `within` checks.
// A case that has to wait hands its core to a new worker.
func (r *run) playAll(ctx context.Context, plays []*play) []*CaseResult {
	results, waiting := make([]*CaseResult, len(plays)), make(chan struct{}, mostWaiting)
	var next atomic.Int64
	var workers sync.WaitGroup
	var reporting sync.Mutex
	var work func()
	work = func() {
		var replaced atomic.Bool
		stepAside := func() {
			if replaced.CompareAndSwap(false, true) {
				workers.Go(work)
			}
		}
		// A place is taken before the case is, so that the earliest case never lacks one.
		waiting <- struct{}{}
		defer func() { <-waiting }()
		for !replaced.Load() && ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= len(plays) {
				return
			}
			plays[i].stepAside = stepAside
			result := plays[i].result(ctx)
			plays[i] = nil
			close(r.ended[i])
			if ctx.Err() != nil {
				return
			}
			reporting.Lock()
			if results[i] = result; r.OnCase != nil {
				r.OnCase(i, result)
			}
			reporting.Unlock()
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(plays)) {
		workers.Go(work)
	}
	workers.Wait()
	return slices.DeleteFunc(results, func(result *CaseResult) bool { return result == nil })
}

// awaitTurn returns once every earlier case has ended.
// A later case that needs a real tool waits for this one in the same way.
func (r *run) awaitTurn(ctx context.Context, index int) {
	for _, ended := range r.ended[r.settled.Load():index] {
		select {
		case <-ended:
		case <-ctx.Done():
			return
		}
	}
	r.settled.Store(int64(index))
}
