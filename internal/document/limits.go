package document

import (
	"bytes"
	"iter"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
)

// Limits bound the values that reach validation, whose cost grows with depth and with a number's size.
type Limits struct {
	Depth int
	// Digits bounds both a number's length and its exponent.
	Digits int
	// Count bounds the values in one text, each of which takes about 100 bytes once it is read. Zero is no bound.
	Count int
}

// DefaultLimits apply unless tct.yaml says otherwise.
var DefaultLimits = Limits{Depth: 200, Digits: 1000, Count: 2_000_000}

// CheckText returns a message if the JSON in text, whole or not, holds too many values. It builds none of them.
func (l Limits) CheckText(text string) diag.Text {
	if l.Count == 0 || len(text) <= l.Count || strings.Count(text, ",")+strings.Count(text, "[")+strings.Count(text, "{") <= l.Count {
		return diag.Text{}
	}
	count := 0
	for range punctuation(text) {
		if count++; count > l.Count {
			return diag.T("The JSON holds more than %d values (limits.values).", "JSON 中的值超过了 %d 个（limits.values）。", l.Count)
		}
	}
	return diag.Text{}
}

// punctuation yields the offset and depth of each opening bracket and of each comma inside brackets.
// It passes over strings and comments.
func punctuation(text string) iter.Seq2[int, int] {
	return func(yield func(offset, depth int) bool) {
		depth := 0
		for i := 0; i < len(text); i++ {
			switch c := text[i]; c {
			case '"':
				if depth > 0 {
					i = stringEnd(text, i)
				}
			case '/':
				i = commentEnd(text, i)
			case ']', '}':
				depth = max(depth-1, 0)
			case '[', '{':
				depth++
				fallthrough
			case ',':
				if depth > 0 && !yield(i, depth) {
					return
				}
			}
		}
	}
}

// stringEnd returns the offset of the quote that closes the one at start, or an offset past the text.
func stringEnd(text string, start int) int {
	i := start + 1
	for ; i < len(text) && text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i
}

// commentEnd returns the offset of the last byte of the comment at start, or start if none begins there.
func commentEnd(text string, start int) int {
	closer := "\n"
	if strings.HasPrefix(text[start:], "/*") {
		closer = "*/"
	} else if !strings.HasPrefix(text[start:], "//") {
		return start
	}
	_, rest, _ := strings.Cut(text[start+2:], closer)
	return len(text) - len(rest) - 1
}

// Check returns a message that names the limit which v passes, or no text.
func (l Limits) Check(v *Value) diag.Text { return l.check(v, 1) }

func (l Limits) check(v *Value, depth int) diag.Text {
	switch kind := v.Type(); {
	case kind == Number && !l.allows(v.Text):
		return diag.T("A number has more than %[1]d digits, or an exponent beyond %[1]d (limits.digits).",
			"数字的位数或指数超过了 %d（limits.digits）。", l.Digits)
	case (kind == Array || kind == Object) && depth > l.Depth:
		return diag.T("The JSON is nested more than %d levels deep (limits.nesting).", "JSON 的嵌套超过了 %d 层（limits.nesting）。", l.Depth)
	}
	for _, item := range v.List() {
		if fault := l.check(item, depth+1); !fault.IsZero() {
			return fault
		}
	}
	for _, member := range v.Fields() {
		if fault := l.check(member.Value, depth+1); !fault.IsZero() {
			return fault
		}
	}
	return diag.Text{}
}

func (l Limits) allows(number string) bool {
	if i := strings.IndexAny(number, "eE"); i >= 0 {
		exponent, err := strconv.Atoi(number[i+1:])
		if err != nil || exponent > l.Digits || exponent < -l.Digits {
			return false
		}
		number = number[:i]
	}
	return len(number)-strings.Count(number, "-")-strings.Count(number, ".") <= l.Digits
}

// Deeper reports whether raw JSON is nested more than so many levels.
func Deeper(raw jsontext.Value, levels int) bool {
	if raw.Kind() == '"' || bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) <= levels {
		return false
	}
	for _, depth := range punctuation(string(raw)) {
		if depth > levels {
			return true
		}
	}
	return false
}
