package schema

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"golang.org/x/text/width"

	"tct/internal/diag"
	"tct/internal/document"
)

// read returns the one reading of a scalar as another of the wanted kinds, or nil.
func (r *run) read(v *document.Value, want kinds) *document.Value {
	if v.Kind == document.String {
		return r.readText(v, want)
	}
	// A number out of bounds does not slip through as text.
	if v.Kind == document.Null || want.has(kindOf(v)) {
		return nil
	}
	var asBoolean *document.Value
	if want.has(kindBoolean) {
		asBoolean = readBoolean(v.Text)
	}
	switch {
	case !want.has(kindString):
		return asBoolean
	case asBoolean != nil:
		return nil
	default:
		return document.NewString(v.Text)
	}
}

// readText prefers what the text says as JSON: where both would do, "1" is the number and not true.
func (r *run) readText(v *document.Value, want kinds) *document.Value {
	if looksLikeJSON(v.Text) {
		if !want.has(kindContainer) {
			return nil
		}
		if value := r.parse(v).value; value != nil && want.has(kindOf(value)) {
			return value
		}
		return nil
	}
	word := foldWord(v.Text)
	if want.has(kindNull) && (word == "null" || word == "none") {
		return document.NewNull()
	}
	if want.has(kindNumber) {
		if number := readNumber(word); number != nil && r.limits.Check(number).IsZero() {
			return numberAs(number, want)
		}
	}
	if want.has(kindBoolean) {
		return readBoolean(word)
	}
	return nil
}

// Chinese input methods type full-width characters, and an ideographic full stop for the point.
var lookalikes = strings.NewReplacer("−", "-", "。", ".")

func foldWord(text string) string {
	return strings.ToLower(lookalikes.Replace(width.Fold.String(strings.TrimSpace(text))))
}

func readBoolean(word string) *document.Value {
	switch word {
	case "true", "yes", "on", "1":
		return document.NewBool(true)
	case "false", "no", "off", "0":
		return document.NewBool(false)
	}
	return nil
}

var decimal = regexp.MustCompile(`^(?:\+|(-))?(\d*)(?:\.(\d*))?(e[+-]?\d+)?$`)

// readNumber reads a decimal number as people write it, and keeps its digits as far as JSON allows.
func readNumber(word string) *document.Value {
	parts := decimal.FindStringSubmatch(word)
	if parts == nil || parts[2] == "" && parts[3] == "" {
		return nil
	}
	literal := parts[1] + cmp.Or(strings.TrimLeft(parts[2], "0"), "0")
	if parts[3] != "" {
		literal += "." + parts[3]
	}
	return document.NewNumber(literal + parts[4])
}

// numberAs spells an integer in plain digits where no fraction is wanted, since many tools refuse 3.0 for one.
func numberAs(number *document.Value, want kinds) *document.Value {
	switch {
	case !want.has(kindOf(number)):
		return nil
	case want.has(kindFraction) || !strings.ContainsAny(number.Text, ".e"):
		return number
	}
	exact, _ := new(big.Rat).SetString(number.Text)
	return document.NewNumber(exact.Num().String())
}

func looksLikeJSON(text string) bool {
	text = strings.TrimSpace(text)
	return strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
}

// parsed is what a string holds as JSON, or why it cannot be used.
type parsed struct {
	value   *document.Value
	failure diag.Text
}

func (r *run) parse(v *document.Value) parsed {
	if known, ok := r.parsed[v]; ok {
		return known
	}
	var p parsed
	if value, err := document.ParseJSON(strings.TrimSpace(v.Text)); err != nil {
		p.failure = diag.T("The text cannot be read as JSON: %v.", "该文本无法按 JSON 读取：%v。", err)
	} else if p.failure = r.limits.Check(value); p.failure.IsZero() {
		p.value = value
	}
	return remember(&r.parsed, v, p)
}
