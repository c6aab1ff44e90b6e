package suite

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/model"
	"tct/internal/sandbox"
)

// Options say how to run suites.
type Options struct {
	// Open returns a sandbox over the configured sources and these further ones, whose results keep their secrets.
	Open func(tools, mcp []string) (box *sandbox.Sandbox, done func() error, err error)
	// Filter, if set, chooses cases by name.
	Filter *regexp.Regexp
	// Update stores snapshots, and Record saves each case's trace beside its suite.
	Update, Record bool
	// Live lets the cases run that ask one of Models.
	Live   bool
	Models map[string]*model.Live
	// Once says that the suite will not be used again, so that each case's memory can go as it ends.
	Once bool
	// Trigger names the door, for the traces.
	Trigger string
	// OnCase, if set, is told of each case as it ends, by one goroutine at a time. index counts the chosen cases.
	OnCase func(index int, result *CaseResult)
}

// A CaseResult is what became of one case.
type CaseResult struct {
	Name    string `json:"name"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Passed  bool   `json:"passed"`
	Skipped bool   `json:"skipped,omitzero"`
	// Note says why a case was skipped, or what was saved for it.
	Note       diag.Text `json:"note,omitzero"`
	DurationMs float64   `json:"durationMs"`
	Failures   []Failure `json:"failures"`
	// Runs is set for a case that is repeated or uses a real model.
	Runs *Runs `json:"runs,omitzero"`
	// Recorded is the file that the trace was saved in.
	Recorded string `json:"recorded,omitempty"`
	// Trace is nil for a case that was skipped.
	Trace *Trace `json:"trace,omitzero"`
}

// A Failure is one check that did not hold.
type Failure struct {
	Message diag.Text `json:"message"`
	File    string    `json:"file"`
	diag.Position
}

// Chosen returns the cases that pass a filter, which may be nil.
func (s *Suite) Chosen(filter *regexp.Regexp) []*Case {
	return slices.DeleteFunc(slices.Clone(s.Cases), func(c *Case) bool { return filter != nil && !filter.MatchString(c.Name) })
}

// A run is one suite being run.
type run struct {
	*Suite
	Options
	box       *sandbox.Sandbox
	snapshots *snapshots
	// ended holds a channel for each case, which closes when the case has ended.
	ended []chan struct{}
	// settled counts the first cases that are known to have ended.
	settled atomic.Int64
	// used holds the ids of the real tools that have state from an earlier case. Only the case whose turn it is touches it.
	used map[string]bool
}

// Run runs the chosen cases and returns their results in order, all or as many as ended before ctx did.
// An error means that the suite is wrong, as with an unknown tool, or that something could not be saved.
// A suite is run by one caller at a time.
func (s *Suite) Run(ctx context.Context, o Options) (results []*CaseResult, err error) {
	cases := s.Chosen(o.Filter)
	if len(cases) == 0 {
		return nil, nil
	}
	box, done, err := o.Open(s.sources(s.Tools), s.sources(s.MCP))
	if err != nil {
		if own := cmp.Or(s.At.Get("tools"), s.At.Get("mcp")); own != nil {
			err = s.file.Error(own, diag.From(err))
		}
		return nil, err
	}
	defer func() { err = errors.Join(err, done()) }()
	r := &run{Suite: s, Options: o, box: box, used: map[string]bool{}}
	plays, err := r.prepare(ctx, cases)
	if err != nil {
		return nil, box.Secrets.MaskText(diag.From(err))
	}
	if o.Once && !o.Update && !o.Record { // saving needs the cases
		s.forgetCases()
	}
	results = r.playAll(ctx, plays)
	return results, errors.Join(r.snapshots.save(), r.record(results))
}

func (s *Suite) forgetCases() {
	root := s.At.With("cases", nil)
	root.Span = s.At.Span
	s.Cases, s.At, s.file = nil, root, &document.File{Path: s.file.Path, Text: s.file.Text, Root: root}
}

func (s *Suite) sources(targets []string) []string {
	resolved := slices.Clone(targets)
	for i, target := range resolved {
		if !strings.Contains(target, "://") {
			resolved[i] = s.resolvePath(target)
		}
	}
	return resolved
}

// prepare resolves every name and reads every file that the cases need.
func (r *run) prepare(ctx context.Context, cases []*Case) (plays []*play, err error) {
	b := binder{ctx, r.file, r.box.Registry}
	for _, tool := range r.box.Registry.Local(ctx).Tools {
		if tool.Clash {
			return nil, r.file.Error(r.At.Get("tools"), tool.Unavailable)
		}
	}
	shared, err := b.setting(binding{}, &r.Setting)
	if err != nil {
		return nil, err
	}
	if r.snapshots, err = r.loadSnapshots(); err != nil {
		return nil, err
	}
	for _, live := range r.Models {
		for _, secret := range live.Secrets() {
			r.box.Secrets.Add(secret)
		}
	}
	traces := traceFiles{}
	for i, c := range cases {
		p := &play{run: r, c: c, index: i, script: c.script}
		if i := slices.IndexFunc(c.script, func(t model.Turn) bool { return t.Fault != nil }); i >= 0 && p.agent() == nil {
			return nil, r.file.Error(c.script[i].Fault, diag.T(`a "fault" happens over HTTP, so it needs an "agent"`, `"fault" 发生在 HTTP 层，因此需要 "agent"`))
		}
		wider := shared
		if c.source.Replay != "" && !c.Skip {
			recorded, err := traces.find(r.resolvePath(c.source.Replay), c.Name)
			if err != nil {
				return nil, r.file.Error(c.Model.Get("replay"), diag.From(err))
			}
			p.script, wider = recorded.script(len(p.agent()) > 0), shared.overlay(recorded.mocks())
		}
		if c.source.Live != "" && r.Live && !c.Skip {
			if p.live, err = r.liveModel(c); err != nil {
				return nil, err
			}
		}
		if p.binding, err = b.bindCase(wider, c); err != nil {
			return nil, err
		}
		plays, r.ended = append(plays, p), append(r.ended, make(chan struct{}))
	}
	return plays, nil
}
