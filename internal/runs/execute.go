package runs

import (
	"context"
	"errors"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/sandbox"
	"tct/internal/suite"
)

// The cases that end within this time make one write and one event.
const batchTime = 100 * time.Millisecond

// A record is a case as it is stored.
type record struct {
	Case
	behaviour, callsDiff string
	// result is nil for a removed case.
	result []byte
}

type ended struct {
	index  int
	result *suite.CaseResult
}

// execute runs a job and stores its cases. It leaves the run's final state for the caller to store.
func (r *Runner) execute(ctx context.Context, j *job) {
	err := r.play(ctx, j)
	switch run := j.run; {
	case err == nil && run.Done() == run.Total:
		run.Status = run.verdict()
	case errors.Is(context.Cause(ctx), errCancelled):
		run.Status = Cancelled
	case ctx.Err() != nil:
		run.Status = Interrupted
	default:
		run.Status, run.Error = Broken, diag.From(err)
	}
}

func (r *Runner) play(ctx context.Context, j *job) error {
	run, started := j.run, time.Now()
	// What has ended is kept even if the run is stopped.
	save := func(batch []record) error {
		run.DurationMs = sandbox.Milliseconds(time.Since(started))
		stored := *run
		if err := r.save(context.WithoutCancel(ctx), &stored, batch); err != nil {
			return err
		}
		*run = stored
		return nil
	}
	run.Status = Running
	if err := save(nil); err != nil {
		return err
	}
	s, err := suite.Load(j.file.Path)
	if err != nil {
		return err
	}
	previous, err := r.baseline(ctx, run, s.Cases)
	if err != nil {
		return err
	}
	run.Total, run.Previous = len(s.Cases), previous.id

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// There is room for every case, so that storing never holds up the ones being timed.
	results, options := make(chan ended, len(s.Cases)), r.options.Suite
	options.OnCase = func(index int, result *suite.CaseResult) { results <- ended{index, result} }
	var fault error
	go func() {
		defer close(results)
		_, fault = s.Run(ctx, options)
	}()
	for open := true; open; {
		var batch []record
		if batch, open = gather(results, run, previous); len(batch) > 0 && err == nil {
			if err = save(batch); err != nil {
				stop()
			}
		}
	}
	if err = errors.Join(err, fault); err != nil || run.Done() < run.Total {
		run.DurationMs = sandbox.Milliseconds(time.Since(started))
		return err
	}
	return save(previous.removed)
}

// gather returns the cases that end within batchTime, and whether more may follow.
func gather(results <-chan ended, run *Run, previous *baseline) (batch []record, open bool) {
	for due, held := time.After(batchTime), run.bytes; ; {
		select {
		case <-due:
			return batch, true
		case e, open := <-results:
			if !open {
				return batch, false
			}
			c := newRecord(e, maxRunBytes-held)
			previous.compare(&c)
			batch, held = append(batch, c), held+c.size()
		}
	}
}

// newRecord leaves the trace out if it needs more than room bytes.
func newRecord(e ended, room int) record {
	result := *e.result
	c := record{Case: Case{Number: e.index + 1, Name: result.Name, Status: Failed, DurationMs: result.DurationMs}}
	switch {
	case result.Skipped:
		c.Status = Skipped
	case result.Passed:
		c.Status = Passed
	case len(result.Failures) > 0:
		c.Reason = result.Failures[0].Message.Map(func(text string) string { return diag.Clip(text, 200) })
	}
	c.result = document.Marshal(&result, diag.BothLanguages())
	if result.Trace == nil {
		return c
	}
	c.Calls, c.behaviour = len(result.Trace.Calls()), result.Trace.Behaviour().String()
	if c.size() > room {
		result.Trace, result.Note = nil, diag.T(
			"The trace was not kept: a run keeps up to %d MiB. tct test --json prints them all.",
			"未保留该轨迹：每次运行最多保留 %d MiB。tct test --json 可输出全部轨迹。", maxRunBytes>>20)
		c.behaviour, c.result = "", document.Marshal(&result, diag.BothLanguages())
	}
	return c
}

func (c *record) size() int {
	return rowBytes + 2*len(c.Name) + len(c.behaviour) + len(c.callsDiff) + len(c.result)
}
