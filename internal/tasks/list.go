package tasks

import (
	"context"
	"strings"

	"tct/internal/store"
)

// A Query selects tasks. Empty fields select all.
type Query struct {
	Status Status
	// Text is looked for in the id and the name, in any case and with no wildcards.
	Text string
	// Limit is 50 if zero, and at most 1,000.
	Limit int
	// Cursor is that of the previous page.
	Cursor string
	// Brief leaves Arguments and Result out, unread.
	Brief bool
}

// A Page is a run of tasks, newest first.
type Page struct {
	Tasks []Task `json:"tasks"`
	// Counts are of all tasks, whatever the query.
	Counts Counts `json:"counts"`
	// Cursor leads to the next page, and is empty on the last.
	Cursor string `json:"cursor"`
}

// Counts says how many tasks there are, without reading the database.
func (q *Queue) Counts() Counts {
	q.mu.Lock()
	defer q.mu.Unlock()
	n := q.counts
	counts := Counts{Pending: n[Pending], Running: n[Running], Completed: n[Completed],
		Failed: n[Failed], Cancelled: n[Cancelled], Interrupted: n[Interrupted]}
	for _, count := range n {
		counts.Total += count
	}
	return counts
}

// List returns one page of the tasks that match, or [ErrCursor].
func (q *Queue) List(ctx context.Context, query Query) (Page, error) {
	before, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return Page{}, err
	}
	limit, started := store.PageSize(query.Limit), q.started()
	// A row that says running may have failed in memory. Such rows are read in addition, and sorted out below.
	statuses, spare := []Status{query.Status}, 0
	for _, task := range started {
		if task.Status != Running {
			spare = len(started)
		}
	}
	if query.Status == "" {
		statuses = Statuses
	} else if query.Status == Failed && spare > 0 {
		statuses = append(statuses, Running)
	}

	page := Page{Tasks: []Task{}, Counts: q.Counts()}
	var last int64
	statement, args := query.statement(statuses, before, limit+spare+1)
	err = q.db.Read(ctx, func(row store.Row) error {
		e, err := scan(row)
		if err != nil {
			return err
		}
		t := &e.task
		if newer, ok := started[e.id]; ok && t.Status == Running {
			t.Status, t.Progress, t.Message, t.CompletedAt = newer.Status, newer.Progress, newer.Message, newer.CompletedAt
		}
		if query.Status != "" && t.Status != query.Status {
			return nil
		}
		if len(page.Tasks) == limit {
			page.Cursor = store.Cursor(last)
			return store.ErrEnough
		}
		page.Tasks, last = append(page.Tasks, *t), e.seq
		return nil
	}, statement, args...)
	return page, err
}

// started copies the tasks that memory knows better than the database.
func (q *Queue) started() map[string]Task {
	q.mu.Lock()
	defer q.mu.Unlock()
	tasks := make(map[string]Task, len(q.running))
	for id, e := range q.running {
		tasks[id] = e.task
	}
	return tasks
}

// statement merges one walk of the index for each status, so only the page's own rows are read.
func (query Query) statement(statuses []Status, before int64, limit int) (string, []any) {
	var walks []string
	var args []any
	for _, status := range statuses {
		walk := `SELECT seq FROM tasks INDEXED BY tasks_by_status WHERE status = ? AND seq < ?`
		args = append(args, string(status), before)
		if query.Text != "" {
			walk, args = walk+` AND instr(search, ?)`, append(args, store.SearchKey(query.Text))
		}
		walks = append(walks, walk)
	}
	large := `arguments, result, NULL`
	if query.Brief {
		large = `NULL, NULL, NULL`
	}
	return selectTasks(large) + ` WHERE seq IN (` + strings.Join(walks, ` UNION ALL `) + ` ORDER BY seq DESC LIMIT ?) ORDER BY seq DESC`,
		append(args, limit)
}
