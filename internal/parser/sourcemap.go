package parser

import (
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"tct/internal/diag"
	"tct/internal/document"
)

// A sourceMap is text decoded from JSON strings, with the way back to the input that holds them.
type sourceMap struct {
	text string
	// stretches ascend, and there is one at offset 0 unless there are no pieces.
	stretches []stretch
}

// A stretch is one escape, or a run of bytes that stand for themselves.
type stretch struct {
	decoded int
	written diag.Span
	escape  bool
}

// joinStrings joins strings whose spans point into input. Values of other kinds, and nil, are skipped.
func joinStrings(input string, pieces ...*document.Value) sourceMap {
	var m sourceMap
	var joined strings.Builder
	for _, piece := range pieces {
		if piece.Type() == document.String {
			m.addStretches(input, piece, joined.Len())
			joined.WriteString(piece.Text)
		}
	}
	m.text = joined.String()
	return m
}

func (m *sourceMap) addStretches(input string, piece *document.Value, decoded int) {
	at, end := piece.Span.Start+1, piece.Span.End-1
	for {
		plain := strings.IndexByte(input[at:end], '\\')
		if plain < 0 {
			m.stretches = append(m.stretches, stretch{decoded: decoded, written: span(at, end)})
			return
		}
		written, size := measureEscape(input[at+plain : end])
		m.stretches = append(m.stretches,
			stretch{decoded: decoded, written: span(at, at+plain)},
			stretch{decoded: decoded + plain, written: span(at+plain, at+plain+written), escape: true})
		at, decoded = at+plain+written, decoded+plain+size
	}
}

// measureEscape returns the length of the valid JSON escape that s starts with, and of what it stands for.
func measureEscape(s string) (written, decoded int) {
	const unicodeEscape = len(`\u0000`)
	if s[1] != 'u' {
		return 2, 1
	}
	code, _ := strconv.ParseUint(s[2:unicodeEscape], 16, 16)
	if utf16.IsSurrogate(rune(code)) {
		return 2 * unicodeEscape, utf8.UTFMax
	}
	return unicodeEscape, utf8.RuneLen(rune(code))
}

// byteAt returns where the byte at a decoded offset is written.
func (m sourceMap) byteAt(offset int) diag.Span {
	i := sort.Search(len(m.stretches), func(i int) bool { return m.stretches[i].decoded > offset })
	if i == 0 {
		return diag.Span{}
	}
	s := m.stretches[i-1]
	if s.escape {
		return s.written
	}
	at := min(s.written.Start+offset-s.decoded, s.written.End)
	return span(at, at+1)
}

// place turns a span of the decoded text into one of the input.
func (m sourceMap) place(s diag.Span) diag.Span {
	start := m.byteAt(s.Start).Start
	if s.End <= s.Start {
		return span(start, start)
	}
	return span(start, m.byteAt(s.End-1).End)
}

// placeValue copies a value that was read from the decoded text, with spans into the input.
func (m sourceMap) placeValue(v *document.Value) *document.Value {
	placed := &document.Value{Kind: v.Kind, Text: v.Text, Span: m.place(v.Span), Items: slices.Clone(v.Items), Members: slices.Clone(v.Members)}
	for i, item := range v.Items {
		placed.Items[i] = m.placeValue(item)
	}
	for i, member := range v.Members {
		placed.Members[i].Value, placed.Members[i].KeySpan = m.placeValue(member.Value), m.place(member.KeySpan)
	}
	return placed
}

// placeCall copies a call that was read from the decoded text, with spans into the input.
func (m sourceMap) placeCall(c Call) Call {
	c.Span, c.ToolSpan, c.MethodSpan = m.place(c.Span), m.place(c.ToolSpan), m.place(c.MethodSpan)
	c.Raw, c.Diagnostics = m.placeValue(c.Raw), slices.Clone(c.Diagnostics)
	for i := range c.Diagnostics {
		c.Diagnostics[i].Span = m.place(c.Diagnostics[i].Span)
	}
	return c
}
