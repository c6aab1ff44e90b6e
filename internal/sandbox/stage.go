package sandbox

import (
	"context"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
	"tct/internal/registry"
)

// CodeMalformed is the code of a call that could not be read from a model's reply.
const CodeMalformed = Code(parser.Malformed)

// A Stage is the mocks of one suite case, and its say on what else may run.
type Stage interface {
	// Route says whether a mock answers a valid call, and if none does, whether it is refused. It changes nothing.
	Route(method *registry.Method, arguments *document.Value) (mocked bool, refusal *registry.Failure)
	// Call gives the mock's answer.
	Call(ctx context.Context, call registry.Call) registry.Output
}

// OnStage returns a sandbox like this one, whose calls go through a stage.
func (s *Sandbox) OnStage(stage Stage) *Sandbox {
	derived := *s
	derived.stage = stage
	return &derived
}

func (s *Sandbox) route(method *registry.Method, arguments *document.Value) (mocked bool, refusal *registry.Failure) {
	if s.stage == nil {
		return false, nil
	}
	return s.stage.Route(method, arguments)
}

// RunParsed runs a model's call to its end. Whatever is wrong with the call becomes a result that the model could read.
func (s *Sandbox) RunParsed(ctx context.Context, verdict Verdict, request Request) *Result {
	if verdict.Resolved != nil {
		request.Name, request.Arguments, request.Agent = verdict.Name, verdict.Input, true
		return s.RunToEnd(ctx, request)
	}
	name, failure := verdict.Title(), &registry.Failure{Code: verdict.Status}
	for _, d := range verdict.Diagnostics {
		if d.Severity == diag.Error {
			failure.Message = failure.Message.Then(d.Message).Then(d.Fix)
		}
	}
	if method, _ := s.Registry.Catalog().Terse().ResolveParts(verdict.Tool, verdict.Method); method != nil && Code(verdict.Status) == CodeMalformed {
		name = method.Name
	}
	return s.refused(name, verdict.Raw, failure)
}

func (s *Sandbox) refused(name string, arguments *document.Value, failure *registry.Failure) *Result {
	result := &Result{Name: name, Arguments: arguments, Timestamp: time.Now().UTC().Truncate(time.Millisecond)}
	result.settle(failure)
	return s.shown(result)
}

// RunToEnd is [Sandbox.Run] that waits for an asynchronous method's task, and gives that task's result.
// If the tester cannot work, the result is unavailable.
func (s *Sandbox) RunToEnd(ctx context.Context, request Request) *Result {
	result, err := s.Run(ctx, request)
	if err == nil && result.TaskID != "" {
		result, err = s.awaitTask(ctx, result, request.Timeout)
	}
	if err != nil {
		return s.refused(request.Name, request.Arguments, &registry.Failure{Code: registry.CodeUnavailable, Message: diag.From(err)})
	}
	return result
}

func (s *Sandbox) awaitTask(ctx context.Context, receipt *Result, limit time.Duration) (*Result, error) {
	queue, err := s.Tasks(ctx)
	if err != nil {
		return nil, err
	}
	waiting := ctx
	if limit > 0 {
		var stop context.CancelFunc
		waiting, stop = context.WithTimeout(ctx, limit)
		defer stop()
	}
	task, err := queue.Wait(waiting, receipt.TaskID, nil)
	receipt.Data, receipt.DurationMs = nil, Milliseconds(time.Since(receipt.Timestamp))
	switch {
	case waiting.Err() != nil:
		_, _ = queue.Cancel(context.WithoutCancel(ctx), receipt.TaskID) // it may have just ended
		if receipt.settle(registry.Cancelled().Failure); ctx.Err() == nil {
			receipt.settle(timedOut(receipt.Name, timeLimit{limit, "timeout"}).Failure)
		}
	case err != nil:
		return nil, err
	case task.Result.Kind() != '{':
		receipt.settle(registry.Cancelled().Failure)
	default:
		ended, err := DecodeResult(task.Result)
		ended.TaskID, ended.Coercions = receipt.TaskID, receipt.Coercions
		return ended, err
	}
	return receipt, nil
}
