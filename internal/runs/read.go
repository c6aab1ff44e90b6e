package runs

import (
	"context"

	"github.com/go-json-experiment/json"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/store"
)

const casesWithResults = `suite_cases JOIN suite_results USING (run, number)`

// decoded scans a column of JSON into a value.
type decoded struct{ into any }

func (d decoded) Scan(column any) error {
	data, _ := column.([]byte) // anything else is refused as empty input
	return json.Unmarshal(data, d.into, document.Lenient)
}

func (r *Runner) runs(ctx context.Context, where string, args ...any) (runs []*Run, err error) {
	err = r.options.DB.Read(ctx, func(row store.Row) error {
		run := &Run{}
		runs = append(runs, run)
		return row.Scan(decoded{run}, &run.ID, &run.Suite, &run.Status)
	}, `SELECT summary, id, suite, status FROM suite_runs WHERE `+where+` ORDER BY id DESC`, args...)
	return runs, err
}

// Runs returns the runs that are kept of a suite, newest first.
func (r *Runner) Runs(ctx context.Context, file *File) ([]*Run, error) {
	return r.runs(ctx, `suite = ?`, file.absolute)
}

// Latest returns the newest run of each of these suites that has one.
func (r *Runner) Latest(ctx context.Context, files []*File) (map[*File]*Run, error) {
	runs, err := r.runs(ctx, `id IN (SELECT max(id) FROM suite_runs GROUP BY suite)`)
	bySuite, latest := map[string]*Run{}, map[*File]*Run{}
	for _, run := range runs {
		bySuite[run.Suite] = run
	}
	for _, file := range files {
		if run := bySuite[file.absolute]; run != nil {
			latest[file] = run
		}
	}
	return latest, err
}

// A Query chooses a page of a run's cases. Its empty fields choose all.
type Query struct {
	Run    int64
	Text   string
	Status Status
	Change Change
	// Page counts from 1; one out of range means the nearest.
	Page, PageSize int
}

// A Page is some of the cases that match a query.
type Page struct {
	Cases         []Case
	Number, Count int
}

// Cases lists failed cases first, then those that changed, each in the order of the file.
func (r *Runner) Cases(ctx context.Context, q Query) (page Page, err error) {
	const matching = ` FROM suite_cases WHERE run = ?1 AND (?2 = '' OR status = ?2)
		AND (?3 = '' OR change = ?3 OR ?3 = 'changed_calls' AND calls_changed) AND (?4 = '' OR instr(search, ?5))`
	args, total := []any{q.Run, string(q.Status), string(q.Change), q.Text, store.SearchKey(q.Text)}, 0
	if err := r.options.DB.Read(ctx, func(row store.Row) error { return row.Scan(&total) }, `SELECT count(*)`+matching, args...); err != nil {
		return page, err
	}
	page.Count = max(1, (total+q.PageSize-1)/q.PageSize)
	page.Number = min(max(q.Page, 1), page.Count)
	err = r.options.DB.Read(ctx, func(row store.Row) error {
		page.Cases = append(page.Cases, Case{})
		return row.Scan(decoded{&page.Cases[len(page.Cases)-1]})
	}, `SELECT summary`+matching+` ORDER BY rank, number LIMIT ?6 OFFSET ?7`, append(args, q.PageSize, (page.Number-1)*q.PageSize)...)
	return page, err
}

// Case returns one case of a run, or [ErrNotFound] if it has not ended or is not kept.
func (r *Runner) Case(ctx context.Context, run int64, number int) (detail *Detail, err error) {
	err = r.options.DB.Read(ctx, func(row store.Row) error {
		detail = &Detail{}
		return row.Scan(decoded{&detail.Case}, &detail.CallsDiff, decoded{&detail.Result})
	}, `SELECT summary, calls_diff, result FROM `+casesWithResults+` WHERE run = ? AND number = ?`, run, number)
	if err == nil && detail == nil {
		err = store.Refusal(ErrNotFound, diag.T("Run %d has no case %d.", "第 %d 次运行中没有第 %d 个用例。", run, number))
	}
	return detail, err
}
