package parser

import (
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

const qwenFunction = "<function="

var (
	qwenTags = argumentTags{open: "<parameter=", close: "</parameter>", end: "</function>", lead: "\n"}
	// Qwen3-Coder often leaves out the <tool_call> before a function.
	qwenOpeners = []opener{{"qwen3-coder", toolCallStart, readQwen}, {"qwen3-coder", qwenFunction, readBareQwen}}
)

func readQwen(s *cursor) bool {
	switch {
	case s.take(qwenFunction):
		s.qwenFunction()
	case s.sees(qwenTags.open):
		s.call.setNameValue(nil)
	default:
		return (s.sees("<") || s.reader.only != "") && s.cutEarly(qwenFunction)
	}
	s.close(toolCallEnd)
	return true
}

func readBareQwen(s *cursor) bool {
	ahead := *s
	ahead.word()
	if s.inSentence() || !ahead.take(">") || !ahead.sees(qwenTags.open, qwenTags.end) {
		return false
	}
	s.call.report(warning("missing-start", s.call.Span,
		diag.T("This call lacks its opening <tool_call>. Some runtimes would miss it.", "此调用缺少开头的 <tool_call>，有些运行时会因此漏掉它。"),
		diag.T("Write <tool_call> on the line before.", "请在上一行写上 <tool_call>。")))
	s.qwenFunction()
	s.close(toolCallEnd)
	return true
}

func (s *cursor) qwenFunction() {
	if name, at := s.label(">"); !s.broken() {
		s.call.setName(name, at)
	}
	s.taggedArguments(qwenTags, qwenParameter)
	if !s.broken() && !s.sees(toolCallEnd) && s.find(toolCallEnd) < s.find(toolCallStart, qwenFunction) {
		s.unexpected(toolCallEnd)
	}
}

// qwenParameter drops one line break at each end of the value. Other white space is data.
func qwenParameter(s *cursor) document.Member {
	member := s.key(">")
	if member.Value = s.rawValue(qwenTags); member.Value == nil {
		return member
	}
	v, lineBreak := member.Value, "\n"
	if strings.HasPrefix(v.Text, "\r\n") {
		lineBreak = "\r\n"
	}
	text := strings.TrimPrefix(v.Text, lineBreak)
	start := v.Span.End - len(text)
	v.Text = strings.TrimSuffix(text, lineBreak)
	v.Span = span(start, start+len(v.Text))
	return member
}
