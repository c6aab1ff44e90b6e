package parser

import (
	"regexp"
	"slices"
	"strings"

	"tct/internal/diag"
)

const (
	pythonTag = "<|python_tag|>"
	llamaEnd  = "<|eo" // <|eot_id|> or <|eom_id|>
)

var (
	llamaOpeners = []opener{{"llama", pythonTag, readTaggedLlama}, {"llama", "[", readBareLlama}, {"llama", "{", readBareLlama}}

	pythonicStart = regexp.MustCompile(`^\s*[\pL_][\pL\pN_.-]*\(\s*(?:[\pL_][\pL\pN_-]*\s*(?:=|$)|["')]|$)`)
	llamaEnvelope = regexp.MustCompile(`^\s*(?:"type"\s*:\s*"function"\s*,\s*)?(?:"name"\s*:\s*"[^"\n]*"\s*,\s*)?"parameters"\s*:`)
	nextPythonic  = regexp.MustCompile(`\)\s*,\s*([\pL_][\pL\pN_.-]*)\(\s*(?:[\pL_][\pL\pN_-]*\s*=|\))`)
)

func readTaggedLlama(s *cursor) bool {
	ahead := *s
	ahead.skipBlanks()
	name, _ := ahead.word()
	switch {
	case s.sees("{"):
		s.envelope(llamaEnd)
	case s.take("["):
		s.list(s.pythonCall, nextPythonic, llamaEnd)
	case name != "" && strings.HasPrefix(ahead.rest(), "("):
		s.pythonCall()
		if builtin, ok := strings.CutSuffix(s.call.Tool, ".call"); ok {
			s.call.setName(builtin, span(s.call.ToolSpan.Start, s.call.ToolSpan.Start+len(builtin)))
		}
	case s.inSentence():
		return false
	case ahead.endsBefore():
		s.cut()
	default:
		s.unexpected("[", "{", "NAME.call(")
	}
	if s.broken() {
		s.at = s.find(llamaEnd, pythonTag)
	}
	s.finish()
	return true
}

// readBareLlama reads a call that no token announces. Prose and code hold the same shapes,
// so it must open the turn and fill its line, or else be whole and end the turn on lines of its own.
func readBareLlama(s *cursor) bool {
	before := s.text[:s.call.Span.Start]
	lead := strings.TrimRight(before, blanks+";\uFEFF")
	opensTurn := lead == "" || len(lead) == s.reader.lastEnd || slices.ContainsFunc([]string{"<|end_header_id|>", "<|header_end|>", "think>", "THINK]", harmonyMessage},
		func(token string) bool { return strings.HasSuffix(lead, token) })
	if s.where == inCodeFence || !opensTurn && !strings.HasSuffix(before, "\n") {
		return false
	}
	calls := &s.reader.vcp.calls
	count, lastEnd := len(*calls), s.reader.lastEnd
	switch {
	case s.token == "[" && pythonicStart.MatchString(s.rest()):
		s.list(s.pythonCall, nextPythonic, llamaEnd)
	case s.token == "{" && llamaEnvelope.MatchString(s.rest()):
		s.at--
		s.envelope(llamaEnd)
	default:
		return false
	}
	if s.isBareCall(opensTurn) {
		s.finish()
	} else {
		*calls, s.reader.lastEnd = (*calls)[:count], lastEnd
		s.leaveReasoning()
	}
	return true
}

func (s *cursor) isBareCall(opensTurn bool) bool {
	has := func(code string) bool {
		return slices.ContainsFunc(s.call.Diagnostics, func(d diag.Diagnostic) bool { return d.Code == code })
	}
	endsTurn := s.endsBefore("<|") || s.sees("<|", "</think>", "[/THINK]")
	switch {
	case has("missing-name") && s.token == "{", has("unexpected-key"):
		return false
	case !s.broken():
		return endsTurn || opensTurn && (s.sees(";") || strings.HasPrefix(strings.TrimLeft(s.rest(), " \r"), "\n"))
	case s.token == "{" || has("truncated"):
		return opensTurn
	}
	return opensTurn && strings.HasSuffix(trimSpaceRight(s.text[:s.at]), ")]")
}
