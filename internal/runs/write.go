package runs

import (
	"context"
	"maps"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/events"
	"tct/internal/store"
)

// The oldest runs go once a suite has more than KeptRuns, or all suites' runs hold more than KeptBytes.
const (
	KeptRuns  = 20
	KeptBytes = 256 << 20
)

const (
	// Past this, a run keeps its cases' verdicts without their traces.
	maxRunBytes = KeptBytes / 2
	// rowBytes is about what a row holds besides its texts.
	rowBytes = 256
)

// save stores a run with some more of its cases, which it counts in, and then publishes an event.
func (r *Runner) save(ctx context.Context, run *Run, batch []record) error {
	run.Changes = maps.Clone(run.Changes)
	size := 0
	for _, c := range batch {
		run.count(c.Case)
		size += c.size()
	}
	run.bytes += size
	err := r.options.DB.Write(ctx, store.Change{Size: size, Apply: func(tx *store.Tx) error {
		for _, c := range batch {
			if err := c.insert(tx, run.ID); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`INSERT OR REPLACE INTO suite_runs (id, suite, status, bytes, summary) VALUES (?, ?, ?, ?, ?)`,
			run.ID, run.Suite, string(run.Status), rowBytes+run.bytes, encoded(run))
		if err != nil || run.Active() {
			return err
		}
		return prune(tx)
	}})
	if err == nil {
		r.options.Bus.Publish(events.Event{Type: Event})
	}
	return err
}

func encoded(value any) []byte { return document.Marshal(value, diag.BothLanguages()) }

func (c *record) insert(tx *store.Tx, run int64) error {
	rank := 2
	if c.Status == Failed {
		rank = 0
	} else if c.Change != "" || c.CallsChanged {
		rank = 1
	}
	_, err := tx.Exec(`INSERT INTO suite_cases (run, rank, number, status, change, calls_changed, search, summary) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		run, rank, c.Number, string(c.Status), string(c.Change), c.CallsChanged, store.SearchKey(c.Name), encoded(c.Case))
	if err != nil || c.result == nil {
		return err
	}
	_, err = tx.Exec(`INSERT INTO suite_results (run, number, behaviour, calls_diff, result) VALUES (?, ?, ?, ?, ?)`,
		run, c.Number, c.behaviour, c.callsDiff, c.result)
	return err
}

func prune(tx *store.Tx) error {
	// The newest run that has ended always stays.
	const stale = `(SELECT id FROM (
		SELECT id, bytes, row_number() OVER (PARTITION BY suite ORDER BY id DESC) AS age, sum(bytes) OVER (ORDER BY id DESC) AS held
		FROM suite_runs WHERE status NOT IN ('pending', 'running')) WHERE age > ? OR held > ? AND held > bytes)`
	for _, query := range []string{
		`DELETE FROM suite_results WHERE run IN ` + stale,
		`DELETE FROM suite_cases WHERE run IN ` + stale,
		`DELETE FROM suite_runs WHERE id IN ` + stale,
	} {
		if _, err := tx.Exec(query, KeptRuns, KeptBytes); err != nil {
			return err
		}
	}
	return nil
}
