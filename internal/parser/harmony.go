package parser

import (
	"regexp"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

const (
	harmonyStart     = "<|start|>"
	harmonyChannel   = "<|channel|>"
	harmonyConstrain = "<|constrain|>"
	harmonyMessage   = "<|message|>"
	harmonyCall      = "<|call|>"
	harmonyEnd       = "<|end|>"
)

// A completion starts after <|start|>assistant, so a recipient may be the first thing in it.
var harmonyOpeners = []opener{{"harmony", harmonyStart, readHarmony}, {"harmony", harmonyChannel, readHarmony}, {"harmony", "=", readHarmony}}

var harmonyOpening = regexp.MustCompile(`^\s*(?:assistant\s+)?to$`)

type harmonyHeader struct {
	role, channel, recipient string
	recipientSpan            diag.Span
	addressed                bool
}

func readHarmony(s *cursor) bool {
	var h harmonyHeader
	switch s.token {
	case harmonyStart:
		h.role, _ = s.word()
	case harmonyChannel:
		h.channel, _ = s.word()
	default:
		const reach = 32
		if s.at > reach || !harmonyOpening.MatchString(s.text[:s.at-1]) || !s.sees("functions.", "browser.", "python") {
			return false
		}
		s.at -= len("to=")
		s.call, s.token = newCall(s.format, span(s.at, s.at+len("to="))), harmonyStart
	}
	s.harmonyHeader(&h)
	isCall := h.addressed && h.recipient != "assistant" && (h.role == "" || h.role == "assistant")
	switch {
	case !s.take(harmonyMessage):
		if !isCall || !s.sees("{") {
			return isCall && s.cutEarly(harmonyMessage, harmonyChannel, harmonyConstrain)
		}
		s.unexpected(harmonyMessage)
		s.close(harmonyCall)
	case isCall:
		s.harmonyCall(h)
	case h.addressed || h.role != "" && h.role != "assistant":
		s.at = s.find(harmonyEnd)
	case h.channel == "analysis" && s.where == inAnswer:
		end := s.find(harmonyEnd, harmonyStart)
		readWithin(s.reader, span(s.at, end), inReasoning)
		s.at = end
	}
	return true
}

// harmonyHeader reads the parts of a header, which come in any order.
func (s *cursor) harmonyHeader(h *harmonyHeader) {
	const mostParts = 6
	for range mostParts {
		switch {
		case s.take(harmonyChannel):
			h.channel, _ = s.word()
		case s.take("to="):
			h.recipient, h.recipientSpan = s.word()
			h.addressed = true
		case h.addressed:
			s.take(harmonyConstrain)
			s.skipBlanks()
			s.word()
		}
	}
}

func (s *cursor) harmonyCall(h harmonyHeader) {
	name, isFunction := strings.CutPrefix(h.recipient, "functions.")
	s.call.setName(name, span(h.recipientSpan.End-len(name), h.recipientSpan.End))
	if isFunction && h.channel == "analysis" {
		s.call.report(warning("wrong-channel", h.recipientSpan,
			diag.T("This function call is on the analysis channel. Some runtimes run it, and others take it for reasoning.",
				"此函数调用位于 analysis 通道。有的运行时会执行它，有的则把它当作思考内容。"),
			diag.T("Send function calls on the commentary channel.", "请通过 commentary 通道发送函数调用。")))
	}
	closer := s.harmonyCloser()
	if h.recipient == "python" {
		s.harmonyCode(closer)
	} else {
		s.jsonArguments(closer)
	}
	s.close(closer)
}

// harmonyCode reads the body of the built-in python tool, which is a program and no JSON.
func (s *cursor) harmonyCode(closer string) {
	at := span(s.at, s.find(closer))
	if s.at = at.End; s.at == len(s.text) {
		s.cut()
		return
	}
	code := &document.Value{Kind: document.String, Text: s.text[at.Start:at.End], Span: at}
	s.call.Raw.Members = []document.Member{{Key: "code", KeySpan: at, Value: code}}
}

// harmonyCloser is <|call|>, or <|end|> where a stored transcript ends a call as it ends other messages.
func (s *cursor) harmonyCloser() string {
	ahead := *s
	ahead.at = s.find(harmonyEnd)
	if ahead.at < s.find(harmonyCall) && ahead.take(harmonyEnd) && (ahead.sees(harmonyStart) || ahead.endsBefore()) {
		return harmonyEnd
	}
	return harmonyCall
}
