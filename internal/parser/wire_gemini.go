package parser

import (
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

var geminiWire = wireFormat{name: "gemini", owns: isGemini, read: (*conversation).readGemini, rules: pairingRules{
	where:       diag.T("in a functionResponse part of the very next turn", "在紧接着的下一轮的 functionResponse 部分中"),
	nextMessage: true, reusesIDs: true, check: checkSignatures,
}}

// Gemini takes each key in camel case and in snake case, which is how its Python SDK writes them.
func geminiCall(part *document.Value) *document.Value {
	return firstSet(part, "functionCall", "function_call")
}

func geminiResult(part *document.Value) *document.Value {
	return firstSet(part, "functionResponse", "function_response")
}

func isGemini(v *document.Value) bool {
	candidate := firstItem(v, "candidates")
	return candidate.Get("content", "parts") != nil || firstSet(candidate, "finishReason", "finish_reason") != nil ||
		firstSet(v, "usageMetadata", "promptFeedback") != nil || v.Get("content", "parts") != nil && v.Get("content", "role") != nil ||
		oneOf(v.Get("role"), "user", "model", "function") && v.Get("parts") != nil ||
		isGeminiPart(v) || slices.ContainsFunc(v.Get("parts").List(), isGeminiPart)
}

func isGeminiPart(v *document.Value) bool {
	return v.Get("functionCall") != nil || v.Get("function_call", "args") != nil || geminiResult(v) != nil
}

func (c *conversation) readGemini(v *document.Value) {
	parts := v.Get("parts").List()
	switch {
	case v.Get("parts") != nil:
		role := v.Get("role").Str()
		c.readGeminiParts(c.begin(role == "model" || role == "assistant" ||
			role == "" && slices.ContainsFunc(parts, func(part *document.Value) bool { return geminiCall(part) != nil })), parts...)
	case geminiResult(v) != nil:
		if n := len(c.messages); n == 0 || c.messages[n-1].assistant {
			c.begin(false)
		}
		c.readGeminiParts(c.messages[len(c.messages)-1], v)
	case geminiCall(v) != nil || v.Get("text") != nil:
		c.readGeminiParts(c.looseTurn(), v)
	case v.Get("content") != nil:
		c.readCandidate(c.begin(true), v)
	default:
		c.readGeminiResponse(v)
	}
}

func (c *conversation) readGeminiResponse(v *document.Value) {
	id := firstSet(v, "responseId", "response_id").Str()
	if first := c.choices["0"]; first != nil && first.ended && first.responseID != id {
		c.choices = nil
	}
	for i, candidate := range v.Get("candidates").List() {
		m := c.choice(candidate, i)
		m.streamed, m.responseID = m.number < c.number, id
		c.readCandidate(m, candidate)
	}
	if first := c.choices["0"]; first != nil {
		first.count(firstSet(v, "usageMetadata", "usage_metadata"), []string{"promptTokenCount", "prompt_token_count"},
			[]string{"candidatesTokenCount", "candidates_token_count", "thoughtsTokenCount", "thoughts_token_count"})
	}
	if blocked := v.Get("promptFeedback", "blockReason"); blocked != nil {
		c.report(providerError(blocked))
	}
}

func (c *conversation) readCandidate(m *wireMessage, candidate *document.Value) {
	c.readGeminiParts(m, candidate.Get("content", "parts").List()...)
	reason := firstSet(candidate, "finishReason", "finish_reason")
	if m.end(reason); reason.Str() == "MALFORMED_FUNCTION_CALL" {
		said := reason
		if message := firstSet(candidate, "finishMessage", "finish_message"); message != nil {
			said = message
		}
		c.add(m, callPart, reason).diagnostics = []diag.Diagnostic{failure("invalid-json", reason.Span,
			diag.T("Gemini could not read the call that the model wrote, and withheld it: %s", "Gemini 无法读取模型写出的调用，因此没有返回它：%s", diag.Clip(said.Plain(), 300)),
			diag.T("Send the request again. A simpler schema or a higher output limit makes this rarer.", "请重新发送请求。简化 schema 或提高输出上限可减少这种情况。"))}
	}
}

func (c *conversation) readGeminiParts(m *wireMessage, parts ...*document.Value) {
	for _, part := range parts {
		switch call, result := geminiCall(part), geminiResult(part); {
		case call != nil:
			p := c.readGeminiCall(m, call)
			p.signed = p.signed || firstSet(part, "thoughtSignature", "thought_signature") != nil
		case result != nil:
			p := c.addResult(m, result, result.Get("id"), result.Get("response"))
			if p.name = result.Get("name"); firstSet(p.value, "error") != nil {
				p.isError = new(true)
			}
		case part.Get("thought").Is(true):
			c.addText(m, reasoningPart, part.Get("text"))
		default:
			c.addText(m, textPart, part.Get("text"))
		}
	}
}

// readGeminiCall reads a whole call, or one of the chunks in which Vertex streams it.
func (c *conversation) readGeminiCall(m *wireMessage, v *document.Value) *wirePart {
	p := m.named["call"]
	if p == nil || !p.cut || v.Get("name").Str() != "" && v.Get("name").Str() != p.name.Str() {
		p = c.addCall(m, v, v.Get("id"), v.Get("name"), nil)
		m.remember("call", p)
	}
	p.span.End, p.cut = v.Span.End, firstSet(v, "willContinue", "will_continue").Is(true)
	if arguments := v.Get("args"); arguments != nil && p.partial == nil {
		p.value = arguments
	}
	for _, piece := range firstSet(v, "partialArgs", "partial_args").List() {
		if p.partial == nil {
			p.partial = newPartialArguments(v.Span)
			p.value = p.partial.root
		}
		if !p.partial.set(piece) && len(p.diagnostics) == 0 {
			p.diagnostics = append(p.diagnostics, failure("invalid-json", piece.Span,
				diag.T("This piece of the arguments has no value, or a jsonPath that does not fit the pieces before it.", "这段参数没有值，或其 jsonPath 与前面的片段不符。"),
				diag.T("Capture the stream again with every chunk.", "请重新捕获完整的流。")))
		}
	}
	return p
}

// checkSignatures looks at each step since the user last spoke. Only a step's first call is signed.
func checkSignatures(c *conversation) {
	model := c.request.Get("model").Str()
	if strings.Contains(model, "gemini-1") || strings.Contains(model, "gemini-2") {
		return
	}
	for _, m := range slices.Backward(c.messages) {
		first := slices.IndexFunc(m.parts, func(p *wirePart) bool { return p.kind == callPart || p.kind == resultPart })
		if !m.assistant && first < 0 {
			return
		}
		if first >= 0 && m.parts[first].answered && !m.parts[first].signed {
			fault := missingSignature(m.parts[first])
			if strings.Contains(model, "gemini-3") {
				fault.Severity = diag.Error
			}
			c.report(fault)
		}
	}
}
