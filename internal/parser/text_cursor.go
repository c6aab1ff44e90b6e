package parser

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"tct/internal/diag"
)

const blanks = " \t\r\n"

// A cursor reads the calls that follow one opener.
type cursor struct {
	reader *mixedReader
	// text stops where the calls must: at the end of the reply, or of the fence or channel that holds them.
	text          string
	where         setting
	format, token string
	at            int
	call          Call
}

func (s *cursor) begin(at int) { s.call = newCall(s.format, span(at, max(s.at, at+1))) }

func (s *cursor) rest() string { return s.text[s.at:] }

func (s *cursor) broken() bool { return s.call.Reading == Malformed }

func (s *cursor) skipBlanks() { s.at = len(s.text) - len(strings.TrimLeft(s.rest(), blanks)) }

// sees reports whether one of the tokens comes next, after any white space.
func (s *cursor) sees(tokens ...string) bool {
	rest := strings.TrimLeft(s.rest(), blanks)
	for _, token := range tokens {
		if strings.HasPrefix(rest, token) {
			return true
		}
	}
	return false
}

// take moves past a token if it comes next, after any white space.
func (s *cursor) take(token string) bool {
	if !s.sees(token) {
		return false
	}
	s.skipBlanks()
	s.at += len(token)
	return true
}

// endsBefore reports whether the text ends here, or part of the way through one of the tokens.
func (s *cursor) endsBefore(tokens ...string) bool {
	rest := strings.TrimLeft(s.rest(), blanks)
	for _, token := range tokens {
		if len(rest) < len(token) && strings.HasPrefix(token, rest) {
			return true
		}
	}
	return rest == ""
}

// find returns the offset of the nearest of the tokens, or the length of the text.
func (s *cursor) find(tokens ...string) int {
	nearest := len(s.text)
	for _, token := range tokens {
		nearest = min(nearest, s.reader.remember(token, s.at, func() int { return indexFrom(s.reader.text, token, s.at) }))
	}
	return nearest
}

// word reads a name or an id, which may be empty.
func (s *cursor) word() (string, diag.Span) {
	start := s.at
	s.at = len(s.text) - len(strings.TrimLeftFunc(s.rest(), func(r rune) bool { return isKeyRune(r) || r == '.' || r == ':' || r == '/' }))
	if !utf8.FullRuneInString(s.rest()) {
		s.at = len(s.text)
	}
	return s.text[start:s.at], span(start, s.at)
}

// inSentence reports whether the opener follows a word or a quotation mark, as a tag that is spoken of does.
func (s *cursor) inSentence() bool {
	before := s.text[:s.call.Span.Start]
	trimmed := strings.TrimRight(before, " \t")
	last, _ := utf8.DecodeLastRuneInString(trimmed)
	if trimmed == "" || strings.ContainsRune("\n>]}\uFEFF", last) {
		return false
	}
	return len(trimmed) < len(before) || unicode.IsLetter(last) || strings.ContainsRune("\"'`(“‘「（", last)
}

// cutEarly reports a call that the text cuts off before one of the tokens could show it to be more than a mention.
func (s *cursor) cutEarly(tokens ...string) bool {
	if !s.endsBefore(tokens...) {
		return false
	}
	body := strings.TrimLeft(s.text[min(s.call.Span.End, len(s.text)):], "\r\n")
	if s.inSentence() && !startsAsIdentifier(body) && !strings.HasPrefix(body, "<") {
		return false
	}
	s.cut()
	s.finish()
	return true
}

func (s *cursor) cut() {
	s.call.report(cutOff(characterAt(s.text, len(s.text))))
	s.at = len(s.text)
}

// expect takes a token, or reports what stands in its place.
func (s *cursor) expect(token string) bool {
	if s.take(token) {
		return true
	}
	s.unexpected(token)
	return false
}

// unexpected reports that none of the tokens comes next.
func (s *cursor) unexpected(tokens ...string) {
	if s.endsBefore(tokens...) {
		s.cut()
		return
	}
	s.skipBlanks()
	found, _, _ := strings.Cut(excerpt(s.rest()), "\n")
	wanted := diag.List(tokens, " or ", " 或 ")
	s.call.report(failure("unexpected-text", characterAt(s.text, s.at),
		diag.T("The call has %q where %v belongs.", "调用中出现了 %q，而此处应为 %v。", found, wanted),
		diag.T("Write %v here, or remove the text.", "请在此处写上 %v，或删除这段文本。", wanted)))
}

// close ends a call at its closer. Only a warning is due if a whole call lacks it: servers strip stop tokens.
func (s *cursor) close(closer string) {
	switch {
	case s.broken():
		s.at = s.find(closer, s.token)
		if s.sees(closer) {
			s.at += len(closer)
		}
	case !s.take(closer):
		s.call.report(missingCloser(closer, characterAt(s.text, s.at-1)))
		if s.endsBefore(closer) {
			s.at = len(s.text)
		}
	}
	s.finish()
}

func missingCloser(closer string, at diag.Span) diag.Diagnostic {
	return warning("missing-end", at,
		diag.T("The call is whole, but %s does not follow it. Some runtimes would miss the call.", "调用是完整的，但后面缺少 %s，有些运行时会因此漏掉它。", closer),
		diag.T("End the call with %s.", "请用 %s 结束调用。", closer))
}

// finish adds the call, which ends where the cursor stands.
func (s *cursor) finish() {
	c, whole := s.call, !s.broken()
	if !whole && s.leaveReasoning() {
		c.Raw = newCall(c.Format, c.Span).Raw
		if c.ToolSpan.End > s.at {
			c.Tool, c.ToolSpan, c.MethodSpan = "", c.Span, c.Span
		}
	}
	if s.where != inAnswer {
		if !whole && c.Tool == "" {
			return
		}
		c.Reading, c.Diagnostics = Ignored, []diag.Diagnostic{whyIgnored(s.where, whole, c.Span)}
	}
	c.Span.End = max(s.at, c.Span.End)
	s.reader.lastEnd = s.at
	s.reader.vcp.add(c)
}

// leaveReasoning steps back to where the reasoning closes, if a broken draft ran past that.
func (s *cursor) leaveReasoning() bool {
	if s.where != inReasoning {
		return false
	}
	from := min(s.call.Span.End, s.at)
	i := indexReasoningEnd(s.text[from:s.at])
	if i >= 0 {
		s.at = from + i
	}
	return i >= 0
}
