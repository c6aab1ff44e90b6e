package parser

import "strings"

// Hermes, Qwen3-Coder and GLM share these tags, and differ in what stands between them.
const (
	toolCallStart = "<tool_call>"
	toolCallEnd   = "</tool_call>"
)

var hermesOpeners = []opener{{"hermes", toolCallStart, readHermes}}

func readHermes(s *cursor) bool {
	if s.cutEarly() {
		return true
	}
	if !s.startsHermesBody() {
		return false
	}
	if s.sees(toolCallEnd) {
		s.call.setNameValue(nil)
	} else {
		s.envelopes(toolCallEnd)
	}
	s.close(toolCallEnd)
	return true
}

// startsHermesBody tells a call, however broken, from a tag that is only spoken of.
func (s *cursor) startsHermesBody() bool {
	if s.inSentence() {
		ahead := *s
		ahead.take("[")
		return ahead.take("{") && (ahead.sees(`"`, "'") || ahead.endsBefore())
	}
	onItsOwnLine := strings.HasPrefix(s.rest(), "\n") || strings.HasPrefix(s.rest(), "\r\n")
	return s.sees("{", "[", toolCallEnd) || onItsOwnLine && s.find(toolCallEnd) < s.find(toolCallStart)
}
