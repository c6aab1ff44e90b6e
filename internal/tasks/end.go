package tasks

import (
	"context"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/store"
)

// maxErrorBytes bounds the message of a failed task, which every list carries. Its result has the whole.
const maxErrorBytes = 4 << 10

// An ending is all that changes when a task ends.
type ending struct {
	status   Status
	message  string
	result   jsontext.Value
	progress float64
	log      []Line
	at       time.Time
}

// fill takes what the ending leaves open from the task's latest progress. The mutex is held.
func (end ending) fill(e *entry) ending {
	end.at, end.progress, end.log = now(), e.task.Progress, e.task.Log
	end.message = tidy(end.message, maxErrorBytes)
	if end.status == Completed {
		end.progress = 100
	}
	if end.status == Completed || end.status == Cancelled {
		end.message = e.task.Message
	}
	return end
}

// save ends a task in the database, unless it has ended or gone already.
func (end ending) save(tx *store.Tx, seq int64) (bool, error) {
	log, err := encodeLog(end.log)
	if err != nil {
		return false, err
	}
	changed, err := tx.Exec(`UPDATE tasks SET status = ?, message = ?, progress = ?, completed_at = ?, log = ?, result = ?
		WHERE seq = ? AND completed_at = 0`,
		string(end.status), end.message, end.progress, end.at.UnixMicro(), log, []byte(end.result), seq)
	return changed > 0, err
}

// show ends a task in memory. The mutex is held.
func (q *Queue) show(e *entry, end ending) {
	q.setStatus(e, end.status)
	t := &e.task
	t.Message, t.Result, t.Progress, t.Log, t.CompletedAt = end.message, end.result, end.progress, end.log, end.at
	q.announce(e)
}

// end commits a task's ending, and reports false if another came first.
func (q *Queue) end(ctx context.Context, e *entry, end ending, failed func(error)) (bool, error) {
	var filled ending
	return q.commit(ctx, transition{size: len(end.result), failed: failed, apply: func(tx *store.Tx) (bool, error) {
		q.mu.Lock()
		filled = end.fill(e)
		active := e.task.Status.Active()
		q.mu.Unlock()
		if !active {
			return false, nil
		}
		return filled.save(tx, e.seq)
	}, committed: func() {
		q.retire(e)
		q.show(e, filled)
	}})
}

// finish ends a task whose runner has returned. If that cannot be stored, the task shows as failed
// at once, and the database is told when it takes writes again, or learns it at the next [Open].
func (q *Queue) finish(serving context.Context, e *entry, end ending) {
	ctx := context.WithoutCancel(serving)
	_, err := q.end(ctx, e, end, func(cause error) {
		if q.live[e.id] != nil {
			e.unsaved = new(ending{status: Failed, message: textUnsaved.EN + cause.Error()}.fill(e))
			q.show(e, *e.unsaved)
		}
	})
	if err == nil {
		return
	}
	slog.Error("a task's outcome could not be stored", "task", e.id, "error", err)
	catchUp := transition{
		apply:     func(tx *store.Tx) (bool, error) { return true, q.saveUnsaved(tx, e) },
		committed: func() { q.retire(e) },
	}
	for {
		if _, err := q.commit(ctx, catchUp); err == nil || !pause(serving, retryPause) {
			return
		}
	}
}

// saveUnsaved brings a task's row up to date if it has ended in memory alone.
func (q *Queue) saveUnsaved(tx *store.Tx, e *entry) (err error) {
	q.mu.Lock()
	end := e.unsaved
	q.mu.Unlock()
	if end != nil {
		_, err = end.save(tx, e.seq)
	}
	return err
}

// Cancel ends a pending or running task, stops its work and returns it. Any other is [ErrState].
func (q *Queue) Cancel(ctx context.Context, id string) (Task, error) {
	e, err := q.find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	cancelled, err := q.end(ctx, e, ending{status: Cancelled}, nil)
	if err != nil {
		return Task{}, err
	}
	task, err := q.whole(context.WithoutCancel(ctx), e)
	if err == nil && !cancelled {
		return Task{}, notCancellable(task)
	}
	return task, err
}
