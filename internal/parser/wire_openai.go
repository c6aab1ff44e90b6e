package parser

import (
	"regexp"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

var inToolMessages = diag.T("in a tool message right after the assistant's", "在紧随助手消息的 tool 消息中")

var openAIWire = wireFormat{name: "openai", owns: isOpenAI, read: (*conversation).readOpenAI, rules: pairingRules{
	where: inToolMessages, toolMessages: true, needsID: true, reusesIDs: true, textArguments: true, check: checkMistralIDs,
}}

func isOpenAI(v *document.Value) bool {
	choice := firstItem(v, "choices")
	switch {
	case isOllama(v):
		return false
	case strings.HasPrefix(v.Get("object").Str(), "chat.completion"), firstSet(choice, "message", "delta", "finish_reason") != nil:
		return true
	case v.Get("role") != nil && v.Get("tool_call_id") != nil, v.Get("error", "message") != nil && v.Get("error", "type") != nil && len(v.Members) == 1:
		return true
	}
	if inner := firstSet(v, "message", "delta"); inner != nil {
		v = inner
	}
	return len(v.Get("tool_calls").List()) > 0 || v.Get("function_call", "arguments") != nil || isChatCall(v)
}

// isChatCall tells a bare call from a tool's declaration, which has the same outer shape.
func isChatCall(v *document.Value) bool {
	function := v.Get("function")
	return function.Get("arguments") != nil || v.Get("custom", "input") != nil ||
		function.Get("name") != nil && v.Get("id") != nil && function.Get("parameters") == nil
}

func (c *conversation) readOpenAI(v *document.Value) {
	choices := v.Get("choices").List()
	switch {
	case firstSet(v, "message", "delta") != nil:
		choices = []*document.Value{v}
	case v.Get("choices") == nil && v.Get("usage") == nil || v.Get("role") != nil:
		c.readChatEntry(v)
		return
	}
	id := v.Get("id").Str()
	if first := c.choices["0"]; first != nil && (firstItem(v, "choices").Get("message") != nil && firstItem(v, "choices").Get("delta") == nil ||
		first.ended && first.responseID != id && firstItem(v, "choices").Get("delta", "role") != nil) {
		c.choices = nil
	}
	for i, choice := range choices {
		m := c.choice(choice, i)
		if delta := firstSet(choice, "delta"); delta != nil {
			m.streamed = true
			c.readChatMessage(m, delta, c.readCallDelta)
		} else {
			c.readChatMessage(m, choice.Get("message"), c.readChatCall)
			c.addText(m, textPart, choice.Get("text"))
		}
		m.responseID = id
		m.end(choice.Get("finish_reason"))
	}
	if first := c.choices["0"]; first != nil {
		first.count(v.Get("usage"), []string{"prompt_tokens"}, []string{"completion_tokens"})
	}
}

// readChatEntry reads a message or a bare call, as OpenAI and Ollama write them.
func (c *conversation) readChatEntry(v *document.Value) {
	switch role := v.Get("role").Str(); {
	case isChatCall(v):
		c.readChatCall(c.looseTurn(), v)
	case role == "tool" || role == "function":
		c.addResult(c.begin(false), v, v.Get("tool_call_id"), v.Get("content")).name = firstSet(v, "tool_name", "name")
	case role != "" || firstSet(v, "tool_calls", "function_call") != nil:
		c.readChatMessage(c.begin(role == "assistant" || role == ""), v, c.readChatCall)
	}
}

func (c *conversation) readChatMessage(m *wireMessage, v *document.Value, readCall func(*wireMessage, *document.Value)) {
	c.addText(m, reasoningPart, firstSet(v, "reasoning_content", "reasoning", "thinking", "reasoning_details"))
	c.addText(m, textPart, firstSet(v, "content", "refusal"))
	calls := v.Get("tool_calls").List()
	for _, call := range calls {
		readCall(m, call)
	}
	if legacy := firstSet(v, "function_call"); legacy != nil && len(calls) == 0 {
		readCall(m, legacy)
		m.parts[len(m.parts)-1].idless = true
	}
}

// chatFunction returns a call's name and arguments. The deprecated function_call holds them itself.
func chatFunction(call *document.Value) (name, arguments *document.Value, custom bool) {
	if body := firstSet(call, "custom"); body != nil {
		return body.Get("name"), body.Get("input"), true
	}
	if body := firstSet(call, "function"); body != nil {
		call = body
	}
	return call.Get("name"), firstSet(call, "arguments", "args", "parameters"), false
}

func (c *conversation) readChatCall(m *wireMessage, v *document.Value) {
	name, arguments, custom := chatFunction(v)
	c.addCall(m, v, v.Get("id"), name, arguments).freeText = custom
}

func (c *conversation) readCallDelta(m *wireMessage, v *document.Value) {
	name, arguments, custom := chatFunction(v)
	id, index := idText(v.Get("id")), idText(v.Get("index"))
	p := m.continued(id, index, name.Str() != "")
	switch {
	case p == nil:
		p = c.addCall(m, v, v.Get("id"), name, nil)
		p.index, p.open = index, true
	case p.name.Str() == "":
		p.name = name
	case name.Str() != "" && name.Text != p.name.Text && len(p.name.Text) < maxStreamedName:
		p.name = &document.Value{Kind: document.String, Text: p.name.Text + name.Text, Span: p.name.Span}
	}
	if id != "" {
		p.id = id
		m.remember("id "+id, p)
	}
	m.remember("index "+index, p)
	m.remember("index ", p)
	p.extend(v, arguments)
	if arguments.Type() > document.Null && arguments.Kind != document.String {
		p.value = arguments
	}
	p.freeText = p.freeText || custom
}

// maxStreamedName is far above any provider's limit, and keeps the joining of a name's chunks linear.
const maxStreamedName = 1024

// continued returns the call that a delta belongs to, or nil if it starts one.
// Compatible servers leave out the index or the id, or give every call index 0.
func (m *wireMessage) continued(id, index string, named bool) *wirePart {
	atIndex, withID := m.named["index "+index], m.named["id "+id]
	switch {
	case id == "" && index == "" && named && atIndex != nil && atIndex.name.Str() != "" && len(atIndex.chunks) > 0:
		return nil
	case id == "", atIndex != nil && atIndex.id == id:
		return atIndex
	case withID != nil && (index == "" || withID.index == index || !named):
		return withID
	case atIndex != nil && atIndex.id == "" && !named:
		return atIndex
	}
	return nil
}

var (
	mistralModel  = regexp.MustCompile(`(?i)^(open-)?(mi[sx]|minis|magis|codes|devs|pix)tral`)
	mistralCallID = regexp.MustCompile(`^[a-zA-Z0-9]{9}$`)
)

// checkMistralIDs only warns, since the same models run on servers that take any id.
func checkMistralIDs(c *conversation) {
	if mistralModel.MatchString(c.request.Get("model").Str()) {
		c.checkIDs("Mistral", mistralCallID, diag.Warning)
	}
}
