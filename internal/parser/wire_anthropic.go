package parser

import (
	"regexp"
	"slices"

	"tct/internal/diag"
	"tct/internal/document"
)

var anthropicCallID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

var anthropicWire = wireFormat{name: "anthropic", owns: isAnthropic, read: (*conversation).readAnthropic, rules: pairingRules{
	where:       diag.T("in a tool_result block at the start of the very next user message", "在紧接着的用户消息开头的 tool_result 块中"),
	nextMessage: true, needsID: true,
	check: func(c *conversation) { c.checkIDs("Anthropic", anthropicCallID, diag.Error) },
}}

func isAnthropic(v *document.Value) bool {
	return oneOf(v.Get("type"), "message_start", "content_block_start", "content_block_delta", "message_delta") ||
		v.Get("type").Str() == "error" && v.Get("error", "message") != nil ||
		v.Get("role") != nil && v.Get("stop_reason") != nil || isAnthropicBlock(v) ||
		slices.ContainsFunc(v.Get("content").List(), isAnthropicBlock) || slices.ContainsFunc(v.Get("message", "content").List(), isAnthropicBlock)
}

func isAnthropicBlock(v *document.Value) bool {
	return oneOf(v.Get("type"), "tool_use", "tool_result", "server_tool_use", "mcp_tool_use") ||
		v.Get("type").Str() == "thinking" && v.Get("thinking").Type() == document.String
}

func (c *conversation) readAnthropic(v *document.Value) {
	switch kind := v.Get("type").Str(); {
	case kind == "message_start":
		m := c.begin(true)
		m.loose, m.streamed = true, true
		c.readAnthropicMessage(m, v.Get("message"))
	case oneOf(v.Get("type"), "content_block_start", "content_block_delta", "content_block_stop", "message_delta"):
		c.readAnthropicEvent(c.looseTurn(), kind, v)
	case kind == "message_stop":
		if n := len(c.messages); n > 0 {
			c.messages[n-1].ended = true
		}
	case kind == "tool_result":
		if n := len(c.messages); n == 0 || c.messages[n-1].assistant {
			c.begin(false)
		}
		c.readAnthropicBlock(c.messages[len(c.messages)-1], v)
	case v.Get("message", "role") != nil:
		c.readAnthropic(v.Get("message"))
	case v.Get("role") != nil || v.Get("content") != nil && (kind == "" || kind == "message"):
		c.readAnthropicMessage(c.begin(v.Get("role") == nil || v.Get("role").Str() == "assistant"), v)
	case kind == "text" || isAnthropicBlock(v):
		c.readAnthropicBlock(c.looseTurn(), v)
	}
}

func (c *conversation) readAnthropicMessage(m *wireMessage, v *document.Value) {
	content := v.Get("content")
	if content.Type() == document.String {
		c.addText(m, textPart, content)
	}
	var last *wirePart
	otherContent := false
	for _, block := range content.List() {
		last = c.readAnthropicBlock(m, block)
		if last == nil || last.kind != resultPart {
			otherContent = true
		} else if otherContent && !m.assistant {
			c.report(textBeforeResult(last))
		}
	}
	m.end(v.Get("stop_reason"))
	m.countAnthropic(v.Get("usage"))
	if last != nil && m.hitLimit() { // the provider closes the object of a cut-off call, so only the reason shows the cut
		last.cut = true
	}
}

func (m *wireMessage) countAnthropic(usage *document.Value) {
	m.count(usage, []string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"}, []string{"output_tokens"})
}

// readAnthropicBlock returns the call or result that a block is, or nil.
func (c *conversation) readAnthropicBlock(m *wireMessage, block *document.Value) *wirePart {
	switch kind := block.Get("type"); kind.Str() {
	case "tool_use":
		return c.addCall(m, block, block.Get("id"), block.Get("name"), block.Get("input"))
	case "tool_result":
		p := c.addResult(m, block, block.Get("tool_use_id"), block.Get("content"))
		p.isError = new(block.Get("is_error").Is(true))
		return p
	case "server_tool_use", "mcp_tool_use":
		c.report(serverTool(kind))
	default:
		c.addText(m, textPart, block.Get("text"))
		c.addText(m, reasoningPart, block.Get("thinking"))
	}
	return nil
}

func (c *conversation) readAnthropicEvent(m *wireMessage, kind string, v *document.Value) {
	m.streamed = true
	key, delta := "index "+idText(v.Get("index")), v.Get("delta")
	p, started := m.named[key]
	switch kind {
	case "content_block_start":
		p = c.readAnthropicBlock(m, v.Get("content_block"))
		if m.remember(key, p); p != nil {
			p.open = true
		}
	case "content_block_delta":
		chunk := delta.Get("partial_json")
		if chunk == nil {
			c.readAnthropicBlock(m, delta.With("type", nil))
		} else if !started {
			p = c.add(m, callPart, v)
			p.diagnostics = append(p.diagnostics, strayChunk(v.Span))
			m.remember(key, p)
		}
		if p != nil && delta != nil {
			p.extend(delta, chunk)
		}
	case "content_block_stop":
		if p != nil {
			p.open = false
		}
	case "message_delta":
		m.end(delta.Get("stop_reason"))
		m.countAnthropic(v.Get("usage"))
		if n := len(m.parts); n > 0 && m.hitLimit() { // a block that the limit cut is stopped like any other
			m.parts[n-1].open = true
		}
	}
}
