// Package match compares a JSON value with what a suite expects of it.
package match

import (
	"slices"
	"strconv"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// A Difference is one place where a value is not as expected.
type Difference struct {
	// Path is like .days[0].unit, and empty for the whole value.
	Path string
	// Want is the part of the pattern, which knows its line. It is nil for something that should not be there.
	Want *document.Value
	// Got is nil for something that is absent.
	Got *document.Value
	// Note may say more.
	Note diag.Text

	// typeOnly means that the two are written alike.
	typeOnly bool
}

// A Pattern lists the differences of a value, which may be nil for none. A nil Pattern matches anything.
type Pattern func(got *document.Value) []Difference

// Diff returns no differences if got matches.
func (p Pattern) Diff(got *document.Value) []Difference {
	if p == nil {
		return nil
	}
	return p(got)
}

// Matches reports whether got has no differences.
func (p Pattern) Matches(got *document.Value) bool { return len(p.Diff(got)) == 0 }

// MatchesAsText is [Pattern.Matches] in which 10115 matches "10115", for values whose type a schema has settled.
func (p Pattern) MatchesAsText(got *document.Value) bool {
	return !slices.ContainsFunc(p.Diff(got), func(d Difference) bool { return !d.typeOnly })
}

// Compile reads a pattern of a file, or nil for none. An object matches when the keys that it lists match,
// a list item by item, and a key that starts with $ is an operator.
func Compile(file *document.File, want *document.Value) (Pattern, error) {
	switch want.Type() {
	case document.Unset:
		return nil, nil
	case document.Array:
		return compileList(file, want)
	case document.Object:
		return compileObject(file, want)
	default:
		return Exact(want), nil
	}
}

func differs(want, got *document.Value) []Difference {
	d := Difference{Want: want, Got: got}
	if want.Type() != got.Type() && want != nil && got != nil && want.Plain() == got.Plain() {
		d.typeOnly, d.Note = true, diag.T("They differ in type; quotes make a value text.", "两者的类型不同；加上引号才是文本。")
	}
	return []Difference{d}
}

func under(step string, differences []Difference) []Difference {
	for i := range differences {
		differences[i].Path = step + differences[i].Path
	}
	return differences
}

func index(i int) string { return "[" + strconv.Itoa(i) + "]" }

func compileAll(file *document.File, items []*document.Value) (patterns []Pattern, err error) {
	patterns = make([]Pattern, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		patterns[i], err = Compile(file, items[i])
	}
	return patterns, err
}

func compileList(file *document.File, want *document.Value) (Pattern, error) {
	items, err := compileAll(file, want.Items)
	return func(got *document.Value) []Difference {
		return diffList(want, got, func(i int) []Difference { return items[i](got.Items[i]) })
	}, err
}

func diffList(want, got *document.Value, item func(i int) []Difference) (found []Difference) {
	if got.Type() != document.Array {
		return differs(want, got)
	}
	if len(got.Items) != len(want.Items) {
		return []Difference{{Want: want, Got: got, Note: diag.T("The list has %d items, not %d.", "列表有 %d 项，而不是 %d 项。", len(got.Items), len(want.Items))}}
	}
	for i := range want.Items {
		if differences := item(i); differences != nil {
			found = append(found, under(index(i), differences)...)
		}
	}
	return found
}

func compileObject(file *document.File, want *document.Value) (Pattern, error) {
	parts, listsKeys := make([]Pattern, len(want.Members)), len(want.Members) == 0
	for i, member := range want.Members {
		var err error
		if strings.HasPrefix(member.Key, "$") && !strings.HasPrefix(member.Key, "$$") {
			parts[i], err = compileOperator(file, want, member)
		} else {
			parts[i], err = compileKey(file, strings.TrimPrefix(member.Key, "$"), member.Value)
			listsKeys = true
		}
		if err != nil {
			return nil, err
		}
	}
	return func(got *document.Value) (found []Difference) {
		if listsKeys && got.Type() != document.Object {
			return differs(want, got)
		}
		for _, part := range parts {
			found = append(found, part(got)...)
		}
		return found
	}, nil
}

func compileKey(file *document.File, key string, want *document.Value) (Pattern, error) {
	inner, err := Compile(file, want)
	return func(got *document.Value) []Difference { return under("."+key, inner(got.Get(key))) }, err
}

// Exact matches an equal value and nothing more. It knows no operators.
func Exact(want *document.Value) Pattern {
	return func(got *document.Value) []Difference { return diffExact(want, got) }
}

func diffExact(want, got *document.Value) (found []Difference) {
	switch {
	case want.Type() == document.Array:
		return diffList(want, got, func(i int) []Difference { return diffExact(want.Items[i], got.Items[i]) })
	case want.Type() == document.Object && got.Type() == document.Object:
		rest := got.Index()
		for _, member := range want.Members {
			found = append(found, under("."+member.Key, diffExact(member.Value, rest[member.Key]))...)
			delete(rest, member.Key)
		}
		for _, member := range got.Members {
			if rest[member.Key] != nil {
				found = append(found, Difference{Path: "." + member.Key, Got: member.Value})
			}
		}
		return slices.Clip(found)
	case want.Equal(got):
		return nil
	default:
		return differs(want, got)
	}
}
