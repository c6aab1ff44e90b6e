// Package document reads users' JSON and YAML as ordered, exact values that know their place in the text.
package document

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"tct/internal/diag"
)

// Kind is a value's JSON type.
type Kind uint8

// Unset is the kind of a nil *Value: not given, which is neither null nor empty.
const (
	Unset Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// String returns the name that JSON Schema uses.
func (k Kind) String() string {
	return [...]string{"unset", "null", "boolean", "number", "string", "array", "object"}[k]
}

// A Value is any JSON value. Values are shared freely, so none is changed once built.
// Every method accepts a nil receiver.
type Value struct {
	Kind Kind
	// Text is a string's content, a number's digits as written, or true or false.
	Text    string
	Items   []*Value
	Members []Member
	Span    diag.Span
}

// A Member is one key of an object, with its value.
type Member struct {
	Key     string
	Value   *Value
	KeySpan diag.Span
}

// NewNull returns null.
func NewNull() *Value { return &Value{Kind: Null} }

// NewBool returns true or false.
func NewBool(b bool) *Value { return &Value{Kind: Bool, Text: strconv.FormatBool(b)} }

// NewNumber returns a number; literal must be one that JSON allows.
func NewNumber(literal string) *Value { return &Value{Kind: Number, Text: literal} }

// NewString returns a string.
func NewString(s string) *Value { return &Value{Kind: String, Text: s} }

// NewArray returns an array.
func NewArray(items ...*Value) *Value { return &Value{Kind: Array, Items: items} }

// NewObject returns an object with the members in the order given.
func NewObject(members ...Member) *Value { return &Value{Kind: Object, Members: members} }

// Pair returns a member that has no place in a text.
func Pair(key string, value *Value) Member { return Member{Key: key, Value: value} }

// Type returns the kind, which is Unset for nil.
func (v *Value) Type() Kind {
	if v == nil {
		return Unset
	}
	return v.Kind
}

// Get follows keys through objects, and returns nil where there is none. It scans each object.
func (v *Value) Get(keys ...string) *Value {
	for _, key := range keys {
		v = v.Member(key).Value
	}
	return v
}

// Member returns the member with a key, or the zero Member.
func (v *Value) Member(key string) Member {
	for _, member := range v.Fields() {
		if member.Key == key {
			return member
		}
	}
	return Member{}
}

// Str returns a string's content, and "" for any other kind.
func (v *Value) Str() string {
	if v.Type() != String {
		return ""
	}
	return v.Text
}

// Plain returns a string's content, the compact JSON of any other value, and "" for nil.
func (v *Value) Plain() string {
	if v.Type() == String || v == nil {
		return v.Str()
	}
	return v.String()
}

// Is reports whether the value is this boolean.
func (v *Value) Is(b bool) bool { return v.Type() == Bool && (v.Text == "true") == b }

// List returns an array's items, and nil for any other kind.
func (v *Value) List() []*Value {
	if v == nil {
		return nil
	}
	return v.Items
}

// oneOrMany returns an array's items, and any other value as the only item.
func (v *Value) oneOrMany() []*Value {
	if v.Kind == Array {
		return v.Items
	}
	return []*Value{v}
}

// Fields returns an object's members, and nil for any other kind.
func (v *Value) Fields() []Member {
	if v == nil {
		return nil
	}
	return v.Members
}

// Keys returns an object's keys in order.
func (v *Value) Keys() []string {
	keys := make([]string, len(v.Fields()))
	for i, member := range v.Fields() {
		keys[i] = member.Key
	}
	return keys
}

// Index returns an object's values by key, for many look-ups in a large object.
func (v *Value) Index() map[string]*Value {
	index := make(map[string]*Value, len(v.Fields()))
	for _, member := range v.Fields() {
		index[member.Key] = member.Value
	}
	return index
}

// With returns a copy of an object in which key has this value. A nil value removes the key.
func (v *Value) With(key string, value *Value) *Value {
	members := slices.Clone(v.Fields())
	switch i := slices.IndexFunc(members, func(m Member) bool { return m.Key == key }); {
	case i >= 0 && value == nil:
		members = slices.Delete(members, i, i+1)
	case i >= 0:
		members[i].Value = value
	case value != nil:
		members = append(members, Pair(key, value))
	}
	return NewObject(members...)
}

// Equal compares as JSON does: numbers by value, objects in any order.
func (v *Value) Equal(other *Value) bool {
	if v.Type() != other.Type() {
		return false
	}
	switch v.Type() {
	case Unset, Null:
		return true
	case Number:
		return CompareNumbers(v.Text, other.Text) == 0
	case Array:
		return slices.EqualFunc(v.Items, other.Items, (*Value).Equal)
	case Object:
		index := other.Index()
		return len(v.Members) == len(other.Members) &&
			!slices.ContainsFunc(v.Members, func(m Member) bool { return !m.Value.Equal(index[m.Key]) })
	default:
		return v.Text == other.Text
	}
}

// CompareNumbers orders two JSON number literals exactly.
func CompareNumbers(a, b string) int {
	x, okX := new(big.Rat).SetString(a)
	y, okY := new(big.Rat).SetString(b)
	if !okX || !okY { // an exponent too large to expand
		return strings.Compare(a, b)
	}
	return x.Cmp(y)
}

var (
	pointerEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	pointerUnescaper = strings.NewReplacer("~1", "/", "~0", "~")
)

// Pointer extends a JSON pointer by one key or index.
func Pointer(parent, key string) string { return parent + "/" + pointerEscaper.Replace(key) }

// SplitPointer returns the keys and indexes of a JSON pointer.
func SplitPointer(pointer string) []string {
	steps := strings.Split(pointer, "/")[1:]
	for i, step := range steps {
		steps[i] = pointerUnescaper.Replace(step)
	}
	return steps
}

// At follows keys through objects and indexes through arrays, and returns nil where they lead nowhere.
func (v *Value) At(steps ...string) *Value {
	for _, step := range steps {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(v.List()) {
			v = v.Items[i]
		} else {
			v = v.Get(step)
		}
	}
	return v
}
