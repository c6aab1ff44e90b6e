package sandbox

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
	"tct/internal/registry"
	"tct/internal/schema"
)

// Ready is the status of a call that would run. Any other status is a [parser.Reading] or a failure's code.
const Ready = "ready"

// A Verdict is what a run of one parsed call would meet.
type Verdict struct {
	Format    string          `json:"format"`
	ID        string          `json:"id"`
	Tool      string          `json:"tool"`
	Method    string          `json:"method"`
	Raw       *document.Value `json:"raw"`
	Arguments *document.Value `json:"arguments"`
	Status    string          `json:"status"`
	diag.Position
	Diagnostics []diag.Diagnostic `json:"diagnostics"`
	// Name is the full name of the method, if the call resolves.
	Name string `json:"name,omitempty"`
	// Message is the number of the transcript's message that holds the call.
	Message int `json:"message,omitzero"`
	// Readings are set for a VCP block that a runtime would read differently.
	Readings []Reading `json:"readings,omitempty"`

	Span     diag.Span        `json:"-"`
	Resolved *registry.Method `json:"-"`
	// Input is what a run starts from: Raw, trimmed for a plugin, and the command where that is an argument.
	Input    *document.Value  `json:"-"`
	Problems []schema.Problem `json:"-"`
}

// A Reading is what one dialect would execute for a block.
type Reading struct {
	Dialect string    `json:"dialect"`
	Calls   []Written `json:"calls"`
}

// Written is a call before it is resolved and coerced.
type Written struct {
	Tool   string          `json:"tool"`
	Method string          `json:"method"`
	Raw    *document.Value `json:"raw"`
}

func readings(comparison []parser.Rendition) (list []Reading) {
	for _, rendition := range comparison {
		reading := Reading{Dialect: cmp.Or(string(rendition.Dialect), "default")}
		for _, call := range rendition.Calls {
			if call.Reading == parser.WellFormed {
				reading.Calls = append(reading.Calls, Written{call.Tool, call.Method, call.Raw})
			}
		}
		list = append(list, reading)
	}
	return list
}

// Title returns the method's full name, or else the call's name as written.
func (v *Verdict) Title() string {
	return cmp.Or(v.Name, strings.Trim(v.Tool+"."+v.Method, "."), "?")
}

// A Report is the verdicts on a whole reply.
type Report struct {
	Calls       []Verdict         `json:"calls"`
	Diagnostics []diag.Diagnostic `json:"diagnostics"`
	// Format is the one that was recognised, and Answer the model's own words.
	Format string       `json:"format,omitempty"`
	Answer string       `json:"-"`
	Usage  parser.Usage `json:"-"`
}

// OK reports whether every call is ready and nothing else is wrong.
func (r *Report) OK() bool {
	isError := func(d diag.Diagnostic) bool { return d.Severity == diag.Error }
	return !slices.ContainsFunc(r.Diagnostics, isError) &&
		!slices.ContainsFunc(r.Calls, func(v Verdict) bool { return v.Status != Ready || slices.ContainsFunc(v.Diagnostics, isError) })
}

// Judge parses a model's reply and says what would become of each call. It runs nothing.
func (s *Sandbox) Judge(ctx context.Context, text string, options parser.Options) *Report {
	var reply parser.Reply
	if fault := s.Limits.Values.CheckText(text); fault.IsZero() {
		reply = parser.Read(text, options)
	} else {
		reply = parser.Refused(fault)
	}
	report := &Report{Calls: make([]Verdict, len(reply.Calls)), Diagnostics: reply.Diagnostics, Format: reply.Format, Answer: reply.Answer, Usage: reply.Usage}
	judge := judge{Sandbox: s, text: text, resolved: map[[3]string]resolution{}}
	locator := diag.NewLocator(text)
	for i, call := range reply.Calls {
		verdict := judge.verdict(ctx, call)
		verdict.Position = locator.Position(call.Span.Start)
		locate(locator, verdict.Diagnostics)
		report.Calls[i] = verdict
	}
	locate(locator, report.Diagnostics)
	return report
}

func locate(locator *diag.Locator, diagnostics []diag.Diagnostic) {
	slices.SortStableFunc(diagnostics, func(a, b diag.Diagnostic) int { return a.Span.Start - b.Span.Start })
	for i := range diagnostics {
		diagnostics[i].Position = locator.Position(diagnostics[i].Span.Start)
	}
}

