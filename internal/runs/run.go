// Package runs runs suites in the background, one at a time, and keeps each run with its traces
// and with what changed since the suite's previous run.
package runs

import (
	"time"

	"tct/internal/diag"
	"tct/internal/suite"
)

// Event is the type of the event that says that a run has changed.
const Event = "suite-run"

// ErrNotFound marks a suite that was not found, or a run or case that is not kept.
var ErrNotFound = diag.T("not found", "未找到")

// Status is the state of a run or of a case.
type Status string

// A case, like a run that reached its end, has passed, failed or been skipped.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	Pending Status = "pending"
	Running Status = "running"
	// Broken is a run whose suite could not be read or prepared, or whose results could not be saved.
	Broken    Status = "error"
	Cancelled Status = "cancelled"
	// Interrupted is a run that the server did not live to finish.
	Interrupted Status = "interrupted"
)

// A Change is how a case differs from the previous run.
type Change string

// ChangedCalls may hold of a case besides one of the others.
const (
	NewlyFailing Change = "newly_failing"
	Fixed        Change = "fixed"
	ChangedCalls Change = "changed_calls"
	Added        Change = "new"
	Removed      Change = "removed"
)

// Changes lists the kinds of change, the gravest first.
var Changes = []Change{NewlyFailing, Fixed, ChangedCalls, Added, Removed}

// A Run is one run of one suite.
type Run struct {
	ID     int64  `json:"-"`
	Status Status `json:"-"`
	// Suite is the file's absolute path.
	Suite      string    `json:"-"`
	CreatedAt  time.Time `json:"createdAt"`
	DurationMs float64   `json:"durationMs"`
	Total      int       `json:"total"`
	Passed     int       `json:"passed"`
	Failed     int       `json:"failed"`
	Skipped    int       `json:"skipped"`
	// Previous is the suite's last run before this one to reach its end, or 0. Changes counts the differences from it.
	Previous int64          `json:"previous"`
	Changes  map[Change]int `json:"changes"`
	Error    diag.Text      `json:"error"`

	bytes int
}

// Active reports whether the run is still to end.
func (r *Run) Active() bool { return r.Status == Pending || r.Status == Running }

// Done returns how many cases have ended.
func (r *Run) Done() int { return r.Passed + r.Failed + r.Skipped }

// A Case is a case's line in a run. One that was removed has no status.
type Case struct {
	// Number counts from 1, in the order of the file. Removed cases follow the others.
	Number     int     `json:"number"`
	Name       string  `json:"name"`
	Status     Status  `json:"status"`
	DurationMs float64 `json:"durationMs"`
	Calls      int     `json:"calls"`
	// Reason is the start of the first failure.
	Reason       diag.Text `json:"reason,omitzero"`
	Change       Change    `json:"change,omitzero"`
	CallsChanged bool      `json:"callsChanged,omitzero"`
	// PreviousNumber is the case's number in the previous run, or 0.
	PreviousNumber int `json:"previousNumber,omitzero"`
}

// A Detail is all that is kept of one case.
type Detail struct {
	Case
	Result *suite.CaseResult
	// CallsDiff is the calls dropped and added since the previous run.
	CallsDiff string
}

func (r *Run) count(c Case) {
	switch c.Status {
	case Passed:
		r.Passed++
	case Failed:
		r.Failed++
	case Skipped:
		r.Skipped++
	}
	if c.Change != "" {
		r.Changes[c.Change]++
	}
	if c.CallsChanged {
		r.Changes[ChangedCalls]++
	}
}

func (r *Run) verdict() Status {
	switch {
	case r.Failed > 0:
		return Failed
	case r.Passed > 0:
		return Passed
	default:
		return Skipped
	}
}
