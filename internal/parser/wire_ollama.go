package parser

import "tct/internal/document"

var ollamaWire = wireFormat{name: "ollama", owns: isOllama, read: (*conversation).readOllama, rules: pairingRules{
	where: inToolMessages, toolMessages: true, reusesIDs: true,
}}

func isOllama(v *document.Value) bool {
	if v.Get("message", "role") != nil && firstSet(v, "done", "created_at") != nil || v.Get("response").Type() == document.String && v.Get("done") != nil && v.Get("model") != nil {
		return true
	}
	if inner := v.Get("message"); inner != nil {
		v = inner
	}
	if v.Get("role").Str() == "tool" {
		return v.Get("tool_name") != nil
	}
	if call := firstItem(v, "tool_calls"); call != nil {
		v = call
	}
	return v.Get("function", "arguments").Type() == document.Object && (v.Get("type") == nil || v.Get("id") == nil)
}

func (c *conversation) readOllama(v *document.Value) {
	if firstSet(v, "message", "done") == nil {
		c.readChatEntry(v)
		return
	}
	m := c.looseTurn()
	c.readChatMessage(m, v.Get("message"), c.readChatCall)
	c.addText(m, reasoningPart, v.Get("thinking"))
	c.addText(m, textPart, v.Get("response"))
	m.streamed, m.ended = m.streamed || v.Get("done").Is(false), v.Get("done").Is(true)
	m.end(v.Get("done_reason"))
	m.count(v, []string{"prompt_eval_count"}, []string{"eval_count"})
}
