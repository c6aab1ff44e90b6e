package parser

import (
	"slices"

	"tct/internal/diag"
	"tct/internal/document"
)

// A wireFormat is one provider's JSON.
type wireFormat struct {
	name string
	// owns reports whether a response, event, message or call has marks that only this format has.
	owns func(v *document.Value) bool
	// read adds such a value to the conversation.
	read  func(c *conversation, v *document.Value)
	rules pairingRules
}

// wireFormats are in the order of [Formats].
var wireFormats = []*wireFormat{&openAIWire, &responsesWire, &anthropicWire, &geminiWire, &ollamaWire, &mcpWire}

func wireFormatNames() []string {
	names := make([]string, len(wireFormats))
	for i, format := range wireFormats {
		names[i] = format.name
	}
	return names
}

func wireFormatNamed(name string) *wireFormat {
	if i := slices.IndexFunc(wireFormats, func(f *wireFormat) bool { return f.name == name }); i >= 0 {
		return wireFormats[i]
	}
	return nil
}

func wireOwner(v *document.Value) *wireFormat {
	if i := slices.IndexFunc(wireFormats, func(f *wireFormat) bool { return f.owns(v) }); i >= 0 {
		return wireFormats[i]
	}
	return nil
}

// readWire reads a provider's JSON, and reports false for any other text. A nil format is recognised.
func readWire(text string, format *wireFormat) (Reply, bool) {
	pasted := readPaste(text)
	c := &conversation{paste: pasted, format: format}
	var entries []*document.Value
	for _, v := range pasted.values {
		if history := historyOf(v); history != nil {
			c.request, entries = v, append(entries, history.Items...)
		} else {
			entries = append(entries, v)
		}
	}
	recognised := c.recognise(entries)
	if recognised == nil && (format == nil || c.request == nil) {
		return Reply{}, false
	}
	if format == nil {
		c.format = recognised
	}
	for i, entry := range entries {
		c.number = i + 1
		c.readEntry(entry)
	}
	c.transcript = c.request != nil || len(entries) > 1 && (c.format.rules.concurrent || c.turns() > 1 ||
		slices.ContainsFunc(c.messages, func(m *wireMessage) bool { return !m.assistant }))
	return c.reply(len(text)), true
}

// historyOf returns the messages of a request body, or nil for any other value.
func historyOf(v *document.Value) *document.Value {
	if v.Get("type").Str() == "tool_use" || v.Get("output") != nil {
		return nil
	}
	for _, key := range []string{"messages", "input", "contents"} {
		switch history := v.Get(key); {
		case history.Type() == document.Array:
			return history
		case key == "contents" && history.Get("parts") != nil:
			return document.NewArray(history)
		case key == "input" && history.Type() == document.String && v.Get("model") != nil:
			return document.NewArray(document.NewObject(document.Pair("role", document.NewString("user"))))
		}
	}
	return nil
}

// recognise goes by the first entry with a format's marks. Plain messages fit several formats.
func (c *conversation) recognise(entries []*document.Value) *wireFormat {
	for _, entry := range entries {
		if owner := wireOwner(entry); owner != nil {
			return owner
		}
	}
	switch {
	case !slices.ContainsFunc(entries, isPlainMessage):
		return nil
	case c.request.Get("input") != nil:
		return &responsesWire
	case c.request.Get("system") != nil || firstItem(c.request, "tools").Get("input_schema") != nil:
		return &anthropicWire
	}
	return &openAIWire
}

func isPlainMessage(v *document.Value) bool {
	switch v.Get("role").Str() {
	case "assistant", "tool":
		return true
	case "user", "system", "developer":
		return v.Get("content") != nil || len(v.Members) == 1
	}
	return false
}

func (c *conversation) readEntry(entry *document.Value) {
	if !c.format.owns(entry) {
		owner := wireOwner(entry)
		if alike := owner != nil && owner.rules.toolMessages && c.format.rules.toolMessages && entry.Get("role") != nil; owner != nil && !alike {
			c.report(foreignEntry(c.number, owner.name, c.format.name, entry.Span))
			return
		}
	}
	if fault := entry.Get("error"); fault.Type() > document.Null && !c.format.rules.concurrent {
		c.report(providerError(fault))
		return
	}
	c.format.read(c, entry)
}

// oneOf reports whether v is one of these strings.
func oneOf(v *document.Value, texts ...string) bool { return slices.Contains(texts, v.Str()) }

// firstItem returns the first item of the list under a key, or nil.
func firstItem(v *document.Value, key string) *document.Value {
	if items := v.Get(key).List(); len(items) > 0 {
		return items[0]
	}
	return nil
}

// firstSet returns the first of an object's keys that is set and not null.
func firstSet(v *document.Value, keys ...string) *document.Value {
	for _, key := range keys {
		if found := v.Get(key); found.Type() > document.Null {
			return found
		}
	}
	return nil
}

func foreignEntry(number int, written, expected string, at diag.Span) diag.Diagnostic {
	return failure("wrong-format", at,
		diag.T("Entry %d is in the %s format, not %s, so it is not read.", "第 %d 项是 %s 格式而不是 %s，因此未被读取。", number, written, expected),
		diag.T("Convert it, or read the text in its own format.", "请转换它的格式，或按它本来的格式读取。"))
}

func notInFormat(format, text string) diag.Diagnostic {
	return failure("wrong-format", characterAt(text, 0),
		diag.T("This is no response, message, transcript or stream in the %s format.", "这不是 %s 格式的响应、消息、对话记录或流。", format),
		diag.T("Leave the format out to have it recognised.", "不指定格式即可自动识别。"))
}

func providerError(fault *document.Value) diag.Diagnostic {
	said := fault
	if message := fault.Get("message"); message != nil {
		said = message
	}
	return failure("provider-error", fault.Span,
		diag.T("The provider reports an error: %s", "服务商报告了错误：%s", diag.Clip(said.Plain(), 300)),
		diag.T("Deal with its cause and send the request again.", "请排除原因后重新发送请求。"))
}