// Suggesting names searches the whole catalog, so a reply of many unknown names gets suggestions for the first only.
const maxSuggested = 50

type resolution struct {
	method  *registry.Method
	failure *registry.Failure
}

type judge struct {
	*Sandbox
	text     string
	resolved map[[3]string]resolution
	misses   int
}

func (j *judge) resolve(ctx context.Context, call parser.Call) resolution {
	key := [3]string{call.Format, call.Tool, call.Method}
	found, known := j.resolved[key]
	if known {
		return found
	}
	if call.Format == vcpFormat {
		found.method, found.failure = j.budgeted(j.Registry.ForTool(ctx, call.Tool)).ResolveParts(call.Tool, call.Method)
	} else {
		found.method, found.failure = j.budgeted(j.Registry.For(ctx, call.Tool)).Resolve(call.Tool)
	}
	if found.failure != nil {
		j.misses++
	}
	j.resolved[key] = found
	return found
}

func (j *judge) budgeted(catalog *registry.Catalog) *registry.Catalog {
	if j.misses >= maxSuggested {
		return catalog.Terse()
	}
	return catalog
}

func (j *judge) verdict(ctx context.Context, call parser.Call) Verdict {
	v := Verdict{
		Format: call.Format, ID: call.ID, Tool: call.Tool, Method: call.Method, Raw: call.Raw, Input: call.Raw, Arguments: call.Raw,
		Status: string(call.Reading), Span: call.Span, Diagnostics: slices.Clip(call.Diagnostics),
		Message: call.Message, Readings: readings(call.Comparison),
	}
	if call.Reading == parser.Malformed {
		return v
	}
	found := j.resolve(ctx, call)
	if method, input := bindBlock(j.Registry.Catalog().Tool(call.Tool), call, j.text[call.Span.Start:call.Span.End]); method != nil {
		found, v.Input = resolution{method: method}, input
	}
	var checked schema.Checked
	failure := found.failure
	if failure == nil {
		checked, failure = j.admit(found.method, Request{Arguments: v.Input, Agent: true})
		v.Resolved, v.Name, v.Arguments, v.Problems = found.method, found.method.Name, checked.Arguments, checked.Problems
	}
	if call.Reading == parser.Ignored {
		return v
	}
	v.Status = Ready
	if failure != nil {
		v.Status = failure.Code
	}
	v.Diagnostics = append(append(v.Diagnostics, j.explain(call, v.Input, checked, failure)...), missingCommand(found.method, call)...)
	return v
}

// explain ties a failure, and each problem and warning, to its place in the text.
func (j *judge) explain(call parser.Call, input *document.Value, checked schema.Checked, failure *registry.Failure) []diag.Diagnostic {
	var found []diag.Diagnostic
	add := func(severity diag.Severity, code string, message diag.Text, span diag.Span) {
		if span == (diag.Span{}) {
			span = call.ToolSpan
		}
		found = append(found, diag.Diagnostic{Severity: severity, Code: code, Message: j.Secrets.MaskText(message), Span: span})
	}
	if failure != nil && len(checked.Problems) == 0 {
		span := call.MethodSpan
		if failure.Code == registry.CodeUnknownTool || failure.Code == registry.CodeUnavailable {
			span = call.ToolSpan
		}
		add(diag.Error, strings.ReplaceAll(failure.Code, "_", "-"), failure.Message, span)
	}
	if len(checked.Problems)+len(checked.Warnings) == 0 {
		return found
	}
	members := make(map[string]document.Member, len(input.Members))
	for _, member := range input.Members {
		members[member.Key] = member
	}
	for _, problem := range checked.Problems {
		member := members[TopKey(problem.Path)]
		span := member.KeySpan
		if member.Value != nil && member.Value.Span.End > span.Start {
			span.End = member.Value.Span.End
		}
		add(diag.Error, "invalid-argument", problem.Message, span)
	}
	for _, warning := range checked.Warnings {
		add(diag.Warning, "doubtful-argument", warning.Message, members[TopKey(warning.Path)].KeySpan)
	}
	return found
}

// TopKey returns the argument that a problem's path lies in.
func TopKey(pointer string) string {
	if steps := document.SplitPointer(pointer); len(steps) > 0 {
		return steps[0]
	}
	return ""
}
