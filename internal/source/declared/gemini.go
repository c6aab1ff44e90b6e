package declared

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/document"
)

var geminiTypes = []string{"STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"}

// fromGemini turns Gemini's subset of OpenAPI into JSON Schema. A schema that needs no change is
// returned as it is, and data such as defaults is never touched.
func fromGemini(s *document.Value) *document.Value {
	if s.Type() != document.Object {
		return s
	}
	s = mapMembers(s, geminiKeyword)
	kind := s.Get("type").Str()
	if kind == "TYPE_UNSPECIFIED" {
		s = s.With("type", nil)
	}
	// Gemini's enum holds only strings, whatever the type.
	if enum := s.Get("enum"); enum != nil && (kind == "integer" || kind == "number") {
		s = s.With("enum", mapItems(enum, unquoteNumber))
	}
	if s.Get("nullable").Is(true) {
		s = allowNull(s.With("nullable", nil))
	}
	return s
}

func geminiKeyword(key string, v *document.Value) *document.Value {
	switch key {
	case "type":
		if slices.Contains(geminiTypes, v.Str()) {
			return document.NewString(strings.ToLower(v.Text))
		}
	case "properties", "$defs", "definitions":
		return mapMembers(v, func(_ string, property *document.Value) *document.Value { return fromGemini(property) })
	case "items", "additionalProperties":
		return fromGemini(v)
	case "anyOf", "oneOf", "allOf":
		return mapItems(v, fromGemini)
	case "minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties":
		return unquoteNumber(v) // protobuf's JSON writes a 64-bit integer as a string
	}
	return v
}

func allowNull(s *document.Value) *document.Value {
	null := document.NewString("null")
	if kind := s.Get("type"); kind.Type() == document.String && kind.Text != "null" {
		s = s.With("type", document.NewArray(kind, null))
	} else {
		s = extend(s, "type", null)
	}
	s = extend(s, "enum", document.NewNull())
	return extend(s, "anyOf", document.NewObject(document.Pair("type", null)))
}

// extend adds item to the list under key, if there is a list and it lacks the item.
func extend(s *document.Value, key string, item *document.Value) *document.Value {
	list := s.Get(key).List()
	if list == nil || slices.ContainsFunc(list, item.Equal) {
		return s
	}
	return s.With(key, document.NewArray(append(slices.Clip(list), item)...))
}

func unquoteNumber(v *document.Value) *document.Value {
	if _, err := strconv.ParseFloat(v.Str(), 64); err == nil && jsontext.Value(v.Text).IsValid() {
		return document.NewNumber(v.Text)
	}
	return v
}

// mapMembers copies an object only if change alters one of its values.
func mapMembers(object *document.Value, change func(key string, v *document.Value) *document.Value) *document.Value {
	result := object
	for i, member := range object.Fields() {
		if changed := change(member.Key, member.Value); changed != member.Value {
			if result == object {
				result = document.NewObject(slices.Clone(object.Members)...)
			}
			result.Members[i].Value = changed
		}
	}
	return result
}

// mapItems copies a list only if change alters one of its items.
func mapItems(list *document.Value, change func(*document.Value) *document.Value) *document.Value {
	result := list
	for i, item := range list.List() {
		if changed := change(item); changed != item {
			if result == list {
				result = document.NewArray(slices.Clone(list.Items)...)
			}
			result.Items[i] = changed
		}
	}
	return result
}
