package suite

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/model"
	"tct/internal/parser"
	"tct/internal/sandbox"
)

// statusUnknown is that of a call whose agent could not say, in its API, how it went.
const statusUnknown sandbox.Status = "unknown"

// readSession builds the trace from the agent's requests, and fails the case for what the agent did wrong.
func (p *play) readSession(ctx context.Context, seen *session, at *document.Value) {
	var answered []model.Exchange
	var mistakes []diag.Text
	for _, exchange := range seen.exchanges {
		if !exchange.Mistake.IsZero() && !slices.Contains(mistakes, exchange.Mistake) {
			mistakes = append(mistakes, exchange.Mistake)
			p.fail(at, diag.T("the model refused a request of the agent: %s", "模型拒绝了智能体的一个请求：%s", exchange.Mistake))
		}
		if exchange.Status == http.StatusOK { // a request that is sent again replaces its first try
			answered = append(slices.DeleteFunc(answered, func(e model.Exchange) bool { return e.Request == exchange.Request }), exchange)
		}
	}
	unclaimed := slices.Clone(seen.served)
	for _, exchange := range answered {
		turn, verdicts := p.readTurn(ctx, exchange.Reply, "")
		turn.LatencyMs = sandbox.Milliseconds(exchange.Duration)
		sentBack := resultsAfter(exchange, seen.exchanges)
		served := make([]*Call, len(verdicts))
		for i, verdict := range verdicts {
			call := turn.Calls[i]
			call.StartMs = sandbox.Milliseconds(exchange.Started.Add(exchange.Duration).Sub(p.trace.StartedAt))
			call.Result = &sandbox.Result{Name: verdict.Title(), Arguments: verdict.Arguments, Success: true, Status: statusUnknown, Timestamp: exchange.Started.UTC().Truncate(time.Millisecond)}
			call.unseen = []string{"status", "code", "error", "within", "result"}
			if served[i], unclaimed = takeServed(unclaimed, call.Result); served[i] != nil {
				call.StartMs, call.Result, call.unseen = served[i].StartMs, new(*served[i].Result), []string{"status"}
			} else if verdict.Status == sandbox.Ready && p.bypassed(verdict) {
				p.fail(at, diag.T("the agent bypassed the mock of %s: it did not make the call through TCT_MCP_URL", "智能体绕过了 %s 的模拟：它没有通过 TCT_MCP_URL 发起该调用", verdict.Name))
			}
			if result, found := sentBack[call.ID]; found {
				call.takeSentBack(result)
			} else if verdict.Format == string(exchange.API) && mistakes == nil && (p.live != nil || exchange.Turn+1 < len(p.script)) {
				p.fail(at, diag.T("the agent sent back no result for the call %s of %s", "智能体没有返回 %[2]s 的调用 %[1]s 的结果", call.ID, call.Name))
			}
		}
		p.checkPairing(turn.Calls, served, at)
	}
	for _, call := range unclaimed {
		if never := p.binding.never.find(call.Result.Name); never != nil || turnedAway(call) {
			p.fail(cmp.Or(never, at), diag.T("the agent itself called what it may not: %s", "智能体自行发起了不被允许的调用：%s", call.Summary()))
		}
	}
}

// bypassed reports whether one of the suite's own mocks should have answered. A replay's stand in for the agent's own tools.
func (p *play) bypassed(verdict sandbox.Verdict) bool {
	return slices.ContainsFunc(p.stage.sequence(verdict.Name, verdict.Arguments), func(m *Mock) bool { return m.At != nil })
}

// resultsAfter returns the results, by call id, that the agent's later requests hold.
func resultsAfter(exchange model.Exchange, all []model.Exchange) map[string]parser.Result {
	results := map[string]parser.Result{}
	for _, later := range all {
		if !later.Started.After(exchange.Started) {
			continue
		}
		for _, result := range parser.Read(later.Request, parser.Options{Format: string(later.API)}).Results {
			if _, known := results[result.CallID]; !known {
				results[result.CallID] = result
			}
		}
	}
	return results
}

// takeServed finds the MCP call that carried out a model's call. The agent may have changed its arguments.
func takeServed(served []*Call, asked *sandbox.Result) (found *Call, rest []*Call) {
	i := slices.IndexFunc(served, func(c *Call) bool { return c.Result.Name == asked.Name && c.Result.Arguments.Equal(asked.Arguments) })
	if i < 0 {
		i = slices.IndexFunc(served, func(c *Call) bool { return c.Result.Name == asked.Name })
	}
	if i < 0 {
		return nil, served
	}
	found = served[i]
	return found, slices.Delete(served, i, i+1)
}

// takeSentBack makes the call's result what the model was told.
func (c *Call) takeSentBack(result parser.Result) {
	text := result.Content.Str()
	for _, block := range result.Content.List() {
		text += block.Get("text").Str()
	}
	c.sentBack = document.NewString(text)
	if c.data, _ = document.ParseJSON(text); c.data == nil {
		c.data = c.sentBack
	}
	c.Result.Data = c.data.JSON()
	shown := []string{"result"}
	if result.IsError != nil {
		shown = append(shown, "status", "error")
		switch {
		case !*result.IsError:
			c.Result.Success, c.Result.Status = true, sandbox.Success
		case c.Result.Success:
			c.Result.Success, c.Result.Status, c.Result.Error = false, sandbox.Error, diag.Plain(text)
		}
	}
	c.unseen = slices.DeleteFunc(c.unseen, func(key string) bool { return slices.Contains(shown, key) })
}

// checkPairing catches results that went back under each other's ids, which no provider would notice.
func (p *play) checkPairing(calls, served []*Call, at *document.Value) {
	carries := func(call, source *Call) bool {
		return call.sentBack != nil && source != nil && source.Text() != "" &&
			(strings.Contains(call.sentBack.Text, source.Text()) || call.Data().Equal(source.Data()))
	}
	for i, call := range calls {
		other := slices.IndexFunc(served, func(source *Call) bool { return carries(call, source) })
		if other >= 0 && served[i] != nil && !carries(call, served[i]) {
			p.fail(at, diag.T("the agent sent the result of %s back under the id %s", "智能体把 %s 的结果放在了 ID %s 之下返回", calls[other].ID, call.ID))
		}
	}
}
