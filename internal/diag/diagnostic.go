package diag

import (
	"cmp"
	"strings"
	"unicode/utf8"
)

// Span is a range of bytes in the untouched input.
type Span struct{ Start, End int }

// Severity says whether a diagnostic stops a call.
type Severity string

// Only an error stops a call.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Position is a place as people count it: lines and characters, both from 1.
type Position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// A Diagnostic is something noticed at a place in the input.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Code     string   `json:"code"`
	Message  Text     `json:"message"`
	// Fix says how to mend it.
	Fix  Text `json:"fix,omitzero"`
	Span Span `json:"-"`
	// Position is that of Span.Start, filled in by a [Locator] before display.
	Position
}

// A Locator turns byte offsets into positions. It moves from the last offset asked for,
// so a run of nearly ascending offsets costs one pass over the text.
type Locator struct {
	text   string
	offset int
	at     Position
}

// NewLocator returns a Locator at the start of text.
func NewLocator(text string) *Locator { return &Locator{text: text, at: Position{1, 1}} }

// Position returns the place of a byte offset.
func (l *Locator) Position(offset int) Position {
	offset = min(max(offset, 0), len(l.text))
	direction, crossed := cmp.Compare(offset, l.offset), l.text[min(offset, l.offset):max(offset, l.offset)]
	if lines := strings.Count(crossed, "\n"); lines == 0 {
		l.at.Column += direction * utf8.RuneCountInString(crossed)
	} else {
		lineStart := strings.LastIndexByte(l.text[:offset], '\n') + 1
		l.at = Position{l.at.Line + direction*lines, 1 + utf8.RuneCountInString(l.text[lineStart:offset])}
	}
	l.offset = offset
	return l.at
}
