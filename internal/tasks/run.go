package tasks

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"time"

	"tct/internal/store"
)

// retryPause is the wait before a write that failed is tried again.
const retryPause = 250 * time.Millisecond

// Run runs tasks until ctx ends. Then it stops the running ones, which become interrupted, and
// waits for them; pending ones stay pending. It is called once, and returns before the store is closed.
func (q *Queue) Run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	defer q.stop()
	group.Go(func() { coalesce(ctx, q.toAnnounce, announcePause, q.announceProgress) })
	group.Go(func() { coalesce(ctx, q.toRecord, recordPause, q.recordProgress) })
	for ctx.Err() == nil {
		if e := q.next(); e != nil {
			group.Go(func() { q.work(ctx, e) })
			continue
		}
		select {
		case <-q.startable:
		case <-ctx.Done():
		}
	}
}

// Drain starts nothing new from now on, and waits until the running tasks have ended or ctx does.
func (q *Queue) Drain(ctx context.Context) {
	q.stop()
	q.mu.Lock()
	idle := q.idle
	q.mu.Unlock()
	if idle != nil {
		select {
		case <-idle:
		case <-ctx.Done():
		}
	}
}

// next takes a worker's place for the oldest pending task, or returns nil.
func (q *Queue) next() *entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.waiting.Len() == 0 || q.workers >= q.limits.Running || q.stopping.Err() != nil {
		return nil
	}
	if q.workers++; q.workers == 1 {
		q.idle = make(chan struct{})
	}
	return q.waiting.Remove(q.waiting.Front()).(*entry)
}

func (q *Queue) release() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.workers--; q.workers == 0 {
		close(q.idle)
	}
	q.startable.send()
}

func (q *Queue) work(serving context.Context, e *entry) {
	defer q.release()
	ctx, cancel := context.WithCancel(serving)
	defer cancel()
	started, err := q.start(ctx, e, cancel)
	for err != nil && pause(q.stopping, retryPause) {
		started, err = q.start(ctx, e, cancel)
	}
	if !started {
		return
	}
	outcome := q.call(ctx, e)
	end := ending{status: Completed, result: outcome.Result}
	switch {
	case serving.Err() != nil:
		end.status, end.message = Interrupted, textInterrupted.EN
		if outcome.Failed {
			end.result = nil // it could only say that it was stopped
		}
	case outcome.Failed:
		end.status, end.message = Failed, outcome.Message
	}
	q.finish(serving, e, end)
}

// start marks a task as running. Only a committed mark lets it run, so it never runs twice.
func (q *Queue) start(ctx context.Context, e *entry, cancel context.CancelFunc) (bool, error) {
	var started time.Time
	return q.commit(ctx, transition{apply: func(tx *store.Tx) (bool, error) {
		if ctx.Err() != nil {
			return false, nil
		}
		started = now()
		changed, err := tx.Exec(`UPDATE tasks SET status = 'running', started_at = ? WHERE seq = ? AND status = 'pending'`,
			started.UnixMicro(), e.seq)
		return changed > 0, err
	}, committed: func() {
		e.task.StartedAt, e.cancel = started, cancel
		q.running[e.id] = e
		q.setStatus(e, Running)
		q.announce(e)
	}})
}

// call hands a task to the runner, with its real arguments.
func (q *Queue) call(ctx context.Context, e *entry) (outcome Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("a task panicked", "task", e.id, "panic", cause, "stack", string(debug.Stack()))
			outcome = Outcome{Failed: true, Message: textPanicked.EN + fmt.Sprint(cause)}
		}
	}()
	task, err := q.whole(ctx, e)
	if err == nil {
		err = ctx.Err()
	}
	if err != nil {
		return Outcome{Failed: true, Message: err.Error()}
	}
	if e.masked {
		if task.Arguments = q.unmasked(e.id); task.Arguments == nil {
			return Outcome{Failed: true, Message: textSecretsGone.EN}
		}
	}
	outcome = q.runner(ctx, task, func(percent float64, message string) { q.progress(e, percent, message) })
	if len(outcome.Result) == 0 {
		outcome.Result = nil
	} else if !wellFormed(outcome.Result) {
		return Outcome{Failed: true, Message: textBadResult.EN}
	}
	return outcome
}

// pause waits, and reports false if ctx ended first.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
