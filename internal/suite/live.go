package suite

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/model"
	"tct/internal/provider"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

// liveModel returns the configured model that a case names.
func (r *run) liveModel(c *Case) (*model.Live, error) {
	if live := r.Models[c.source.Live]; live != nil {
		return live, nil
	}
	hint := diag.DidYouMean(diag.Near(c.source.Live, slices.Collect(maps.Keys(r.Models))))
	return nil, r.file.Error(c.Model.Get("live"), diag.T("there is no model %q under models: in tct.yaml.", "tct.yaml 的 models: 下没有模型 %q。", c.source.Live).Then(hint))
}

// offered returns the methods that a real model or agent is told of: those that the case names, and those of the
// suite's own sources. A suite with none offers all that are not built in, so that a model has wrong tools to choose.
func (p *play) offered(ctx context.Context) (*registry.Catalog, []*registry.Method) {
	catalog := p.box.Registry.All(ctx)
	callable := slices.DeleteFunc(catalog.Methods(), func(m *registry.Method) bool { return m.PeopleOnly })
	own := p.run.sources(slices.Concat(p.run.Tools, p.run.MCP))
	for i, path := range own {
		if full, err := filepath.Abs(path); err == nil && !strings.Contains(path, "://") {
			own[i] = full
		}
	}
	return catalog, slices.DeleteFunc(callable, func(m *registry.Method) bool {
		expected := p.c.Expect != nil && slices.ContainsFunc(p.c.Expect.Calls, func(e *ExpectedCall) bool { return e.method == m.Name })
		ofSuite := len(own) == 0 && m.Tool.Origin != "" || slices.ContainsFunc(own, func(path string) bool {
			return m.Tool.Origin == path || filepath.Dir(m.Tool.Origin) == path || filepath.Dir(path) == m.Tool.Origin
		})
		return !expected && !ofSuite && p.binding.mocks[m.Name] == nil && p.binding.real.find(m.Name) == nil && p.binding.never.find(m.Name) == nil
	})
}

// converse drives the loop with a real model, until it answers without calling.
func (p *play) converse(ctx context.Context) {
	// One at a time, since a provider limits its rate and each answer costs money.
	p.awaitTurn(ctx)
	catalog, methods := p.offered(ctx)
	system := cmp.Or(p.c.source.System, p.c.System, p.run.System)
	var definitions []*document.Value
	if p.live.UsesVCP() {
		prompt, err := provider.Export(catalog, methods, "vcp")
		if err != nil {
			p.fail(p.c.Model, diag.From(err))
			return
		}
		system, methods = strings.TrimSpace(system+"\n\n"+prompt), nil
	}
	for _, method := range methods {
		definitions = append(definitions, provider.Definition(catalog, method, p.live.Format()))
	}
	conversation := p.live.Start(system, p.c.User, definitions)
	for range p.live.TurnLimit() {
		asked := time.Now()
		reply, err := conversation.Ask(ctx)
		if err != nil {
			p.fail(p.c.Model, diag.From(err))
			return
		}
		latency := sandbox.Milliseconds(time.Since(asked))
		turn := p.takeTurn(ctx, reply, "")
		if turn.LatencyMs = latency; len(turn.Calls) == 0 {
			return
		}
		results := make([]model.Result, len(turn.Calls))
		for i, call := range turn.Calls {
			// A provider is outside, so it gets no secret.
			results[i] = model.Result{ID: call.ID, Name: strings.Replace(call.Name, ".", "_", 1), Text: p.box.Secrets.Mask(call.Text()), Failed: !call.Result.Success}
		}
		conversation.Answer(results)
	}
	p.fail(p.c.Model, diag.T("the model was still calling tools after %d turns (maxTurns)", "模型在 %d 轮之后仍在调用工具（maxTurns）", p.live.TurnLimit()))
}
