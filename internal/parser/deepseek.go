package parser

import (
	"tct/internal/diag"
	"tct/internal/document"
)

const (
	deepseekStart     = "<｜tool▁call▁begin｜>"
	deepseekSeparator = "<｜tool▁sep｜>"
	deepseekEnd       = "<｜tool▁call▁end｜>"
	dsmlInvoke        = "<｜DSML｜invoke"
)

var (
	dsmlTags        = argumentTags{open: "<｜DSML｜parameter", close: "</｜DSML｜parameter>", end: "</｜DSML｜invoke>"}
	deepseekOpeners = []opener{
		{"deepseek", deepseekStart, readDeepSeek},
		{"deepseek", dsmlInvoke, readDSML},
		section("deepseek", "<｜tool▁calls▁begin｜>", deepseekStart, "<｜tool▁calls▁end｜>"),
		section("deepseek", "<｜DSML｜function_calls>", dsmlInvoke, "</｜DSML｜function_calls>"),
		section("deepseek", "<｜DSML｜tool_calls>", dsmlInvoke, "</｜DSML｜tool_calls>"),
	}
)

// section is the opener of a wrapper around calls. It reports a wrapper that is cut off, or starts with no call.
func section(format, token, call, closer string) opener {
	return opener{format, token, func(s *cursor) bool {
		if s.cutEarly(call) {
			return true
		}
		if s.sees(call, closer) || s.inSentence() || s.find(closer) >= s.find(token) {
			return false
		}
		s.unexpected(call)
		s.at = s.find(call, closer)
		s.finish()
		return true
	}}
}

func readDeepSeek(s *cursor) bool {
	s.skipBlanks()
	name, at := s.word()
	if !s.take(deepseekSeparator) {
		return s.lacksSeparator(name, at, deepseekSeparator, deepseekEnd)
	}
	// Before V3.1 the word is the call's type, and the name follows.
	if name == "function" && !s.sees("{") {
		if name, at = s.word(); s.endsBefore("```json") {
			s.cut()
		}
	}
	if !s.broken() {
		s.call.setName(name, at)
	}
	if s.take("```json") || s.take("```") {
		s.fencedArguments()
	} else {
		s.jsonArguments(deepseekEnd)
	}
	s.close(deepseekEnd)
	return true
}

func (s *cursor) fencedArguments() {
	if s.endsBefore("```") {
		s.cut()
	}
	s.jsonArguments("```")
	if !s.broken() && !s.take("```") && s.endsBefore("```") {
		s.at = len(s.text)
	}
	s.refuseMoreJSON(deepseekEnd)
}

// lacksSeparator reads a call whose name is not followed by the token that starts its arguments.
// It reports false if the opener is only spoken of.
func (s *cursor) lacksSeparator(name string, at diag.Span, separator, closer string) bool {
	if s.cutEarly(separator, closer) {
		return true
	}
	if !s.sees("{") && (s.inSentence() || s.find(closer) >= s.find(s.token)) {
		return false
	}
	if s.call.setName(name, at); !s.broken() && !s.sees(closer) {
		s.unexpected(separator)
	}
	s.close(closer)
	return true
}

func readDSML(s *cursor) bool {
	switch {
	case s.take(`name="`):
		if name, at := s.label(`"`); !s.broken() && s.expect(">") {
			s.call.setName(name, at)
		}
	case s.sees(">") && !s.inSentence():
		s.call.setNameValue(nil)
	default:
		return s.cutEarly(`name="`)
	}
	if s.inSentence() && !s.sees(dsmlTags.open, dsmlTags.end) {
		return false
	}
	if s.taggedArguments(dsmlTags, dsmlParameter); s.broken() {
		s.close(dsmlTags.end)
	} else {
		s.finish()
	}
	return true
}

func dsmlParameter(s *cursor) document.Member {
	const asJSON, asString = `string="false"`, `string="true"`
	if !s.expect(`name="`) {
		return document.Member{}
	}
	member := s.key(`"`)
	isJSON := s.take(asJSON)
	switch {
	case s.broken():
	case !isJSON && !s.take(asString) && !s.sees(">"):
		s.unexpected(asString, asJSON)
	case !s.expect(">"):
	case !isJSON:
		member.Value = s.rawValue(dsmlTags)
	default:
		member.Value = s.dsmlJSON()
	}
	return member
}

func (s *cursor) dsmlJSON() *document.Value {
	v := s.json(dsmlTags.close)
	if s.refuseMoreJSON(dsmlTags.close); !s.broken() {
		s.expect(dsmlTags.close)
	}
	return v
}
