package runs

import (
	"context"

	"tct/internal/document"
	"tct/internal/store"
	"tct/internal/suite"
)

// A baseline is the run that another is compared with. Its id is 0 if there is none.
type baseline struct {
	id int64
	// same holds, for each of the suite's present cases, what it was then, or nil.
	same    []*record
	removed []record
}

// baseline reads the suite's last run that reached its end. Cases are paired by name, and namesakes in order.
func (r *Runner) baseline(ctx context.Context, run *Run, cases []*suite.Case) (*baseline, error) {
	b := &baseline{same: make([]*record, len(cases))}
	err := r.options.DB.Read(ctx, func(row store.Row) error { return row.Scan(&b.id) },
		`SELECT coalesce(max(id), 0) FROM suite_runs WHERE suite = ? AND status IN ('passed', 'failed', 'skipped')`, run.Suite)
	if err != nil {
		return nil, err
	}
	unpaired := map[string][]int{}
	for i, c := range cases {
		unpaired[c.Name] = append(unpaired[c.Name], i)
	}
	return b, r.options.DB.Read(ctx, func(row store.Row) error {
		var was record
		if err := row.Scan(decoded{&was.Case}, &was.behaviour); err != nil {
			return err
		}
		if indexes := unpaired[was.Name]; len(indexes) > 0 {
			b.same[indexes[0]], unpaired[was.Name] = &was, indexes[1:]
		} else {
			gone := Case{Number: len(cases) + len(b.removed) + 1, Name: was.Name, Change: Removed, PreviousNumber: was.Number}
			b.removed = append(b.removed, record{Case: gone})
		}
		return nil
	}, `SELECT summary, behaviour FROM `+casesWithResults+` WHERE run = ? ORDER BY number`, b.id)
}

// compare notes in c how it differs from what it was.
func (b *baseline) compare(c *record) {
	was := b.same[c.Number-1]
	if was == nil {
		if b.id != 0 {
			c.Change = Added
		}
		return
	}
	c.PreviousNumber = was.Number
	switch {
	case c.Status == Failed && was.Status != Failed:
		c.Change = NewlyFailing
	case c.Status == Passed && was.Status == Failed:
		c.Change = Fixed
	}
	if c.behaviour != was.behaviour && c.behaviour != "" && was.behaviour != "" {
		// Both were written by Value.String, so they parse.
		before, _ := document.ParseJSON(was.behaviour)
		after, _ := document.ParseJSON(c.behaviour)
		c.callsDiff = suite.DiffBehaviour(before, after)
		c.CallsChanged = c.callsDiff != ""
	}
}
