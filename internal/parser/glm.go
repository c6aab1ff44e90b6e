package parser

import (
	"strings"
	"unicode"

	"tct/internal/document"
)

const glmValue = "<arg_value>"

var (
	glmTags    = argumentTags{open: "<arg_key>", close: "</arg_value>", end: toolCallEnd}
	glmOpeners = []opener{{"glm", toolCallStart, readGLM}}
)

func readGLM(s *cursor) bool {
	spaced := strings.HasPrefix(s.rest(), " ")
	s.skipBlanks()
	name, at := s.word()
	switch {
	case s.sees(glmTags.open, glmValue):
	case name == "" && s.reader.only == "":
		return s.sees("<") && s.cutEarly(glmTags.open)
	case spaced:
		return false
	case !s.sees(toolCallEnd):
		return s.cutEarly(glmTags.open, toolCallEnd)
	case s.inSentence() && !startsAsIdentifier(name): // as in <tool_call>...</tool_call>
		return false
	}
	s.call.setName(name, at)
	s.taggedArguments(glmTags, glmArgument)
	if s.broken() {
		s.close(toolCallEnd)
	} else {
		s.finish()
	}
	return true
}

func startsAsIdentifier(name string) bool {
	return name != "" && name[0] < unicode.MaxASCII && (name[0] == '_' || unicode.IsLetter(rune(name[0])))
}

func glmArgument(s *cursor) document.Member {
	member := s.key("</arg_key>")
	if !s.broken() && s.expect(glmValue) {
		member.Value = s.rawValue(glmTags)
	}
	return member
}
