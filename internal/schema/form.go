package schema

import (
	"cmp"
	"slices"
	"strings"

	"tct/internal/document"
)

// An Entry is the state of one field in a form. Unset, empty and null are three things.
type Entry struct {
	Name string
	// Sent is false for a field that is left out of the call.
	Sent bool
	// Null sends null in place of Text.
	Null bool
	// Text is what the control shows; a Switch shows "true" or "false".
	Text string
}

// Filled is a field with its state.
type Filled struct {
	Field
	Entry Entry
}

// Start returns the first draft: the defaults of required fields, and false for a required switch without one.
func (s *Schema) Start() *document.Value {
	var members []document.Member
	for _, f := range s.Fields() {
		value := f.Default
		if value.Type() == document.Null && !f.Nullable {
			value = nil
		}
		if value == nil && f.Control == Switch {
			value = document.NewBool(false)
		}
		if f.Required && value != nil {
			members = append(members, document.Pair(f.Name, value))
		}
	}
	return document.NewObject(members...)
}

// Fill shows a draft as a form: the schema's fields, then the draft's other keys.
// A field whose control cannot show its value gets another option or becomes Code.
func (s *Schema) Fill(draft *document.Value) []Filled {
	fields, values := s.Fields(), draft.Index()
	form := make([]Filled, 0, len(fields))
	for _, f := range fields {
		form = append(form, f.fill(values[f.Name]))
		delete(values, f.Name)
	}
	for _, member := range draft.Fields() {
		if values[member.Key] != nil {
			form = append(form, unknownField(member.Key).fill(member.Value))
		}
	}
	return form
}

func unknownField(name string) Field {
	return Field{Name: name, Type: "any", Control: Code, Unknown: true}
}

func (f Field) fill(v *document.Value) Filled {
	entry := Entry{Name: f.Name, Sent: v != nil}
	if v == nil || v.Kind == document.Null && (f.Nullable || f.Control != Code) {
		entry.Null, f.Nullable = entry.Sent, f.Nullable || entry.Sent
		entry.Text = f.restingText()
		return Filled{f, entry}
	}
	text, ok := f.text(v)
	switch {
	case ok:
	case f.Control == Select && v.Kind == document.String && !slices.Contains(f.Options, v.Text):
		text = v.Text
		f.Options, f.choices = append(slices.Clip(f.Options), text), append(slices.Clip(f.choices), v)
	default:
		f.Control, f.Options, f.choices = Code, nil, nil
		text = codeText(v)
	}
	entry.Text = text
	return Filled{f, entry}
}

// restingText is what a control shows while it has no value of its own.
func (f Field) restingText() string {
	if kindOf(f.Default) != kindNull {
		if text, ok := f.text(f.Default); ok {
			return text
		}
	}
	if f.Control == Switch {
		return "false"
	}
	return ""
}

// text returns a value as the field's control shows it, if it can.
func (f Field) text(v *document.Value) (string, bool) {
	switch f.Control {
	case Text:
		return v.Text, v.Kind == document.String
	case Number:
		return v.Text, v.Kind == document.Number || v.Kind == document.String && !strings.ContainsAny(v.Text, "\r\n")
	case Switch:
		return v.Text, v.Kind == document.Bool
	case Select:
		if i := slices.IndexFunc(f.choices, v.Equal); i >= 0 {
			return f.Options[i], true
		}
		return "", false
	default:
		return codeText(v), true
	}
}

// codeText shows a string that is not JSON as it was typed, since it may be half of a value.
func codeText(v *document.Value) string {
	if v.Kind == document.String {
		if _, err := document.ParseJSON(v.Text); err != nil {
			return v.Text
		}
	}
	if !document.DefaultLimits.Check(v).IsZero() { // indentation grows with the square of the depth
		return v.String()
	}
	return v.Indented()
}

// Collect applies a form to the draft that it was filled from. A field that is unchanged, or has no entry,
// keeps its value and its place. Text that its control cannot read yet is kept as a string.
func (s *Schema) Collect(draft *document.Value, entries []Entry) *document.Value {
	shown := map[string]Filled{}
	for _, filled := range s.Fill(draft) {
		shown[filled.Name] = filled
	}
	members, places := slices.Clone(draft.Fields()), map[string]int{}
	for i, member := range members {
		places[member.Key] = i
	}
	changed := false
	for _, entry := range entries {
		was, ok := shown[entry.Name]
		if !ok {
			was.Field = unknownField(entry.Name)
		}
		if entry.same(was.Entry) {
			continue
		}
		if _, ok := places[entry.Name]; !ok {
			places[entry.Name], members = len(members), append(members, document.Member{Key: entry.Name})
		}
		members[places[entry.Name]].Value, changed = was.value(entry), true
	}
	if !changed {
		return cmp.Or(draft, document.NewObject())
	}
	return document.NewObject(slices.DeleteFunc(members, func(m document.Member) bool { return m.Value == nil })...)
}

// A browser submits every line end as CRLF, whatever the page held.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func sameText(a, b string) bool { return a == b || lineEnds.Replace(a) == lineEnds.Replace(b) }

func (e Entry) same(other Entry) bool {
	if !e.Sent || !other.Sent {
		return e.Sent == other.Sent
	}
	return e.Null == other.Null && (e.Null || sameText(e.Text, other.Text))
}

// value types an entry by the field's control. It is nil for one that is not sent.
func (f Field) value(e Entry) *document.Value {
	switch {
	case !e.Sent:
		return nil
	case e.Null:
		return document.NewNull()
	}
	text := lineEnds.Replace(e.Text)
	if i := slices.IndexFunc(f.Options, func(option string) bool { return sameText(option, text) }); i >= 0 {
		return f.choices[i]
	}
	if v, err := document.ParseJSON(text); err == nil &&
		(f.Control == Code || f.Control == Number && v.Kind == document.Number || f.Control == Switch && v.Kind == document.Bool) {
		return v
	}
	return document.NewString(text)
}
