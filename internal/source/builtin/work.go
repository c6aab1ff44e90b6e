package builtin

import (
	"context"
	"fmt"
	"time"

	"tct/internal/diag"
	"tct/internal/registry"
)

const workStep = 100 * time.Millisecond

type workArgs struct {
	Duration   float64 `json:"duration" jsonschema:"default=5,minimum=0,maximum=86400" jsonschema_description:"How long to work, in seconds. Fractions are allowed."`
	ShouldFail bool    `json:"shouldFail" jsonschema:"default=false" jsonschema_description:"Fail halfway."`
}

type workReport struct {
	Success  bool    `json:"success"`
	Message  string  `json:"message"`
	Duration float64 `json:"duration"`
	Steps    int     `json:"steps"`
	TaskID   string  `json:"taskId,omitzero"`
}

// simulateWork waits in steps. Each is timed from the start, so slow progress reports do not add up.
func simulateWork(ctx context.Context, call registry.Call, args workArgs) (any, error) {
	total := time.Duration(args.Duration * float64(time.Second)).Round(time.Microsecond)
	steps := max(1, int((total+workStep-1)/workStep))
	end := total
	if args.ShouldFail {
		end /= 2
	}
	start := time.Now()
	for step := 1; step <= steps; step++ {
		due := min(time.Duration(step)*workStep, total)
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(due, end) - time.Since(start)):
		}
		if args.ShouldFail && due >= end {
			call.Progress(50, "Failing halfway")
			return nil, diag.T(`The work failed halfway, as "shouldFail" asked.`, `按 "shouldFail" 的要求，任务在中途失败。`)
		}
		call.Progress(float64(100*step/steps), fmt.Sprintf("Step %d of %d", step, steps))
	}
	return workReport{true, fmt.Sprintf("Finished after %v.", total), args.Duration, steps, call.TaskID}, nil
}
