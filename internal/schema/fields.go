package schema

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// Control is the kind of input that a form shows for a field.
type Control string

// Code is a JSON editor, for arrays, objects, mixed unions and whatever no other control can show.
const (
	Text   Control = "text"
	Number Control = "number"
	Switch Control = "switch"
	Select Control = "select"
	Code   Control = "code"
)

// A Field is a top-level parameter as a form shows it.
type Field struct {
	Name, Description string
	// Type is a label such as "integer", "string[]", "string | null" or "any".
	Type               string
	Required, Nullable bool
	Control            Control
	// Options are a Select's choices, as they stand in [Entry.Text].
	Options []string
	Default *document.Value
	Bounds  []diag.Text
	// Shape is a skeleton of the JSON that a Code field expects.
	Shape string
	// Unknown marks a key of the draft that the schema does not declare.
	Unknown bool

	// choices are the values of Options.
	choices []*document.Value
}

// Fields returns the top-level properties in order, without compiling the schema.
// The result is shared and must not be changed.
func (s *Schema) Fields() []Field {
	s.fieldsOnce.Do(func() {
		o := newOutliner(s.doc)
		root := o.of(s.doc)
		unlisted := maps.Clone(root.required)
		for _, property := range root.properties {
			s.fields = append(s.fields, o.field(property.Key, property.Value, root.required[property.Key]))
			delete(unlisted, property.Key)
		}
		for _, name := range slices.Sorted(maps.Keys(unlisted)) {
			s.fields = append(s.fields, o.field(name, root.keyword("additionalProperties"), true))
		}
	})
	return s.fields
}

func (o *outliner) field(name string, doc *document.Value, required bool) Field {
	out := o.of(doc)
	f := Field{
		Name: name, Description: out.keyword("description").Str(), Type: o.label(out, 0),
		Required: required, Nullable: out.kinds.has(kindNull) && out.kinds != kindAny,
		Default: out.keyword("default"), Bounds: out.bounds(), Control: Code,
	}
	choices := slices.DeleteFunc(slices.Clone(out.choices), func(v *document.Value) bool { return v.Kind == document.Null })
	switch k := out.kinds &^ kindNull; {
	case k == kindBoolean && len(choices) != 1:
		f.Control = Switch
	case len(choices) > 0:
		f.Control, f.choices, f.Options = Select, choices, optionTexts(choices)
	case k == kindString:
		f.Control = Text
	case k == kindInteger || k == kindNumber:
		f.Control = Number
	default:
		budget := shapeValues
		f.Shape = o.shape(out, nil, &budget)
	}
	return f
}

// optionTexts shows strings bare, unless one would then pass for another choice, as "1" for 1.
func optionTexts(choices []*document.Value) []string {
	texts, seen := make([]string, len(choices)), map[string]bool{}
	for i, choice := range choices {
		texts[i], seen[choice.Plain()] = choice.Plain(), true
	}
	if len(seen) < len(choices) {
		for i, choice := range choices {
			texts[i] = choice.String()
		}
	}
	return texts
}

func (o *outliner) label(out *outline, depth int) string {
	const deepest = 3
	switch out.shownKinds() {
	case kindAny:
		return "any"
	case 0:
		return "never"
	}
	var labels []string
	for _, known := range out.shownKinds().names() {
		label := known.name
		if items := out.keyword("items"); known.kinds == kindArray && depth < deepest && items != nil && out.tuple() == nil {
			if label = o.label(o.of(items), depth+1); strings.Contains(label, "|") {
				label = "(" + label + ")"
			}
			label += "[]"
		}
		labels = append(labels, label)
	}
	return strings.Join(labels, " | ")
}

// shapeValues bounds a skeleton, which has to fit in a placeholder.
const shapeValues = 16

func (o *outliner) shape(out *outline, within []*document.Value, budget *int) string {
	*budget--
	if len(out.choices) > 0 {
		return show(out.choices[0])
	}
	if *budget < 0 || slices.ContainsFunc(out.sources, func(doc *document.Value) bool { return doc != nil && slices.Contains(within, doc) }) {
		return "…"
	}
	list := func(members []document.Member, keyed bool) string {
		var parts []string
		for _, member := range members {
			if *budget <= 0 {
				parts = append(parts, "…")
				break
			}
			part := o.shape(o.of(member.Value), slices.Concat(within, out.sources), budget)
			if keyed {
				part = show(document.NewString(member.Key)) + ": " + part
			}
			parts = append(parts, part)
		}
		return strings.Join(parts, ", ")
	}
	switch k := out.shownKinds(); {
	case k == kindAny || k == 0:
		return "…"
	case k.has(kindObject):
		members := out.properties
		if values := out.keyword("additionalProperties"); len(members) == 0 && values.Type() == document.Object {
			members = []document.Member{document.Pair("key", values)}
		}
		return "{" + list(members, true) + "}"
	case k.has(kindArray):
		items := []document.Member{{Value: out.keyword("items")}}
		if tuple := out.tuple(); tuple != nil {
			items = make([]document.Member, len(tuple))
			for i, item := range tuple {
				items[i].Value = item
			}
		}
		return "[" + list(items, false) + "]"
	default:
		return scalarShapes[k.names()[0].name]
	}
}

var scalarShapes = map[string]string{"string": `""`, "number": "0", "integer": "0", "boolean": "false", "null": "null"}

func (out *outline) bounds() (bounds []diag.Text) {
	for _, side := range [][4]string{{"minimum", "exclusiveMinimum", "≥ ", "> "}, {"maximum", "exclusiveMaximum", "≤ ", "< "}} {
		inclusive, exclusive := out.keyword(side[0]), out.keyword(side[1])
		if exclusive.Is(true) { // draft-04
			inclusive, exclusive = nil, inclusive
		}
		for i, bound := range []*document.Value{inclusive, exclusive} {
			if bound.Type() == document.Number {
				bounds = append(bounds, diag.Plain(side[2+i]+bound.Text))
			}
		}
	}
	if factor := out.keyword("multipleOf"); factor != nil {
		bounds = append(bounds, diag.T("multiple of %s", "%s 的倍数", factor.Plain()))
	}
	for _, size := range sizeKeywords {
		if least := cmp.Or(out.keyword(size.least).Plain(), "0"); least != "0" {
			bounds = append(bounds, amount(atLeast, least, size.unit))
		}
		if most := out.keyword(size.most); most != nil {
			bounds = append(bounds, amount(atMost, most.Plain(), size.unit))
		}
	}
	if out.keyword("uniqueItems").Is(true) {
		bounds = append(bounds, diag.T("no duplicates", "不可重复"))
	}
	if source := out.keyword("pattern").Str(); source != "" {
		bounds = append(bounds, diag.T("pattern %s", "模式 %s", source))
	}
	if format := out.keyword("format").Str(); format != "" {
		bounds = append(bounds, diag.T("format %s", "格式 %s", format))
	}
	return bounds
}

var sizeKeywords = []struct {
	least, most string
	unit        diag.Text
}{
	{"minLength", "maxLength", characters},
	{"minItems", "maxItems", listItems},
	{"minProperties", "maxProperties", objectKeys},
}
