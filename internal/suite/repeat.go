package suite

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// Sampling says how to ask a model that may answer differently each time.
type Sampling struct {
	System  string          `json:"system" jsonschema_description:"The system prompt of a live model."`
	Repeat  int             `json:"repeat" jsonschema_description:"How many times to run the case."`
	MinPass *document.Value `json:"min_pass" jsonschema_description:"How many runs must pass: a share such as 0.8 or 80%, or a count above 1. All by default."`
}

// Runs sums up the runs of a case that is repeated or uses a real model.
type Runs struct {
	Runs     int     `json:"runs"`
	Passed   int     `json:"passed"`
	Needed   int     `json:"needed"`
	PassRate float64 `json:"passRate"`
	// Tokens are of all the runs together, and LatencyMs is the mean wait for one reply.
	Tokens    Tokens  `json:"tokens"`
	LatencyMs float64 `json:"latencyMs"`
}

// Tokens counts what a provider reports.
type Tokens struct {
	Input  int `json:"input"`
	Output int `json:"output"`
}

func (r *Runs) String() string {
	text := fmt.Sprintf("%d of %d runs passed, %d needed", r.Passed, r.Runs, r.Needed)
	if r.LatencyMs > 0 {
		text += fmt.Sprintf("; %d tokens in, %d out; %.0f ms a reply", r.Tokens.Input, r.Tokens.Output, r.LatencyMs)
	}
	return text
}

// prepareSampling works out how many runs there are, and how many must pass.
func (c *Case) prepareSampling(file *document.File) error {
	c.runs = cmp.Or(c.source.Repeat, c.Repeat, 1)
	if at := cmp.Or(c.Model.Get("repeat"), c.At.Get("repeat")); at != nil && cmp.Or(c.source.Repeat, c.Repeat) < 1 {
		return file.Error(at, diag.T(`"repeat" must be 1 or more`, `"repeat" 必须不小于 1`))
	}
	c.needed = c.runs
	given := cmp.Or(c.source.MinPass, c.MinPass)
	if given == nil {
		return nil
	}
	text, percent := strings.CutSuffix(given.Text, "%")
	least, err := strconv.ParseFloat(text, 64)
	switch {
	case percent:
		least *= float64(c.runs) / 100
	case least <= 1:
		least *= float64(c.runs)
	}
	const rounding = 1e-9 // 0.7 of 10 is a hair above 7
	if c.needed = int(math.Ceil(least - rounding)); err != nil || c.needed < 1 || c.needed > c.runs {
		return file.Error(given, diag.T(`"min_pass" must be a share above 0, such as 0.8 or 80%%, or a count up to %d`, `"min_pass" 必须是大于 0 的比例（如 0.8 或 80%%），或不超过 %d 的次数`, c.runs))
	}
	return nil
}

// sample runs the case as often as it asks. The result shows the first run that went as the whole did.
func (p *play) sample(ctx context.Context, result *CaseResult) {
	runs := &Runs{Runs: p.c.runs, Needed: p.c.needed}
	firstRun, replies := map[bool]*CaseResult{}, 0
	for i := 0; i < p.c.runs && (i == 0 || ctx.Err() == nil); i++ {
		p.perform(ctx)
		if p.c.Snapshot {
			result.Note = cmp.Or(p.run.snapshots.check(p), result.Note)
		}
		passed := len(p.failures) == 0
		if passed {
			runs.Passed++
		}
		if firstRun[passed] == nil {
			firstRun[passed] = &CaseResult{Trace: p.trace, Failures: p.failures}
		}
		result.DurationMs += p.trace.DurationMs
		for _, turn := range p.trace.Turns {
			if turn.LatencyMs > 0 {
				replies++
				runs.LatencyMs += turn.LatencyMs
				runs.Tokens = Tokens{runs.Tokens.Input + turn.Tokens.Input, runs.Tokens.Output + turn.Tokens.Output}
			}
		}
	}
	result.Passed = runs.Passed >= runs.Needed
	shown := cmp.Or(firstRun[result.Passed], firstRun[!result.Passed])
	result.Trace, p.failures = shown.Trace, shown.Failures
	if p.c.runs > 1 || p.live != nil {
		runs.PassRate, runs.LatencyMs = float64(runs.Passed)/float64(runs.Runs), runs.LatencyMs/float64(max(replies, 1))
		result.Runs = runs
	}
	if !result.Passed && p.c.runs > 1 {
		p.fail(cmp.Or(p.c.source.MinPass, p.c.MinPass), diag.T("%d of %d runs passed, and %d must", "%[2]d 次运行中有 %[1]d 次通过，需要 %[3]d 次", runs.Passed, runs.Runs, runs.Needed))
	}
	result.Failures = p.failures
}
