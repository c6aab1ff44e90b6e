package parser

import (
	"strings"
	"unicode"

	"tct/internal/diag"
)

// A byteFinder finds one byte and remembers the stretch that lacks it,
// so asking again and again for a far or absent byte costs one pass.
type byteFinder struct {
	text     string
	target   byte
	from, at int
}

func findByte(text string, target byte) byteFinder {
	return byteFinder{text: text, target: target, from: len(text), at: len(text)}
}

// next returns the first offset of the byte at or after from, or the length of the text.
func (f *byteFinder) next(from int) int {
	if from < f.from || from > f.at {
		f.search(from)
	}
	return f.at
}

func (f *byteFinder) search(from int) {
	end := f.from
	if from > f.at {
		end, f.at = len(f.text), len(f.text)
	}
	if i := strings.IndexByte(f.text[from:end], f.target); i >= 0 {
		f.at = from + i
	}
	f.from = from
}

// indexAnchored is strings.Index led by the byte needle[anchor]. The first byte
// of a CJK needle is a poor guide, since most CJK punctuation shares it.
func indexAnchored(s, needle string, anchor int) int {
	for at := anchor; at < len(s); at++ {
		i := strings.IndexByte(s[at:], needle[anchor])
		if i < 0 {
			break
		}
		at += i
		if strings.HasPrefix(s[at-anchor:], needle) {
			return at - anchor
		}
	}
	return -1
}

// cutFold is strings.CutPrefix for an ASCII prefix in any case.
func cutFold(s, prefix string) (string, bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}

func span(start, end int) diag.Span { return diag.Span{Start: start, End: end} }

// trimSpan narrows a span past the characters at either end that satisfy drop.
func trimSpan(text string, s diag.Span, drop func(rune) bool) diag.Span {
	rest := strings.TrimLeftFunc(text[s.Start:s.End], drop)
	start := s.End - len(rest)
	return span(start, start+len(strings.TrimRightFunc(rest, drop)))
}

func trimSpaceRight(s string) string {
	if s != "" && ' ' < s[len(s)-1] && s[len(s)-1] < unicode.MaxASCII {
		return s
	}
	return strings.TrimRightFunc(s, unicode.IsSpace)
}

// excerpt is as much of users' text as a message quotes.
func excerpt(s string) string { return diag.Clip(s, 60) }
