package document

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
)

// A SyntaxError says where a text stops being JSON or YAML.
type SyntaxError struct {
	Offset int
	// Truncated means that the text ends inside an open value, and was right until then.
	Truncated bool
	Message   diag.Text
}

func (e *SyntaxError) Error() string { return e.Message.EN }

// Unwrap lets [diag.From] find both wordings.
func (e *SyntaxError) Unwrap() error { return e.Message }

// ParseJSON reads text that holds exactly one strict JSON value. The error is a [*SyntaxError].
func ParseJSON(text string) (*Value, error) {
	// The decoder reads a Buffer in place, and grows a copy of any other reader step by step.
	value, err := scan(text, 0, bytes.NewBufferString(text))
	if err != nil {
		return nil, err
	}
	if rest := strings.TrimLeft(text[value.Span.End:], " \t\r\n"); rest != "" {
		return nil, &SyntaxError{Offset: len(text) - len(rest), Message: diag.T("more text follows the JSON value", "JSON 值之后还有多余的文本")}
	}
	return value, nil
}

// ScanJSON reads the JSON value that starts at or after white space at start, and reads no further.
// Spans and the offset of a [*SyntaxError] count from the beginning of text.
func ScanJSON(text string, start int) (*Value, error) {
	return scan(text, start, strings.NewReader(text[start:]))
}

func scan(text string, start int, rest io.Reader) (*Value, error) {
	s := scanner{text: text, base: start, dec: jsontext.NewDecoder(rest)}
	value, err := s.value()
	if err != nil {
		return nil, s.explain(err)
	}
	return value, nil
}

type scanner struct {
	text string
	base int
	dec  *jsontext.Decoder
	// Values come from blocks that double in size, which saves most allocations.
	block []Value
}

func (s *scanner) offset() int { return s.base + int(s.dec.InputOffset()) }

func (s *scanner) value() (*Value, error) {
	if len(s.block) == cap(s.block) {
		s.block = make([]Value, 0, min(max(2*cap(s.block), 4), 256))
	}
	s.block = s.block[:len(s.block)+1]
	v := &s.block[len(s.block)-1]
	kind := s.dec.PeekKind()
	if kind != '{' && kind != '[' {
		return v, s.scalar(v)
	}
	if _, err := s.dec.ReadToken(); err != nil {
		return nil, err
	}
	v.Kind, v.Span.Start = Array, s.offset()-1
	closer := jsontext.Kind(']')
	if kind == '{' {
		v.Kind, closer = Object, '}'
	}
	for s.dec.PeekKind() != closer {
		var key Value
		if v.Kind == Object {
			if err := s.scalar(&key); err != nil {
				return nil, err
			}
		}
		item, err := s.value()
		if err != nil {
			return nil, err
		}
		if v.Kind == Object {
			v.Members = append(v.Members, Member{key.Text, item, key.Span})
		} else {
			v.Items = append(v.Items, item)
		}
	}
	_, err := s.dec.ReadToken()
	v.Span.End = s.offset()
	return v, err
}

func (s *scanner) scalar(v *Value) error {
	raw, err := s.dec.ReadValue()
	if err != nil {
		return err
	}
	v.Span = diag.Span{Start: s.offset() - len(raw), End: s.offset()}
	v.Text = s.text[v.Span.Start:v.Span.End]
	switch raw.Kind() {
	case 'n':
		v.Kind, v.Text = Null, ""
	case 't', 'f':
		v.Kind = Bool
	case '"':
		v.Kind, v.Text = String, v.Text[1:len(v.Text)-1]
		if bytes.IndexByte(raw, '\\') >= 0 {
			unquoted, err := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw)
			v.Text = string(unquoted)
			return err
		}
	default:
		v.Kind = Number
	}
	return nil
}

func (s *scanner) explain(err error) *SyntaxError {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return &SyntaxError{len(s.text), true, diag.T("the JSON ends before it is complete", "JSON 在结束之前被截断")}
	}
	offset := s.offset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = s.base+int(syntax.ByteOffset), syntax.Err
		if errors.Is(err, jsontext.ErrDuplicateName) {
			key := diag.Clip(syntax.JSONPointer.LastToken(), 80)
			return &SyntaxError{Offset: offset, Message: diag.T("the key %q is given twice", "键 %q 出现了两次", key)}
		}
	}
	return invalidJSON(s.text, offset, err)
}

// invalidJSON words a library's complaint. That is in English, so the Chinese quotes the place instead.
func invalidJSON(text string, offset int, cause error) *SyntaxError {
	place, _, _ := strings.Cut(diag.Clip(text[min(max(offset, 0), len(text)):], 20), "\n")
	return &SyntaxError{Offset: offset, Message: diag.T("invalid JSON: %[1]v", "JSON 无效：从 %[2]q 起不符合语法", cause, place)}
}

// Append appends the value as compact JSON. A nil value is written as null.
func (v *Value) Append(out []byte) []byte {
	switch v.Type() {
	case Unset, Null:
		return append(out, "null"...)
	case String:
		return appendString(out, v.Text)
	case Array:
		out = append(out, '[')
		for i, item := range v.Items {
			out = item.Append(appendComma(out, i))
		}
		return append(out, ']')
	case Object:
		out = append(out, '{')
		for i, member := range v.Members {
			out = member.Value.Append(append(appendString(appendComma(out, i), member.Key), ':'))
		}
		return append(out, '}')
	default:
		return append(out, v.Text...)
	}
}

func appendComma(out []byte, index int) []byte {
	if index == 0 {
		return out
	}
	return append(out, ',')
}

func appendString(out []byte, s string) []byte {
	out, _ = jsontext.AppendQuote(out, s) // bytes that are not UTF-8 come out as U+FFFD
	return out
}

// JSON returns the value as compact JSON.
func (v *Value) JSON() jsontext.Value { return v.Append(nil) }

// String returns the value as compact JSON.
func (v *Value) String() string { return string(v.Append(nil)) }

// Indented returns the value as JSON for people.
func (v *Value) Indented() string { return Indent(v.JSON()) }

// MarshalJSON keeps the order of keys and the digits of numbers.
func (v *Value) MarshalJSON() ([]byte, error) { return v.Append(nil), nil }

// UnmarshalJSON keeps the order of keys and the digits of numbers.
func (v *Value) UnmarshalJSON(data []byte) error {
	parsed, err := ParseJSON(string(data))
	if err == nil {
		*v = *parsed
	}
	return err
}

// Lenient is the JSON option for what tools return, which is shown as it came.
var Lenient = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Indent lays raw JSON out for people. Text that is not JSON comes back as it is,
// and so does JSON so deep that its margins would dwarf it.
func Indent(raw jsontext.Value) string {
	room := 256<<10 + 16*len(raw)
	for _, depth := range punctuation(string(raw)) {
		if room -= 2 * depth; room < 0 {
			return string(raw)
		}
	}
	indented, err := jsontext.AppendFormat(nil, raw, jsontext.WithIndent("  "), Lenient)
	if err != nil {
		return string(raw)
	}
	return string(indented)
}

// Marshal encodes one of the product's own values, and panics on a type that JSON cannot hold.
func Marshal(value any, options ...json.Options) jsontext.Value {
	out, err := json.Marshal(value, append(options, Lenient, json.Deterministic(true))...)
	if err != nil {
		panic(err)
	}
	return out
}
