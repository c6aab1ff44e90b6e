package parser

import (
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// argumentTags describe a format that writes each argument between tags and escapes nothing.
type argumentTags struct {
	// open starts an argument, close ends its value, and end follows the last argument.
	open, close, end string
	// lead stands before an open tag that is markup, rather than a mention inside a value.
	lead string
}

// taggedArguments reads arguments through the end tag. argument reads one, from just after its open tag.
func (s *cursor) taggedArguments(tags argumentTags, argument func(*cursor) document.Member) {
	seen := map[string]bool{}
	for !s.broken() && !s.take(tags.end) {
		if !s.take(tags.open) {
			s.unexpected(tags.open, tags.end)
			return
		}
		member := argument(s)
		if s.broken() {
			return
		}
		if seen[member.Key] {
			s.call.report(duplicateKey(field{key: member.Key, keySpan: member.KeySpan}))
			return
		}
		seen[member.Key] = true
		s.call.Raw.Members = append(s.call.Raw.Members, member)
		s.call.Raw.Span.End = s.at
	}
}

// label reads a name or a key, and the token that ends it.
func (s *cursor) label(end string) (string, diag.Span) {
	start := s.at
	if length := strings.IndexAny(s.rest(), "<>\n"+end[:1]); length >= 0 {
		s.at += length
	} else {
		s.at = len(s.text)
	}
	at := span(start, s.at)
	s.expect(end)
	return strings.TrimSpace(s.text[at.Start:at.End]), at
}

// key is label for an argument's key, which cannot be blank.
func (s *cursor) key(end string) document.Member {
	key, at := s.label(end)
	if key == "" && !s.broken() {
		s.call.report(failure("missing-key", span(at.Start, s.at),
			diag.T("This argument has no name.", "此参数没有名称。"), diag.T("Write the parameter's name here.", "请在此处写出参数名称。")))
	}
	return document.Member{Key: key, KeySpan: at}
}

// rawValue reads a value as it is written, and its close tag. The result is nil if the call is broken.
func (s *cursor) rawValue(tags argumentTags) *document.Value {
	if s.broken() {
		return nil
	}
	start, end := s.at, s.valueEnd(tags, s.at)
	inner := s.find(tags.lead + tags.open)
	if inner < end {
		end = s.balancedEnd(tags)
	}
	if end < len(s.text) {
		s.at = end + len(tags.close)
		return &document.Value{Kind: document.String, Text: s.text[start:end], Span: span(start, end)}
	}
	closed := s.find(tags.close)
	switch {
	case closed < inner && (inner < len(s.text) || s.endsWhole(tags)):
		s.at = closed + len(tags.close)
		s.unexpected(tags.open, tags.end)
	case s.endsWhole(tags) || inner < len(s.text) && s.valueEnd(tags, inner) < len(s.text):
		s.call.report(failure("unclosed-value", characterAt(s.text, start-1),
			diag.T("The value that starts here is not closed before the next tag.", "从这里开始的值在下一个标签之前没有闭合。"),
			diag.T("End the value with %s.", "请用 %s 结束这个值。", tags.close)))
	default:
		s.cut()
	}
	return nil
}

// endsWhole reports whether the text ends as a call does, and so was not cut off.
func (s *cursor) endsWhole(tags argumentTags) bool {
	const reach = 64
	tail := strings.TrimRight(s.text[max(len(s.text)-reach, s.at):], blanks)
	return strings.HasSuffix(tail, tags.end) || strings.HasSuffix(tail, toolCallEnd) || strings.HasSuffix(tail, "_calls>")
}

// valueEnd finds the first close tag that the call goes on from. Any other is part of the value.
func (s *cursor) valueEnd(tags argumentTags, from int) int {
	return min(len(s.text), s.reader.remember(tags.close+tags.end, from, func() int {
		ahead := cursor{text: s.reader.text, at: from}
		for {
			at := indexFrom(ahead.text, tags.close, ahead.at)
			if at == len(ahead.text) {
				return at
			}
			ahead.at = at + len(tags.close)
			if ahead.sees(tags.open, tags.end) || ahead.endsBefore(tags.open, tags.end) {
				return at
			}
		}
	}))
}

// balancedEnd finds the end of a value that quotes whole arguments, or else returns the length of the text.
func (s *cursor) balancedEnd(tags argumentTags) int {
	ahead, depth := *s, 0
	for !s.reader.unbalanced {
		open, end := ahead.find(tags.lead+tags.open), ahead.find(tags.close)
		switch {
		case end == len(s.text):
			s.reader.unbalanced = true
		case open < end:
			ahead.at, depth = open+1, depth+1
		case depth == 0 && ahead.valueEnd(tags, end) == end:
			return end
		default:
			ahead.at, depth = end+1, max(depth-1, 0)
		}
	}
	return len(s.text)
}
