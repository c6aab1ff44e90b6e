package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"tct/internal/diag"
	"tct/internal/registry"
)

const (
	keptLogLines = 200
	logLineBytes = 4000
)

var errTimeout = errors.New("time limit")

// execute runs an admitted call and fills in its result.
func (s *Sandbox) execute(ctx context.Context, method *registry.Method, request Request, result *Result) {
	logs := callLog{secrets: s.Secrets}
	call := registry.Call{
		Method: method, Arguments: result.Arguments, TaskID: request.taskID, MaxOutput: s.Limits.ResultBytes,
		Log: logs.add,
		Progress: func(percent float64, message string) {
			if request.Progress != nil {
				request.Progress(percent, s.Secrets.Mask(message))
			}
		},
	}
	limit := s.Limits.CallTimeout
	if method.Async || request.taskID != "" {
		limit = s.Limits.TaskTimeout
	}
	output := attempt(ctx, method.Tool.Source(), call, cmp.Or(method.Timeout, limit))
	result.Data, result.StartupMs, result.Logs = output.Data, milliseconds(output.Startup), logs.lines()
	result.settle(output.Failure)
}

// attempt calls a source once, within a time limit.
func attempt(ctx context.Context, source registry.Source, call registry.Call, limit time.Duration) (output registry.Output) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errTimeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			output = registry.Fail(registry.CodeToolError, diag.Plain(fmt.Sprint("The tool panicked: ", cause)))
		}
	}()
	output = source.Call(ctx, call)
	switch {
	case errors.Is(context.Cause(ctx), errTimeout):
		output = registry.Fail(registry.CodeTimeout,
			diag.T("%s did not finish within %s and was stopped.", "%s 未在 %s 内完成，已被终止。", call.Method.Name, limit))
		output.Failure.Retryable = true
	case ctx.Err() != nil:
		output = registry.Fail(registry.CodeCancelled, diag.T("The call was cancelled.", "调用已取消。"))
	case len(output.Data) > call.MaxOutput:
		output = registry.TooLarge(call.MaxOutput)
	}
	return output
}

// callLog keeps the last lines that a tool printed.
type callLog struct {
	secrets *Secrets
	mu      sync.Mutex
	kept    []string
}

func (l *callLog) add(line string) {
	// Masked first, since cutting could leave half a secret.
	line = diag.Clip(l.secrets.Mask(line), logLineBytes)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.kept = append(l.kept[max(0, len(l.kept)-keptLogLines+1):], line)
}

func (l *callLog) lines() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.kept)
}
