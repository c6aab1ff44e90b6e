package suite

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/model"
	"tct/internal/parser"
	"tct/internal/sandbox"
)

// A play is one case being run.
type play struct {
	run     *run
	c       *Case
	index   int
	binding binding
	script  []model.Turn
	// live is nil unless a real model is asked.
	live *model.Live

	// stepAside is called before the case waits for something, to let another case start.
	stepAside func()

	stage    *stage
	box      *sandbox.Sandbox
	trace    *Trace
	failures []Failure
	// snapped means that a run of this case has matched or stored its snapshot.
	snapped bool
	// fresh holds the real tools that this case has to itself.
	fresh map[string]bool
}

func (p *play) result(ctx context.Context) *CaseResult {
	result := &CaseResult{Name: p.c.Name, File: p.run.Path(), Line: p.c.start.Line}
	if p.c.Skip {
		result.Skipped, result.Note = true, diag.Plain("skip: true")
		return result
	}
	if p.c.source.Live != "" && p.live == nil {
		result.Skipped, result.Note = true, diag.T("it asks a real model; run it with --live", "该用例使用真实模型；请加上 --live 运行")
		return result
	}
	p.sample(ctx, result)
	return result
}

// perform runs the case once, checks it, and masks its trace.
func (p *play) perform(ctx context.Context) {
	p.stage, p.failures, p.fresh = &stage{binding: p.binding, forPeople: len(p.c.Steps) > 0, stepAside: p.stepAside}, nil, nil
	p.box = p.run.box.OnStage(p.stage)
	p.trace = &Trace{ID: strings.ToLower(rand.Text()[:16]), Case: p.c.Name, Trigger: p.run.Trigger, User: p.c.User, StartedAt: time.Now()}
	switch {
	case len(p.c.Steps) > 0:
		p.chain(ctx)
	case len(p.agent()) > 0:
		p.runAgent(ctx)
	case p.live != nil:
		p.converse(ctx)
	default:
		p.followScript(ctx)
	}
	p.trace.DurationMs, p.trace.StartedAt = p.trace.sinceStart(), p.trace.StartedAt.UTC().Truncate(time.Millisecond)
	p.checkCase()
	p.trace.mask(p.box.Secrets)
}

func (p *play) fail(at *document.Value, message diag.Text) {
	p.failures = append(p.failures, Failure{p.box.Secrets.MaskText(message), p.run.Path(), p.position(cmp.Or(at, p.c.At))})
}

// position counts from the case's own line where it can, since counting from the top for each failure would be quadratic.
func (p *play) position(at *document.Value) diag.Position {
	text, start := p.run.file.Text, p.c.At.Span.Start
	if at.Span.Start < start { // an alias of something above
		return p.run.file.Position(at)
	}
	position := diag.NewLocator(text[start:at.Span.Start]).Position(at.Span.Start - start)
	if position.Line == 1 {
		position.Column += p.c.start.Column - 1
	}
	position.Line += p.c.start.Line - 1
	return position
}

func (p *play) followScript(ctx context.Context) {
	for _, scripted := range p.script {
		if ctx.Err() != nil {
			return
		}
		p.takeTurn(ctx, scripted.Raw(), scripted.Words(p.lastResult))
	}
}

func (p *play) lastResult() string {
	calls := p.trace.Calls()
	if len(calls) == 0 {
		return ""
	}
	return calls[len(calls)-1].Text()
}

// readTurn adds one reply of the model to the trace, with its calls, which have no results yet. A turn without calls is an answer.
func (p *play) readTurn(ctx context.Context, reply, words string) (turn *Turn, verdicts []sandbox.Verdict) {
	turn = &Turn{Reply: reply, Say: words}
	if reply != "" {
		report := p.run.box.Judge(ctx, reply, parser.Options{})
		turn.Diagnostics, turn.Tokens = report.Diagnostics, Tokens(report.Usage)
		for _, verdict := range report.Calls {
			turn.Diagnostics = append(turn.Diagnostics, verdict.Diagnostics...)
		}
		verdicts = slices.DeleteFunc(report.Calls, func(v sandbox.Verdict) bool { return v.Status == string(parser.Ignored) })
		if len(verdicts) == 0 {
			words = cmp.Or(words, report.Answer)
		}
	}
	p.trace.Turns, p.trace.Answer = append(p.trace.Turns, turn), nil
	if len(verdicts) == 0 || words != "" {
		p.trace.Answer = &words
	}
	for _, verdict := range verdicts {
		turn.Calls = append(turn.Calls, &Call{ID: verdict.ID, Name: strings.Trim(verdict.Tool+"."+verdict.Method, "."), Raw: verdict.Raw})
	}
	return turn, verdicts
}

// takeTurn reads one reply of the model and runs its calls.
func (p *play) takeTurn(ctx context.Context, reply, words string) *Turn {
	turn, verdicts := p.readTurn(ctx, reply, words)
	for _, verdict := range verdicts {
		p.claim(ctx, verdict.Name)
	}
	var running sync.WaitGroup
	for i, verdict := range verdicts {
		runCall := func(ctx context.Context) {
			turn.Calls[i].StartMs = p.trace.sinceStart()
			turn.Calls[i].Result = p.box.RunParsed(ctx, verdict, p.request())
		}
		if !p.c.Parallel {
			runCall(ctx)
			continue
		}
		// Each call takes its mock before the next starts, so that a sequence is dealt in the order written.
		dealt := make(chan struct{})
		deal := sync.OnceFunc(func() { close(dealt) })
		running.Go(func() {
			defer deal()
			runCall(context.WithValue(ctx, picked{}, deal))
		})
		if p.stage.sequence(verdict.Name, verdict.Arguments) != nil {
			<-dealt
		}
	}
	running.Wait()
	return turn
}

func (p *play) request() sandbox.Request {
	return sandbox.Request{Origin: "suite", Timeout: cmp.Or(p.c.Timeout, p.run.Timeout)}
}

// claim makes ready for a call of a method that may be real: the case waits for its turn,
// and the tool is loaded afresh if an earlier case used it. The wait is no part of the case's time.
func (p *play) claim(ctx context.Context, name string) {
	id, _, _ := strings.Cut(name, ".")
	if name == "" || p.fresh[id] || !p.stage.mayReach(name) {
		return
	}
	if p.awaitTurn(ctx); ctx.Err() != nil {
		return
	}
	defer p.discount(time.Now())
	if p.run.used[id] {
		p.box.Registry.Renew(ctx, id)
	}
	p.fresh[id], p.run.used[id] = true, true
}

// awaitTurn returns once this case is the only one that may touch anything real.
func (p *play) awaitTurn(ctx context.Context) {
	if p.fresh == nil {
		defer p.discount(time.Now())
		p.fresh = map[string]bool{}
		p.stepAside()
		p.run.awaitTurn(ctx, p.index)
	}
}

// discount takes the time since a moment out of the case's own.
func (p *play) discount(since time.Time) {
	p.trace.StartedAt = p.trace.StartedAt.Add(time.Since(since))
}
