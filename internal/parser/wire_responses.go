package parser

import (
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

var responsesWire = wireFormat{name: "responses", owns: isResponses, read: (*conversation).readResponses, rules: pairingRules{
	where:   diag.T("in a later function_call_output with the same call_id", "在其后 call_id 相同的 function_call_output 中"),
	needsID: true, textArguments: true,
}}

func isResponses(v *document.Value) bool {
	return v.Get("object").Str() == "response" || strings.HasPrefix(v.Get("type").Str(), "response.") ||
		isResponsesItem(v) || slices.ContainsFunc(v.Get("output").List(), isResponsesItem)
}

func isResponsesItem(v *document.Value) bool {
	return oneOf(v.Get("type"), "function_call", "function_call_output", "custom_tool_call", "custom_tool_call_output") ||
		v.Get("type").Str() == "reasoning" && v.Get("summary") != nil || oneOf(firstItem(v, "content").Get("type"), "input_text", "output_text")
}

func (c *conversation) readResponses(v *document.Value) {
	switch kind := v.Get("type").Str(); {
	case strings.HasPrefix(kind, "response."):
		c.readResponsesEvent(strings.TrimPrefix(kind, "response."), v)
	case kind == "error":
		c.report(providerError(v))
	case strings.HasSuffix(kind, "_output"):
		if m := c.begin(false); isResponsesItem(v) {
			c.addResult(m, v, v.Get("call_id"), v.Get("output"))
		}
	case kind == "" && v.Get("role") == nil:
		c.readWholeResponse(c.begin(true), v)
	case v.Get("role") != nil && v.Get("role").Str() != "assistant":
		c.begin(false)
	default:
		c.readResponsesItem(c.looseTurn(), v)
	}
}

// readWholeResponse takes the output in place of whatever was streamed, since the closing event repeats it all.
func (c *conversation) readWholeResponse(m *wireMessage, v *document.Value) {
	if output := v.Get("output").List(); len(output) > 0 && (len(m.parts) == 0 || !c.isCut(v.Span)) {
		m.parts, m.named = nil, nil
		for _, item := range output {
			c.readResponsesItem(m, item)
			if kind := item.Get("type"); strings.HasSuffix(kind.Str(), "_call") && !isResponsesItem(item) {
				c.report(serverTool(kind))
			}
		}
	}
	m.ended = true
	m.end(v.Get("status"))
	m.end(v.Get("incomplete_details", "reason"))
	m.count(v.Get("usage"), []string{"input_tokens"}, []string{"output_tokens"})
	if fault := firstSet(v, "error"); fault != nil {
		c.report(providerError(fault))
	}
}

func (c *conversation) readResponsesItem(m *wireMessage, item *document.Value) {
	switch item.Get("type").Str() {
	case "function_call", "custom_tool_call":
		c.add(m, callPart, item).takeItem(item)
	case "reasoning":
		c.addText(m, reasoningPart, item.Get("summary"))
		c.addText(m, reasoningPart, item.Get("content"))
	case "message", "":
		c.addText(m, textPart, item.Get("content"))
	}
}

// takeItem makes the part the call that an item holds.
func (p *wirePart) takeItem(item *document.Value) {
	p.id, p.name, p.freeText = idText(item.Get("call_id")), item.Get("name"), item.Get("type").Str() == "custom_tool_call"
	p.span.End = max(p.span.End, item.Span.End)
	if whole := firstSet(item, "arguments", "input"); whole.Plain() != "" || len(p.chunks) == 0 {
		p.value, p.chunks = whole, nil
	}
	unfinished := oneOf(item.Get("status"), "incomplete", "in_progress")
	p.open, p.cut, p.diagnostics = false, unfinished && (p.freeText || p.value.Plain() == "" && len(p.chunks) == 0), nil
	if namespace := item.Get("namespace"); namespace.Str() != "" {
		p.diagnostics = append(p.diagnostics, namespaced(namespace))
	}
}

func (c *conversation) readResponsesEvent(kind string, v *document.Value) {
	m := c.looseTurn()
	m.streamed = true
	item := v.Get("item")
	key := "item " + idText(firstSet(v, "item_id")) + idText(item.Get("id"))
	index := "index " + idText(v.Get("output_index"))
	p := m.named[key]
	if key == "item " || p == nil && kind != "output_item.added" {
		p = m.named[index]
	}
	start := func(kind wirePartKind, holder *document.Value) {
		p = c.add(m, kind, holder)
		m.remember(key, p)
		m.remember(index, p)
	}
	isCall := oneOf(item.Get("type"), "function_call", "custom_tool_call")
	switch kind {
	case "completed", "incomplete", "failed":
		c.readWholeResponse(m, v.Get("response"))
	case "output_item.added":
		if isCall {
			start(callPart, item)
			p.takeItem(item)
			p.open, p.cut = true, false
		}
	case "output_item.done":
		switch {
		case p == nil:
			c.readResponsesItem(m, item)
		case isCall && p.kind == callPart && !c.isCut(item.Span):
			p.takeItem(item)
		}
	case "function_call_arguments.delta", "custom_tool_call_input.delta", "function_call_arguments.done", "custom_tool_call_input.done":
		if p == nil || p.kind != callPart {
			start(callPart, v)
			if p.name = v.Get("name"); p.name == nil {
				p.diagnostics = append(p.diagnostics, strayChunk(v.Span))
			}
		}
		if whole := firstSet(v, "arguments", "input"); strings.HasSuffix(kind, ".delta") {
			p.extend(v, v.Get("delta"))
		} else if !c.isCut(v.Span) {
			if p.open = false; whole.Str() != "" {
				p.chunks, p.value = nil, nil
			}
			p.extend(v, whole)
		}
	case "output_text.delta", "reasoning_text.delta", "reasoning_summary_text.delta":
		if p == nil || p.kind == callPart {
			if start(reasoningPart, v); kind == "output_text.delta" {
				p.kind = textPart
			}
		}
		p.extend(v, v.Get("delta"))
	}
}
