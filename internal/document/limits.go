package document

import (
	"bytes"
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
}

// DefaultLimits apply unless tct.yaml says otherwise.
var DefaultLimits = Limits{Depth: 200, Digits: 1000}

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
	if bytes.Count(raw, []byte("["))+bytes.Count(raw, []byte("{")) <= levels {
		return false
	}
	for dec := jsontext.NewDecoder(bytes.NewBuffer(raw), Lenient); dec.StackDepth() <= levels; {
		if _, err := dec.ReadToken(); err != nil {
			return false
		}
	}
	return true
}
