package tasks

import (
	"context"
	"maps"
	"slices"

	"tct/internal/events"
	"tct/internal/store"
)

// Delete removes a task, stops its work and returns it as it last was.
func (q *Queue) Delete(ctx context.Context, id string) (Task, error) {
	e, err := q.find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	task, err := q.whole(ctx, e)
	if err != nil {
		return Task{}, err
	}
	deleted, err := q.commit(ctx, transition{apply: func(tx *store.Tx) (bool, error) {
		changed, err := tx.Exec(`DELETE FROM tasks WHERE seq = ?`, e.seq)
		if err == nil {
			_, err = tx.Exec(`DELETE FROM task_arguments WHERE seq = ?`, e.seq)
		}
		return changed > 0, err
	}, committed: func() {
		q.counts[e.task.Status]--
		delete(q.secrets, id)
		if q.live[id] != nil {
			q.discard(e)
		}
		q.bus.Publish(events.Event{Type: "task-removed", ID: id})
	}})
	if err == nil && !deleted {
		err = notFound(id)
	}
	if err != nil {
		return Task{}, err
	}
	return task, nil
}

// Clear removes the tasks with a status, or all if it is empty, and stops their work.
func (q *Queue) Clear(ctx context.Context, status Status) (removed int, err error) {
	matches := func(other Status) bool { return status == "" || other == status }
	_, err = q.commit(ctx, transition{apply: func(tx *store.Tx) (bool, error) {
		return true, q.deleteRows(tx, status)
	}, committed: func() {
		for other, count := range q.counts {
			if matches(other) {
				removed += count
				q.counts[other] = 0
			}
		}
		for _, e := range q.live {
			if matches(e.task.Status) {
				q.discard(e)
			}
		}
		maps.DeleteFunc(q.secrets, func(_ string, kept secret) bool { return matches(kept.status) })
		q.bus.Publish(events.Event{Type: "tasks-cleared"})
	}})
	return removed, err
}

func (q *Queue) deleteRows(tx *store.Tx, status Status) error {
	if status == "" {
		if _, err := tx.Exec(`DELETE FROM task_arguments`); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM tasks`)
		return err
	}
	q.mu.Lock()
	started := slices.Collect(maps.Values(q.running))
	q.mu.Unlock()
	for _, e := range started {
		if err := q.saveUnsaved(tx, e); err != nil {
			return err
		}
	}
	if _, err := tx.Exec(`DELETE FROM task_arguments WHERE seq IN (SELECT seq FROM tasks WHERE status = ?)`, string(status)); err != nil {
		return err
	}
	_, err := tx.Exec(`DELETE FROM tasks WHERE status = ?`, string(status))
	return err
}

// discard lets go of an active task whose row is gone. The mutex is held.
func (q *Queue) discard(e *entry) {
	q.retire(e)
	e.removed = true
	e.wake()
}
