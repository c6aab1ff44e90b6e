package parser

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"tct/internal/diag"
	"tct/internal/document"
)

// newCall returns a well-formed call with no name and no arguments, whose spans are all at.
func newCall(format string, at diag.Span) Call {
	return Call{
		Format: format, Reading: WellFormed, Span: at, ToolSpan: at, MethodSpan: at,
		Raw: &document.Value{Kind: document.Object, Span: at},
	}
}

// numberCalls gives the Nth call the id call_N if it has none.
func numberCalls(calls []Call) {
	for i := range calls {
		if calls[i].ID == "" {
			calls[i].ID = "call_" + strconv.Itoa(i+1)
		}
	}
}

// report adds a diagnostic. An error makes a well-formed call malformed.
func (c *Call) report(d diag.Diagnostic) {
	c.Diagnostics = append(c.Diagnostics, d)
	if d.Severity == diag.Error && c.Reading == WellFormed {
		c.Reading = Malformed
	}
}

// setName names the tool. A blank name is reported at its place, or at ToolSpan if it has none.
func (c *Call) setName(name string, at diag.Span) {
	if at.Start < at.End {
		c.ToolSpan, c.MethodSpan = at, at
	}
	if c.Tool = strings.TrimSpace(name); c.Tool == "" {
		c.report(failure("missing-name", c.ToolSpan,
			diag.T("This call does not name a tool.", "此调用没有给出工具名称。"),
			diag.T("Give the name of the tool to call, as text.", "请以文本形式写出要调用的工具名称。")))
	}
}

// setNameValue is setName for a JSON value, which may be nil or no string.
func (c *Call) setNameValue(name *document.Value) {
	var at diag.Span
	if name != nil {
		at = name.Span
	}
	c.setName(name.Str(), at)
}

// setArguments takes arguments from a value whose spans point into input:
// an object, JSON text in a string, null, or nil for none.
func (c *Call) setArguments(input string, v *document.Value) {
	switch v.Type() {
	case document.Unset, document.Null:
	case document.Object:
		c.Raw = v
	case document.String:
		c.setArgumentsText(joinStrings(input, v))
	default:
		c.report(failure("invalid-json", v.Span,
			diag.T("The arguments are a JSON %s, and must be an object.", "参数是 JSON %s，但必须是对象。", v.Kind),
			diag.T(`Write them as {"name": value, …}.`, `请写成 {"名称": 值, …} 的形式。`)))
	}
}

// setObjectArguments is setArguments for a format that expects an object, where a string earns a warning.
func (c *Call) setObjectArguments(input string, v *document.Value) {
	c.setArguments(input, v)
	if strings.TrimSpace(v.Str()) != "" && c.Reading == WellFormed {
		c.report(warning("double-encoded", v.Span,
			diag.T("The arguments are encoded as JSON once too often. They were unwrapped without loss, which not every runtime does.",
				"参数多做了一次 JSON 编码。这里已无损解开，但并非所有运行时都会这样做。"),
			diag.T("Encode the arguments object once only.", "参数对象只需编码一次。")))
	}
}

// setArgumentsText takes arguments from JSON text, such as the joined chunks of a stream. Blank text means none.
func (c *Call) setArgumentsText(source sourceMap) {
	if strings.TrimSpace(source.text) == "" {
		return
	}
	inner := newCall(c.Format, span(0, len(source.text)))
	if v, err := document.ParseJSON(source.text); err != nil {
		inner.report(jsonFault(source.text, err))
	} else {
		inner.setObjectArguments(source.text, v)
	}
	inner = source.placeCall(inner)
	c.Raw = inner.Raw
	for _, d := range inner.Diagnostics {
		c.report(d)
	}
}

// jsonFault turns an error from reading text as JSON into truncated or invalid-json, at the place where it breaks.
func jsonFault(text string, err error) diag.Diagnostic {
	syntax, _ := errors.AsType[*document.SyntaxError](err)
	if syntax.Truncated {
		return cutOff(characterAt(text, len(text)))
	}
	fix := diag.T(`Correct the JSON here. Keys and strings take double quotes, a quote or line break inside a string is written \" or \n, and no comma comes last.`,
		`请在此处改正 JSON：键和字符串要用双引号，字符串中的引号和换行要写成 \" 和 \n，末尾不能有逗号。`)
	if strings.HasSuffix(trimSpaceRight(text[:syntax.Offset]), "}") && strings.HasPrefix(text[syntax.Offset:], "{") {
		fix = diag.T("Two JSON objects run together here. Give each call its own arguments, and in a stream its own index or id.",
			"这里有两个 JSON 对象连在了一起。每个调用应有自己的参数；在流式输出中还应有自己的 index 或 id。")
	}
	return failure("invalid-json", characterAt(text, syntax.Offset),
		diag.T("The call cannot be read: %v.", "无法读取此调用：%v。", syntax.Message), fix)
}

func cutOff(at diag.Span) diag.Diagnostic {
	return failure("truncated", at,
		diag.T("The call is cut off here, before it is complete, so it is not run.", "此调用尚未写完就在这里中断了，不会执行。"),
		diag.T("Have the model write the whole call again. If it ran out of tokens, raise the output limit.",
			"请让模型重新写出完整的调用。如果是 token 用尽，请提高输出上限。"))
}

// characterAt returns the span of the character at an offset, or of the last one at the end of the text.
func characterAt(text string, at int) diag.Span {
	if at >= len(text) {
		_, size := utf8.DecodeLastRuneInString(text)
		return span(len(text)-size, len(text))
	}
	_, size := utf8.DecodeRuneInString(text[at:])
	return span(at, at+size)
}
