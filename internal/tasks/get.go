package tasks

import (
	"context"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"tct/internal/store"
)

// Get returns a task with its log, or [ErrNotFound].
func (q *Queue) Get(ctx context.Context, id string) (Task, error) {
	return q.Peek(ctx, id, math.MaxInt)
}

// Peek is [Queue.Get], but a stored result of more than maxResult bytes is left unread and stands as null.
func (q *Queue) Peek(ctx context.Context, id string, maxResult int) (Task, error) {
	e, err := q.findWithin(ctx, id, maxResult)
	if err != nil {
		return Task{}, err
	}
	return q.whole(ctx, e)
}

// Wait returns a task once it has ended, or [ErrNotFound] if it is removed first. Until then
// onChange, which may be nil, is called on this goroutine with the task as it stands and after
// changes; a slow one skips states. Large arguments are left out of those.
func (q *Queue) Wait(ctx context.Context, id string, onChange func(Task)) (Task, error) {
	e, err := q.find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	for {
		task, changed := q.watch(e)
		if changed == nil {
			return q.whole(ctx, e)
		}
		if onChange != nil {
			onChange(task)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return Task{}, ctx.Err()
		}
	}
}

// watch returns an active task and a channel that its next change closes, or nil if none will come.
func (q *Queue) watch(e *entry) (Task, <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if e.removed || !e.task.Status.Active() {
		return Task{}, nil
	}
	if e.changed == nil {
		e.changed = make(chan struct{})
	}
	task := e.task
	task.Log = nil
	return task, e.changed
}

// find returns the entry of an active task, or makes one from the row of a task that has ended.
func (q *Queue) find(ctx context.Context, id string) (*entry, error) {
	return q.findWithin(ctx, id, math.MaxInt)
}

func (q *Queue) findWithin(ctx context.Context, id string, maxResult int) (*entry, error) {
	for {
		q.mu.Lock()
		e := q.live[id]
		q.mu.Unlock()
		if e != nil {
			return e, nil
		}
		err := q.db.Read(ctx, func(row store.Row) (err error) {
			e, err = scan(row)
			return err
		}, selectTasks(`arguments, CASE WHEN length(result) > ? THEN CAST('null' AS BLOB) ELSE result END, log`)+
			` WHERE seq = ? AND id = ?`, maxResult, seqOf(id), id)
		switch {
		case err != nil:
			return nil, err
		case e == nil:
			return nil, notFound(id)
		case !e.task.Status.Active():
			return e, nil
		}
		// The task was committed a moment ago, and memory is about to follow.
		if err := q.db.Flush(ctx); err != nil {
			return nil, err
		}
	}
}

// whole returns a copy of an entry's task, with its arguments however large.
func (q *Queue) whole(ctx context.Context, e *entry) (Task, error) {
	q.mu.Lock()
	task, removed := e.task, e.removed
	q.mu.Unlock()
	task.Log = slices.Clone(task.Log)
	if task.Arguments == nil {
		err := q.db.Read(ctx, func(row store.Row) error { return row.Scan((*[]byte)(&task.Arguments)) },
			`SELECT arguments FROM task_arguments WHERE seq = ?`, e.seq)
		if err != nil {
			return Task{}, err
		}
	}
	if removed || task.Arguments == nil {
		return Task{}, notFound(e.id)
	}
	return task, nil
}

// selectTasks starts a query for [scan]. large gives its arguments, result and log, or NULL for each.
func selectTasks(large string) string {
	return `SELECT seq, id, name, status, raw, masked, origin, retried_from, created_at, started_at, completed_at,
		progress, message, ` + large + ` FROM tasks LEFT JOIN task_arguments USING (seq)`
}

func scan(row store.Row) (*entry, error) {
	e := &entry{}
	t := &e.task
	var created, started, completed int64
	var log []byte
	err := row.Scan(&e.seq, &e.id, &t.Name, (*string)(&t.Status), &t.Raw, &e.masked, &t.Origin, &t.RetriedFrom,
		&created, &started, &completed, &t.Progress, &t.Message, (*[]byte)(&t.Arguments), (*[]byte)(&t.Result), &log)
	t.ID, t.CreatedAt, t.StartedAt, t.CompletedAt = e.id, fromMicros(created), fromMicros(started), fromMicros(completed)
	if err == nil && log != nil {
		err = json.Unmarshal(log, &t.Log)
	}
	return e, err
}
