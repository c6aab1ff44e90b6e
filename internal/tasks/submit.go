package tasks

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/store"
)

// Submit returns a new pending task once it is committed, or [ErrFull].
func (q *Queue) Submit(ctx context.Context, s Submission) (Task, error) {
	if len(s.Arguments) == 0 {
		s.Arguments = jsontext.Value("{}")
	}
	if !wellFormed(s.Arguments) {
		return Task{}, diag.T("the arguments of %s are not valid JSON", "%s 的参数不是有效的 JSON", s.Name)
	}
	return q.submit(ctx, s, "")
}

// Retry submits a failed, cancelled or interrupted task again and returns the new task.
func (q *Queue) Retry(ctx context.Context, id string) (Task, error) {
	e, err := q.find(ctx, id)
	if err != nil {
		return Task{}, err
	}
	old, err := q.whole(ctx, e)
	if err != nil {
		return Task{}, err
	}
	if !old.Status.Retryable() {
		return Task{}, notRetryable(old)
	}
	unmasked := q.unmasked(id)
	if e.masked && unmasked == nil {
		return Task{}, secretsGone(id)
	}
	return q.submit(ctx, Submission{Name: old.Name, Arguments: old.Arguments, Unmasked: unmasked, Raw: old.Raw, Origin: old.Origin}, id)
}

func (q *Queue) submit(ctx context.Context, s Submission, retriedFrom string) (Task, error) {
	if !q.reserve() {
		return Task{}, queueFull(q.limits.Pending)
	}
	task := Task{Name: s.Name, Arguments: s.Arguments, Status: Pending, RetriedFrom: retriedFrom, Raw: s.Raw, Origin: s.Origin}
	e := &entry{masked: len(s.Unmasked) > 0}
	_, err := q.commit(ctx, transition{size: len(s.Arguments), apply: func(tx *store.Tx) (bool, error) {
		q.lastSeq++
		e.seq, e.id = q.lastSeq, newID(q.lastSeq)
		task.ID, task.CreatedAt = e.id, now()
		_, err := tx.Exec(`INSERT INTO tasks (seq, id, name, search, status, raw, masked, origin, retried_from, created_at)
			VALUES (?, ?, ?, ?, 'pending', ?, ?, ?, ?, ?)`,
			e.seq, e.id, s.Name, store.SearchKey(e.id, s.Name), s.Raw, e.masked, s.Origin, retriedFrom, task.CreatedAt.UnixMicro())
		if err == nil {
			_, err = tx.Exec(`INSERT INTO task_arguments (seq, arguments) VALUES (?, ?)`, e.seq, []byte(s.Arguments))
		}
		return true, err
	}, committed: func() {
		e.task = task
		if len(s.Arguments) > smallValue {
			e.task.Arguments = nil
		}
		if e.masked {
			q.secrets[e.id] = secret{s.Unmasked, Pending}
		}
		q.submitting--
		q.counts[Pending]++
		q.admit(e)
		q.announce(e)
	}, failed: func(error) { q.submitting-- }})
	if err != nil {
		return Task{}, err
	}
	return task, nil
}

// reserve takes a place among the pending tasks, if there is one.
func (q *Queue) reserve() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.counts[Pending]+q.submitting >= q.limits.Pending {
		return false
	}
	q.submitting++
	return true
}

func (q *Queue) unmasked(id string) jsontext.Value {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.secrets[id].arguments
}

// wellFormed keeps one broken value from making every list that holds it unwritable.
func wellFormed(value jsontext.Value) bool {
	return value.IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
