package tasks

import (
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"tct/internal/diag"
	"tct/internal/store"
)

const (
	// The least time between two events, and between two writes, of a task's progress.
	announcePause = 50 * time.Millisecond
	recordPause   = time.Second

	// Logs are stored in portions with a rest after each, so that a submission or a cancellation
	// never waits behind those of a thousand tasks.
	portionBytes = 128 << 10
	portionPause = 50 * time.Millisecond

	maxProgressBytes = 1 << 10
)

// progress changes memory alone, where reads see it at once. Events and writes follow at their own pace.
func (q *Queue) progress(e *entry, percent float64, message string) {
	message = tidy(message, maxProgressBytes)
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &e.task
	if t.Status != Running || e.removed {
		return
	}
	if percent >= 0 { // false for NaN
		t.Progress = min(percent, 100)
	}
	if message != "" {
		t.Message = message
		// Lines are never overwritten, so copies of the task can share them.
		t.Log = append(t.Log, Line{now(), t.Progress, message})
		t.Log = t.Log[max(0, len(t.Log)-q.limits.ProgressLines):]
	}
	e.unannounced, e.unrecorded = true, true
	q.toAnnounce.send()
	q.toRecord.send()
}

// coalesce calls flush at once when nudged, and then at most once in each gap.
func coalesce(ctx context.Context, wanted nudge, gap time.Duration, flush func(context.Context)) {
	for {
		select {
		case <-wanted:
			flush(ctx)
			pause(ctx, gap)
		case <-ctx.Done():
			return
		}
	}
}

func (q *Queue) announceProgress(context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range q.running {
		if e.unannounced {
			q.announce(e)
		}
	}
}

// recordProgress stores progress so that it outlives a crash. A task's ending stores it in any case.
func (q *Queue) recordProgress(ctx context.Context) {
	var changed []*entry
	q.mu.Lock()
	for _, e := range q.running {
		if e.unrecorded {
			changed = append(changed, e)
		}
	}
	q.mu.Unlock()
	portion := 0
	for _, e := range changed {
		if portion >= portionBytes {
			pause(ctx, portionPause)
			portion = 0
		}
		portion += q.recordProgressOf(ctx, e)
	}
}

// recordProgressOf queues the write of one task's progress, and returns the size of its log.
func (q *Queue) recordProgressOf(ctx context.Context, e *entry) int {
	q.mu.Lock()
	e.unrecorded = false
	task, removed := e.task, e.removed
	q.mu.Unlock()
	if task.Status != Running || removed {
		return 0
	}
	done := func(err error) {
		if err != nil {
			q.mu.Lock()
			defer q.mu.Unlock()
			e.unrecorded = true
			q.toRecord.send()
		}
	}
	log, err := encodeLog(task.Log)
	if err == nil {
		err = q.db.Enqueue(ctx, store.Change{Size: len(log), Done: done, Apply: func(tx *store.Tx) error {
			_, err := tx.Exec(`UPDATE tasks SET progress = ?, message = ?, log = ? WHERE seq = ? AND status = 'running'`,
				task.Progress, task.Message, log, e.seq)
			return err
		}})
	}
	done(err)
	return len(log)
}

func encodeLog(lines []Line) ([]byte, error) {
	if len(lines) == 0 {
		return nil, nil
	}
	return json.Marshal(lines)
}

// tidy makes a tool's words fit to store and to encode.
func tidy(message string, limit int) string {
	return strings.ToValidUTF8(diag.Clip(message, limit), "\uFFFD")
}
