package parser

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// reply judges all that was gathered from an input of this length.
func (c *conversation) reply(length int) Reply {
	reply := Reply{Format: c.format.name, Turns: c.turns()}
	calls := 0
	for _, m := range c.messages {
		for _, p := range m.parts {
			if p.kind == callPart {
				calls++
			}
		}
	}
	if calls > maxCalls {
		return tooManyCalls()
	}
	reply.Calls = slices.Grow(reply.Calls, calls)
	for _, m := range c.messages {
		if c.addMessage(&reply, m); reply.overflows() {
			return tooManyCalls()
		}
	}
	c.pair(&reply)
	if c.broken != nil && !slices.ContainsFunc(reply.Calls, func(call Call) bool { return slices.Contains(call.Diagnostics, *c.broken) }) {
		c.report(*c.broken)
	}
	reply.Diagnostics = c.diagnostics
	if c.broken != nil {
		keepWithin(&reply, length)
	}
	slices.SortStableFunc(reply.Diagnostics, func(a, b diag.Diagnostic) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return reply
}

func (c *conversation) addMessage(reply *Reply, m *wireMessage) {
	slices.SortStableFunc(m.parts, func(a, b *wirePart) int { return cmp.Compare(a.span.Start, b.span.Start) })
	c.markCut(m)
	var answer strings.Builder
	before := len(reply.Calls)
	for _, p := range m.parts {
		number := 0
		if c.transcript {
			number = p.number
		}
		p.call = len(reply.Calls)
		switch {
		case p.kind == resultPart:
			p.call = len(reply.Results)
			reply.Results = append(reply.Results, Result{CallID: p.id, Call: -1, Message: p.number, Content: p.value, IsError: p.isError, Span: p.span})
			continue
		case !m.assistant && p.kind == callPart:
			c.report(callOutsideTurn(p))
		case p.kind == callPart:
			reply.Calls = append(reply.Calls, c.judge(p))
		case m.assistant:
			text := joinedText(p.chunks)
			if p.kind == textPart {
				answer.WriteString(text)
			}
			reply.Calls = append(reply.Calls, c.leakedCalls(p, text, len(reply.Calls))...)
		}
		for i := p.call; i < len(reply.Calls); i++ {
			reply.Calls[i].Message = number
		}
	}
	if m.assistant && !m.alternative {
		reply.Answer = answer.String()
	}
	reply.Usage.Input += m.usage.Input
	reply.Usage.Output += m.usage.Output
	c.explainEnd(m, len(reply.Calls) > before)
}

func joinedText(chunks []*document.Value) string {
	texts := make([]string, len(chunks))
	for i, chunk := range chunks {
		texts[i] = chunk.Text
	}
	return strings.Join(texts, "")
}

func (m *wireMessage) hitLimit() bool {
	return oneOf(m.finish, "length", "max_tokens", "model_context_window_exceeded", "MAX_TOKENS", "max_output_tokens", "model_length")
}

func (c *conversation) isUnfinished(m *wireMessage) bool {
	return m.streamed && !m.ended && (!c.sawDone || c.broken != nil)
}

// markCut finds the calls that an early end left without any arguments, which must not pass as needing none.
func (c *conversation) markCut(m *wireMessage) {
	if !m.hitLimit() && !c.isUnfinished(m) {
		return
	}
	for _, p := range slices.Backward(m.parts) {
		if p.kind != callPart {
			continue
		}
		if len(p.chunks) > 0 || p.value.Str() != "" || len(p.value.Fields()) > 0 {
			return
		}
		p.cut = p.cut || p.open || m.hitLimit() && p.value.Type() == document.String
	}
}

func (c *conversation) judge(p *wirePart) Call {
	call := newCall(c.format.name, p.span)
	call.ID = p.id
	if c.isCut(p.span) {
		if p.name.Str() != "" && !c.isCut(p.name.Span) {
			call.setNameValue(p.name)
		}
		call.report(*c.broken)
		return call
	}
	for _, d := range p.diagnostics {
		call.report(d)
	}
	if p.name != nil || call.Reading == WellFormed {
		call.setNameValue(p.name)
	}
	switch {
	case p.freeText:
		input := &document.Value{Kind: document.String, Text: p.value.Str() + joinedText(p.chunks), Span: p.span}
		call.Raw.Members = []document.Member{{Key: "input", Value: input, KeySpan: p.span}}
	case len(p.chunks) > 0:
		call.setArgumentsText(joinStrings(c.source, p.chunks...))
	case c.format.rules.textArguments:
		call.setArguments(c.source, p.value)
		if p.value.Type() == document.Object {
			call.report(objectArguments(p.value.Span))
		}
	default:
		call.setObjectArguments(c.source, p.value)
	}
	if (p.cut || p.open && p.freeText) && call.Reading == WellFormed {
		call.report(cutOff(span(p.span.End-1, p.span.End)))
	}
	return call
}

// leakedCalls reads the calls that are written out in a message's text or reasoning.
func (c *conversation) leakedCalls(p *wirePart, text string, earlier int) []Call {
	calls, diagnostics := readTextCompared(text, "")
	if len(calls) == 0 {
		return nil
	}
	source := joinStrings(c.source, p.chunks...)
	for _, d := range diagnostics {
		if d.Span = source.place(d.Span); p.kind == textPart {
			c.report(d)
		}
	}
	var kept []Call
	for _, call := range calls {
		if earlier > 0 && strings.HasPrefix(call.ID, "req_") && call.Format == "vcp" && !strings.Contains(text[call.Span.Start:call.Span.End], idKey) {
			call.ID = "req_" + strconv.Itoa(earlier+len(kept)+1)
		}
		call = source.placeCall(call)
		call.Comparison = slices.Clone(call.Comparison)
		for i, rendition := range call.Comparison {
			call.Comparison[i].Calls = make([]Call, len(rendition.Calls))
			for j, read := range rendition.Calls {
				call.Comparison[i].Calls[j] = source.placeCall(read)
			}
		}
		switch {
		case p.kind == reasoningPart && call.Reading != Ignored:
			why := whyIgnored(inReasoning, call.Reading == WellFormed, call.ToolSpan)
			why.Fix = diag.T("To run it, the model must write the call in its answer. Check the server's reasoning parser.", "如需执行，模型必须在回答中写出调用。请检查服务端的推理解析器。")
			call.Reading, call.Diagnostics, call.Comparison = Ignored, []diag.Diagnostic{why}, nil
		case call.Reading == WellFormed && call.Format != "vcp":
			call.report(leakedCall(call.Format, call.ToolSpan))
		}
		kept = append(kept, call)
	}
	p.leaked = len(kept)
	return kept
}

// explainEnd reports a finish reason that says more than the calls do.
func (c *conversation) explainEnd(m *wireMessage, hasCalls bool) {
	switch {
	case c.isUnfinished(m) && c.broken == nil:
		c.report(unfinishedStream(c.values[len(c.values)-1].Span))
	case oneOf(m.finish, "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS"):
		c.report(providerError(m.finish))
	case oneOf(m.finish, "tool_calls", "function_call", "tool_use") && !hasCalls:
		c.report(missingCall(m.finish))
	case m.hitLimit() || oneOf(m.finish, "content_filter", "refusal", "incomplete", "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"):
		c.report(stoppedEarly(m.finish))
	}
}

// keepWithin shortens the spans that reach into what was added to close a broken paste.
func keepWithin(reply *Reply, length int) {
	clamp := func(s *diag.Span) { s.Start, s.End = min(s.Start, length), min(s.End, length) }
	clampAll := func(diagnostics []diag.Diagnostic) {
		for i := range diagnostics {
			clamp(&diagnostics[i].Span)
		}
	}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		for _, s := range []*diag.Span{&call.Span, &call.ToolSpan, &call.MethodSpan, &call.Raw.Span} {
			clamp(s)
		}
		clampAll(call.Diagnostics)
	}
	for i := range reply.Results {
		clamp(&reply.Results[i].Span)
	}
	clampAll(reply.Diagnostics)
}
