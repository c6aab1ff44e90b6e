package parser

const (
	mistralStart     = "[TOOL_CALLS]"
	mistralID        = "[CALL_ID]"
	mistralArguments = "[ARGS]"
)

var mistralOpeners = []opener{{"mistral", mistralStart, readMistral}}

// readMistral reads the array of older tokenizers, or one call of v11 and later. No token closes either.
func readMistral(s *cursor) bool {
	if ahead := *s; ahead.take("[") && ahead.sees("{") || s.sees("{") {
		s.envelopes(mistralStart)
	} else if !s.mistralCall() {
		return s.cutEarly(mistralID, mistralArguments)
	}
	if s.broken() {
		s.at = s.find(mistralStart, "[TOOL_RESULTS]", "</s>")
	}
	s.finish()
	return true
}

func (s *cursor) mistralCall() bool {
	start := s.at
	s.skipBlanks()
	name, at := s.word()
	hasID := s.take(mistralID)
	if hasID {
		s.call.ID, _ = s.word()
	}
	if !hasID && !s.sees(mistralArguments) && (at.Start > start || !s.sees("{")) || at.Start > start && s.inSentence() {
		return false
	}
	if s.call.setName(name, at); !s.broken() && s.expect(mistralArguments) && !s.sees("</s>") {
		s.jsonArguments(mistralStart)
	}
	return true
}
