package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

const (
	keptLogLines = 200
	logLineBytes = 4000
	// Laying data out costs its size times its depth.
	deepestResult  = 1000
	firstBackoff   = 200 * time.Millisecond
	longestBackoff = 30 * time.Second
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
	terms := s.Policy.terms(method)
	limit := s.timeLimit(method, request, terms)
	run := method.Tool.Source().Call
	if result.Mocked { // a rate limit spares the real tool, which a mock does too
		run, terms.rates = s.stage.Call, nil
	}
	for tries := 0; ; tries++ {
		if refused := terms.takeTurn(ctx, method, tries > 0 || request.taskID != ""); refused != nil {
			result.settle(refused)
			break
		}
		started := time.Now()
		output := attempt(ctx, run, call, limit)
		result.Data, result.Media, result.Messages = output.Data, output.Media, append(result.Messages, output.Messages...)
		result.StartupMs += Milliseconds(output.Startup)
		if output.Failure == nil && method.Output != nil && !result.Mocked {
			output.Failure = checkOutput(method, output.Data)
		}
		result.settle(output.Failure)
		if terms.retries == 0 {
			break
		}
		wait, again := terms.pause(tries, output.Failure, limit.Duration)
		result.Attempts = append(result.Attempts, Attempt{result.Status, result.Code, result.Error, Milliseconds(time.Since(started)), Milliseconds(wait)})
		if !again {
			break
		}
		if !sleep(ctx, wait) {
			result.settle(registry.Cancelled().Failure)
			break
		}
	}
	result.Logs = logs.lines()
}

// A timeLimit knows the setting that it comes from.
type timeLimit struct {
	time.Duration
	setting string
}

func (s *Sandbox) timeLimit(method *registry.Method, request Request, terms terms) timeLimit {
	if own := cmp.Or(request.Timeout, terms.timeout, method.Timeout); own != 0 {
		return timeLimit{own, "timeout"}
	}
	if method.Async || request.taskID != "" {
		return timeLimit{s.Limits.TaskTimeout, "limits.taskTimeout"}
	}
	return timeLimit{s.Limits.CallTimeout, "limits.callTimeout"}
}

// pause says whether to try again, and after how long. A tool that asks for more than the call's own time limit gets no retry.
func (t terms) pause(tries int, failure *registry.Failure, limit time.Duration) (wait time.Duration, again bool) {
	if failure == nil || !failure.Retryable || tries >= t.retries || failure.RetryAfter > max(limit, longestBackoff) {
		return 0, false
	}
	first := cmp.Or(t.backoff, firstBackoff)
	backoff := min(first<<min(tries, 16), max(first, longestBackoff))
	// The jitter keeps calls that failed together from coming back together.
	return max(failure.RetryAfter, backoff+rand.N(backoff/4+1)), true
}

func timedOut(name string, limit timeLimit) registry.Output {
	return registry.Fail(registry.CodeTimeout, diag.T("%s did not finish within %s and was stopped (%s).", "%s 未在 %s 内完成，已被终止（%s）。", name, limit.Duration, limit.setting))
}

// checkOutput holds data to the schema that its method declares.
func checkOutput(method *registry.Method, data jsontext.Value) *registry.Failure {
	value, err := document.ParseJSON(string(data))
	if err != nil || method.Output.Err() != nil {
		return nil
	}
	problems := method.Output.Validate(value)
	if len(problems) == 0 {
		return nil
	}
	return &registry.Failure{Code: registry.CodeToolError,
		Message: spellOut(diag.T("The result of %s breaks its own outputSchema.", "%s 的结果不符合它自己的 outputSchema。", method.Name), problems)}
}

// attempt calls a source once, within a time limit.
func attempt(ctx context.Context, run func(context.Context, registry.Call) registry.Output, call registry.Call, limit timeLimit) (output registry.Output) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit.Duration, errTimeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			output = registry.Fail(registry.CodeToolError, diag.Plain(fmt.Sprint("The tool panicked: ", cause)))
		}
	}()
	output = run(ctx, call)
	messages := output.Messages
	switch {
	case errors.Is(context.Cause(ctx), errTimeout):
		output = timedOut(call.Method.Name, limit)
		output.Failure.Retryable = call.Method.ReadOnly // any other call may have had its effect
	case ctx.Err() != nil:
		output = registry.Cancelled()
	case len(output.Data) > call.MaxOutput:
		output = registry.TooLarge(call.MaxOutput)
	case len(output.Data) == 0:
		output.Data = nil
	case document.Deeper(output.Data, deepestResult):
		output = registry.Fail(registry.CodeTooLarge, diag.T("The result is nested more than %d levels deep.", "结果的嵌套超过了 %d 层。", deepestResult))
	}
	output.Messages = messages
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
