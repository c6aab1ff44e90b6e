package parser

import "strings"

const (
	kimiStart     = "<|tool_call_begin|>"
	kimiArguments = "<|tool_call_argument_begin|>"
	kimiEnd       = "<|tool_call_end|>"
)

var kimiOpeners = []opener{
	{"kimi", kimiStart, readKimi},
	section("kimi", "<|tool_calls_section_begin|>", kimiStart, "<|tool_calls_section_end|>"),
}

// readKimi takes the name from the id, which is functions.NAME:INDEX.
func readKimi(s *cursor) bool {
	s.skipBlanks()
	id, at := s.word()
	name := strings.TrimPrefix(id, "functions.")
	start := at.End - len(name)
	if indexed, ok := strings.CutSuffix(strings.TrimRight(name, "0123456789"), ":"); ok {
		name = indexed
	} else if name == id && strings.Trim(strings.TrimPrefix(id, "call_"), "0123456789") == "" {
		name = "" // an id in another provider's style names nothing
	}
	s.call.ID, at = id, span(start, start+len(name))
	if !s.take(kimiArguments) {
		return s.lacksSeparator(name, at, kimiArguments, kimiEnd)
	}
	s.call.setName(name, at)
	s.jsonArguments(kimiEnd)
	s.close(kimiEnd)
	return true
}
