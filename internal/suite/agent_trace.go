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
	refused := p.checkRefusals(seen.exchanges, at)
	requests, unclaimed := readRequests(seen.exchanges), slices.Clone(seen.served)
	for n, exchange := range seen.exchanges {
		if exchange.Status != http.StatusOK || askedAgain(exchange, seen.exchanges[n+1:]) {
			continue
		}
		turn, verdicts := p.readTurn(ctx, exchange.Reply, "")
		turn.LatencyMs = sandbox.Milliseconds(exchange.Duration)
		for i, call := range turn.Calls {
			call.StartMs = sandbox.Milliseconds(exchange.Started.Add(exchange.Duration).Sub(p.trace.StartedAt))
			call.Result = &sandbox.Result{
				Name: verdicts[i].Title(), Arguments: verdicts[i].Arguments, Success: true, Status: statusUnknown,
				Timestamp: exchange.Started.UTC().Truncate(time.Millisecond),
			}
			call.unseen = []string{"status", "code", "error", "within", "result"}
		}
		served := takeServed(turn.Calls, &unclaimed, p.duringTurn(exchange, seen.exchanges[n+1:]))
		sentBack := resultsFor(verdicts, exchange.API, requests[n+1:])
		resultsDue := !refused && !exchange.Injected && (p.live != nil || exchange.Turn+1 < len(p.script))
		for i, call := range turn.Calls {
			if served[i] != nil {
				call.StartMs, call.Result, call.unseen = served[i].StartMs, new(*served[i].Result), []string{"status", "result"}
			} else if verdicts[i].Status == sandbox.Ready && p.bypassed(verdicts[i]) {
				p.fail(at, diag.T("the agent bypassed the mock of %s: it did not make the call through TCT_MCP_URL", "智能体绕过了 %s 的模拟：它没有通过 TCT_MCP_URL 发起该调用", verdicts[i].Name))
			}
			if sentBack[i] != nil {
				call.takeSentBack(sentBack[i])
			} else if resultsDue && verdicts[i].Status != string(parser.Malformed) {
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

// checkRefusals fails the case for the errors that an agent may have swallowed, and reports whether there were any.
func (p *play) checkRefusals(exchanges []model.Exchange, at *document.Value) bool {
	before, told := len(p.failures), map[diag.Text]bool{}
	for i, exchange := range exchanges {
		switch {
		case !exchange.Mistake.IsZero() && !told[exchange.Mistake]:
			told[exchange.Mistake] = true
			p.fail(at, diag.T("the model refused a request of the agent: %s", "模型拒绝了智能体的一个请求：%s", exchange.Mistake))
		case exchange.Mistake.IsZero() && p.live != nil && exchange.Status >= http.StatusBadRequest && i == len(exchanges)-1:
			body, _ := document.ParseJSON(exchange.Reply) // a proxy's error may be a page
			reason := p.box.Secrets.Mask(cmp.Or(body.Get("error", "message").Str(), exchange.Reply))
			p.fail(p.c.Model, diag.T("the agent's last request to the live model ended with status %d: %s", "智能体对真实模型的最后一个请求以状态码 %d 结束：%s", exchange.Status, diag.Clip(reason, 1000)))
		}
	}
	return len(p.failures) > before
}

// askedAgain reports whether a later answer takes this one's place. After a fault, an agent may ask in another way.
func askedAgain(first model.Exchange, later []model.Exchange) bool {
	return slices.ContainsFunc(later, func(e model.Exchange) bool {
		return e.Status == http.StatusOK && (e.Request == first.Request || first.Injected && e.Turn == first.Turn)
	})
}

// bypassed reports whether one of the suite's own mocks should have answered. A replay's stand in for the agent's own tools.
func (p *play) bypassed(verdict sandbox.Verdict) bool {
	return slices.ContainsFunc(p.stage.sequence(verdict.Name, verdict.Arguments), func(m *Mock) bool { return m.At != nil })
}

// duringTurn returns whether an MCP call began between a request and the one for the next turn, and so may be this turn's.
func (p *play) duringTurn(exchange model.Exchange, later []model.Exchange) func(*Call) bool {
	startMs := func(e model.Exchange) float64 { return sandbox.Milliseconds(e.Started.Sub(p.trace.StartedAt)) }
	next := slices.IndexFunc(later, func(e model.Exchange) bool { return e.Turn > exchange.Turn })
	return func(c *Call) bool {
		return c.StartMs >= startMs(exchange) && (next < 0 || c.StartMs <= startMs(later[next]))
	}
}

// takeServed finds the MCP call that carried out each of a turn's calls, if any. The agent may have changed the arguments.
func takeServed(calls []*Call, unclaimed *[]*Call, inTime func(*Call) bool) []*Call {
	served := make([]*Call, len(calls))
	for _, fits := range []func(a, b *Call) bool{sameCall, sameMethod} {
		for i, call := range calls {
			if j := slices.IndexFunc(*unclaimed, func(c *Call) bool { return inTime(c) && fits(c, call) }); j >= 0 && served[i] == nil {
				served[i] = (*unclaimed)[j]
				*unclaimed = slices.Delete(*unclaimed, j, j+1)
			}
		}
	}
	return served
}

func sameMethod(a, b *Call) bool { return a.Result.Name == b.Result.Name }

func sameCall(a, b *Call) bool {
	return sameMethod(a, b) && a.Result.Arguments.Equal(b.Result.Arguments)
}

// takeSentBack makes the call's result what the model was told.
func (c *Call) takeSentBack(result *parser.Result) {
	text := textOf(result.Content)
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
		// Two equal calls may reach their mocks in either order.
		if other >= 0 && served[i] != nil && !carries(call, served[i]) && !sameCall(served[i], served[other]) {
			p.fail(at, diag.T("the agent sent the result of %s back under the id %s", "智能体把 %s 的结果放在了 ID %s 之下返回", calls[other].ID, call.ID))
		}
	}
}
