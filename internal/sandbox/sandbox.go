// Package sandbox is the one path of every call: resolve, coerce, validate, apply policy, run, mask and record.
package sandbox

import (
	"context"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/history"
	"tct/internal/registry"
	"tct/internal/schema"
	"tct/internal/tasks"
)

// Limits bound a call.
type Limits struct {
	Values      document.Limits
	ResultBytes int
	CallTimeout time.Duration
	TaskTimeout time.Duration
}

// A Sandbox checks and runs calls. It is safe for concurrent use once its fields are set.
type Sandbox struct {
	Registry *registry.Registry
	Secrets  *Secrets
	Limits   Limits
	Policy   Policy
	// Tasks opens the queue on first need.
	Tasks func(context.Context) (*tasks.Queue, error)
	// History is nil where calls are not kept.
	History *history.Log
	// Observe, if set, is told of each call that ends, with its secrets still in it.
	Observe func(Request, *Result)
	// Reveals leaves secrets in results, for a suite, whose checks need them and which masks what it reports.
	Reveals bool

	stage Stage
}

// A Request asks for one call.
type Request struct {
	Name string
	// Arguments may be nil for none.
	Arguments *document.Value
	// Async runs any method as a task.
	Async bool
	// Wait runs an asynchronous method to its end in place of submitting it.
	Wait bool
	// DryRun stops after validation and policy.
	DryRun bool
	// Raw skips coercion and validation.
	Raw bool
	// Agent means that a model asks, which may call only what is agentCallable.
	Agent bool
	// Origin names the door, and Browser the signed-in browser if there is one. Both go into the history.
	Origin  string
	Browser string
	// Timeout, unless zero, replaces every other time limit.
	Timeout time.Duration
	// Progress may be nil.
	Progress func(percent float64, message string)

	taskID string
}

// Run takes a request through the whole path, and returns its result with secrets masked.
// A call that fails is a result; an error means that the tester could not work, as when the queue is full.
func (s *Sandbox) Run(ctx context.Context, request Request) (*Result, error) {
	result, err := s.run(ctx, request)
	if err != nil {
		return nil, err
	}
	result = s.shown(result)
	if s.History != nil && !request.DryRun {
		s.record(request, result)
	}
	return result, nil
}

func (s *Sandbox) shown(result *Result) *Result {
	if s.Reveals {
		return result
	}
	return s.Secrets.MaskResult(result)
}

func (s *Sandbox) run(ctx context.Context, request Request) (*Result, error) {
	if request.Arguments.Type() <= document.Null {
		request.Arguments = document.NewObject()
	}
	method, failure := s.Registry.For(ctx, request.Name).Resolve(request.Name)
	started := time.Now()
	result := &Result{Name: diag.Clip(request.Name, 1000), Timestamp: started.UTC().Truncate(time.Millisecond)}
	checked := schema.Checked{Arguments: request.Arguments}
	if failure == nil {
		result.Name = method.Name
		checked, failure = s.admit(method, request)
	}
	result.Arguments, result.Coercions = checked.Arguments, checked.Coercions
	result.Problems, result.Warnings = checked.Problems, checked.Warnings
	if fault := s.Limits.Values.Check(request.Arguments); failure != nil && !fault.IsZero() {
		result.Arguments = nil // too deep to be written back
	}
	if failure == nil {
		result.Mocked, _ = s.route(method, result.Arguments)
	}
	switch {
	case failure != nil || request.DryRun:
		result.settle(failure)
	case !result.Mocked && (request.Async || method.Async && !request.Wait):
		if err := s.submit(ctx, request, result); err != nil {
			return nil, err
		}
	default:
		s.execute(ctx, method, request, result)
	}
	result.DurationMs = Milliseconds(time.Since(started))
	if s.Observe != nil && !request.DryRun && result.TaskID == "" {
		s.Observe(request, result)
	}
	return result, nil
}

// admit makes every decision that comes before a run, for runs and verdicts alike.
func (s *Sandbox) admit(method *registry.Method, request Request) (schema.Checked, *registry.Failure) {
	checked := schema.Checked{Arguments: request.Arguments}
	if request.Agent && method.PeopleOnly {
		return checked, &registry.Failure{Code: registry.CodeNotCallable, Message: diag.T(
			"%s is not open to models (agentCallable is false). Ask the user to run it.",
			"%s 不允许模型调用（agentCallable 为 false）。请让用户自己运行。", method.Name)}
	}
	unavailable := method.Unavailable
	if !request.Raw && unavailable.IsZero() {
		if err := method.Input.Err(); err != nil {
			unavailable = diag.From(err)
		}
	}
	if !unavailable.IsZero() {
		return checked, &registry.Failure{Code: registry.CodeUnavailable,
			Message: diag.T("%s is unavailable: %s", "%s 不可用：%s", method.Name, unavailable)}
	}
	options := schema.Options{Limits: s.Limits.Values, Aliases: method.Aliases}
	if !request.Raw && !method.Inferred {
		checked = method.Input.Check(request.Arguments, options)
	} else if checked.Problems = s.rawProblems(request.Arguments); !request.Raw && checked.Problems == nil {
		checked = checkInferred(method.Input, request.Arguments, options)
	}
	if len(checked.Problems) > 0 {
		return checked, invalidArguments(method, checked.Problems)
	}
	if denial := s.Policy.denial(method); denial != nil {
		return checked, denial
	}
	if mocked, refusal := s.route(method, checked.Arguments); mocked || refusal != nil {
		return checked, refusal
	}
	if !method.Tool.Unavailable.IsZero() {
		return checked, method.Tool.Failure()
	}
	if gatekeeper, ok := method.Tool.Source().(registry.Gatekeeper); ok {
		return checked, gatekeeper.Refuse(method, checked.Arguments)
	}
	return checked, nil
}

// rawProblems are the few things that no tool can be sent, even raw.
func (s *Sandbox) rawProblems(arguments *document.Value) []schema.Problem {
	fault := s.Limits.Values.Check(arguments)
	if arguments.Kind != document.Object {
		fault = diag.T("The arguments must be a JSON object.", "参数必须是 JSON 对象。")
	}
	if fault.IsZero() {
		return nil
	}
	return []schema.Problem{{Message: fault}}
}

func invalidArguments(method *registry.Method, problems []schema.Problem) *registry.Failure {
	return &registry.Failure{Code: registry.CodeInvalidArguments,
		Message: spellOut(diag.T("Invalid arguments for %s.", "%s 的参数无效。", method.Name), problems)}
}

// spellOut follows a message with the first few problems.
func spellOut(message diag.Text, problems []schema.Problem) diag.Text {
	const spelledOut = 5
	for _, problem := range problems[:min(len(problems), spelledOut)] {
		message = message.Then(problem.Message)
	}
	if more := len(problems) - spelledOut; more > 0 {
		message = message.Then(diag.T("There are %d more problems.", "另有 %d 个问题。", more))
	}
	return message
}

func (s *Sandbox) record(request Request, result *Result) {
	input := document.NewObject()
	if request.Arguments != nil && result.Arguments != nil {
		input = s.Secrets.MaskValue(request.Arguments)
	}
	result.ID = history.NewID()
	s.History.Add(history.Entry{
		ID: result.ID, Name: result.Name, Status: string(result.Status), CreatedAt: result.Timestamp,
		Origin: request.Origin, Browser: request.Browser, Raw: request.Raw,
		Input: input.JSON(), Result: document.Marshal(result, diag.BothLanguages()),
	})
}
