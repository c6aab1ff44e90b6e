package history

import (
	"context"
	"errors"
	"math"
	"time"

	"tct/internal/diag"
	"tct/internal/store"
)

// Kinds of error, for [errors.Is]. The errors returned also wrap a [diag.Text] with the details.
var (
	ErrNotFound = errors.New("no such call")
	ErrCursor   = store.ErrCursor
)

// A Query selects calls. Empty fields select all.
type Query struct {
	Browser string
	// Text is looked for in the id and the name, in any case.
	Text   string
	Status string
	// Cursor is that of the previous page.
	Cursor string
	// Limit is 50 if zero, and at most 1,000.
	Limit int
	// MaxResult, unless zero, leaves larger results and their inputs unread and nil.
	MaxResult int
}

// A Page is a run of calls, newest first.
type Page struct {
	Entries []Entry `json:"calls"`
	// Cursor leads to the next page, and is empty on the last.
	Cursor string `json:"cursor"`
}

// selectEntries takes the size of the largest result to read.
const selectEntries = `SELECT seq, id, name, status, origin, coalesce(browser, ''), raw, created_at, size,
	CASE WHEN size <= ?1 THEN input END, CASE WHEN size <= ?1 THEN result END`

const everyCall = ` FROM calls LEFT JOIN browser_calls USING (seq)`

// Get returns one call, whole.
func (l *Log) Get(ctx context.Context, id string) (Entry, error) { return l.Peek(ctx, id, math.MaxInt) }

// Peek is [Log.Get] with the bound of [Query.MaxResult].
func (l *Log) Peek(ctx context.Context, id string, maxResult int) (Entry, error) {
	page, err := l.read(ctx, 1, selectEntries+everyCall+` WHERE id = ?`, maxResult, id)
	if err != nil {
		return Entry{}, err
	}
	if len(page.Entries) == 0 {
		return Entry{}, store.Refusal(ErrNotFound, diag.T("the history holds no call %q; old calls are removed as new ones come",
			"历史记录中没有调用 %q；较早的调用会随新调用的加入而被移除", diag.Clip(id, 80)))
	}
	return page.Entries[0], nil
}

// List returns one page of the calls that match.
func (l *Log) List(ctx context.Context, query Query) (Page, error) {
	before, err := store.ParseCursor(query.Cursor)
	if err != nil {
		return Page{}, err
	}
	if query.MaxResult == 0 {
		query.MaxResult = math.MaxInt
	}
	statement, args := selectEntries+everyCall+` WHERE seq < ?`, []any{query.MaxResult, before}
	if query.Browser != "" {
		statement = selectEntries + ` FROM browser_calls CROSS JOIN calls USING (seq) WHERE seq < ? AND browser = ?`
		args = append(args, query.Browser)
	}
	if query.Status != "" {
		statement, args = statement+` AND status = ?`, append(args, query.Status)
	}
	if query.Text != "" {
		statement, args = statement+` AND instr(search, ?)`, append(args, store.SearchKey(query.Text))
	}
	return l.read(ctx, store.PageSize(query.Limit), statement+` ORDER BY seq DESC`, args...)
}

func (l *Log) read(ctx context.Context, limit int, statement string, args ...any) (Page, error) {
	if l.queued.Load() > 0 {
		if err := l.db.Flush(ctx); err != nil {
			return Page{}, err
		}
	}
	page := Page{Entries: []Entry{}}
	var seq int64
	err := l.db.Read(ctx, func(row store.Row) error {
		if len(page.Entries) == limit {
			page.Cursor = store.Cursor(seq)
			return store.ErrEnough
		}
		var e Entry
		var created int64
		err := row.Scan(&seq, &e.ID, &e.Name, &e.Status, &e.Origin, &e.Browser, &e.Raw, &created, &e.Size,
			(*[]byte)(&e.Input), (*[]byte)(&e.Result))
		e.CreatedAt = time.UnixMicro(created).UTC()
		page.Entries = append(page.Entries, e)
		return err
	}, statement, args...)
	return page, err
}
