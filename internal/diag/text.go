// Package diag owns what the product says to people: text in both languages,
// diagnostics tied to a place in the input, and near-match suggestions.
package diag

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Language is a BCP 47 tag of a language that the product speaks.
type Language string

// The supported languages.
const (
	English Language = "en"
	Chinese Language = "zh-CN"
)

// Text is one message in both languages. Both wordings stand where the message
// is made, so a translation cannot go missing. It is also an error, and its JSON is the English.
type Text struct{ EN, ZH string }

// T formats a message. An argument that is a Text, or an error that wraps one, follows the language.
func T(en, zh string, args ...any) Text {
	if len(args) == 0 {
		return Text{en, zh}
	}
	return Text{format(en, English, args), format(zh, Chinese, args)}
}

func format(pattern string, language Language, args []any) string {
	local := make([]any, len(args))
	for i, arg := range args {
		local[i] = arg
		if err, ok := arg.(error); ok {
			local[i] = From(err).In(language)
		}
	}
	return fmt.Sprintf(pattern, local...)
}

// Plain holds words that are not ours to translate, such as a tool's own error.
func Plain(s string) Text { return Text{s, s} }

// From words an error in both languages, as far as it wraps a Text.
func From(err error) Text {
	whole := err.Error()
	if inner, ok := errors.AsType[Text](err); ok {
		return Text{whole, strings.Replace(whole, inner.EN, inner.ZH, 1)}
	}
	return Plain(whole)
}

// In returns the wording for a language.
func (t Text) In(language Language) string {
	if language == Chinese {
		return t.ZH
	}
	return t.EN
}

// Error returns the English wording.
func (t Text) Error() string { return t.EN }

// IsZero reports whether there is no message.
func (t Text) IsZero() bool { return t.EN == "" }

// Map applies change to both wordings.
func (t Text) Map(change func(string) string) Text { return Text{change(t.EN), change(t.ZH)} }

// Then appends a further sentence, which may be empty.
func (t Text) Then(next Text) Text {
	if t.IsZero() || next.IsZero() {
		return Text{t.EN + next.EN, t.ZH + next.ZH}
	}
	return Text{t.EN + " " + next.EN, t.ZH + next.ZH}
}

// MarshalJSONTo writes the English, or null for no message.
func (t Text) MarshalJSONTo(enc *jsontext.Encoder) error {
	if t.IsZero() {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteToken(jsontext.String(t.EN))
}

// UnmarshalJSONFrom reads a string, null, or the pair that [BothLanguages] writes.
func (t *Text) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '[' {
		var pair [2]string
		err := json.UnmarshalDecode(dec, &pair)
		*t = Text{pair[0], pair[1]}
		return err
	}
	var s string
	err := json.UnmarshalDecode(dec, &s)
	*t = Plain(s)
	return err
}

// BothLanguages is the JSON option for stored values, which a page later shows in either language.
func BothLanguages() json.Options { return bothLanguages }

var bothLanguages = json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, t Text) error {
	if t.EN == t.ZH {
		return t.MarshalJSONTo(enc)
	}
	return json.MarshalEncode(enc, [2]string{t.EN, t.ZH})
}))

// Clip shortens users' text to at most limit bytes and an ellipsis, for quoting in a message.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}
