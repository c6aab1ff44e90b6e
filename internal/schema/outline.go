package schema

import (
	"cmp"
	"slices"
	"strings"

	"tct/internal/document"
)

// An outline is what a form needs to know of a subschema. It is read from the document,
// which keeps the order of properties, costs no compilation, and works for a broken schema too.
type outline struct {
	kinds kinds
	// choices lists every allowed value, and is nil if there is no such list.
	choices []*document.Value
	// sources are the subschemas whose keywords hold for the value, the nearest first.
	sources    []*document.Value
	properties []document.Member
	required   map[string]bool
}

type outliner struct {
	root     *document.Value
	outlines map[*document.Value]*outline
	targets  map[string]*document.Value
}

func newOutliner(root *document.Value) *outliner {
	return &outliner{root, map[*document.Value]*outline{}, map[string]*document.Value{}}
}

// resolve follows a reference within the document, by pointer, anchor or $id. It returns nil if there is no target.
func resolve(root *document.Value, reference string) *document.Value {
	if base, _, _ := strings.Cut(reference, "#"); base != "" {
		_, root = findKeyword(root, "", func(keyword, id string) bool {
			return keyword == "$id" && (id == base || strings.HasSuffix(id, "/"+strings.TrimPrefix(base, "/")))
		})
	}
	name := fragment(reference)
	if name == "" || name[0] == '/' {
		return root.At(document.SplitPointer(name)...)
	}
	_, target := findKeyword(root, "", func(keyword, text string) bool {
		return (keyword == "$anchor" || keyword == "$dynamicAnchor") && text == name || keyword == "$id" && text == "#"+name
	})
	return target
}

func (o *outliner) of(doc *document.Value) *outline {
	if known := o.outlines[doc]; known != nil {
		return known
	}
	o.outlines[doc] = &outline{kinds: kindAny} // what a circular reference sees
	out := ownOutline(doc)
	if reference := doc.Get("$ref").Str(); reference != "" {
		if _, ok := o.targets[reference]; !ok {
			o.targets[reference] = resolve(o.root, reference)
		}
		out.meet(o.of(o.targets[reference]))
	}
	for _, part := range doc.Get("allOf").List() {
		out.meet(o.of(part))
	}
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if branches := doc.Get(keyword).List(); len(branches) > 0 {
			out.meet(o.join(branches))
		}
	}
	for _, keyword := range []string{"then", "else"} {
		if branch := doc.Get(keyword); branch != nil {
			out.properties = mergeProperties(out.properties, o.of(branch).properties, "")
		}
	}
	out.choices = slices.DeleteFunc(distinct(out.choices), func(v *document.Value) bool { return !out.kinds.has(kindOf(v)) })
	if len(out.choices) > 0 {
		out.kinds &= kindsOf(out.choices)
	} else { // an enum that contradicts its type still leaves a field of that type
		out.choices = nil
	}
	o.outlines[doc] = out
	return out
}

func ownOutline(doc *document.Value) *outline {
	out := &outline{sources: []*document.Value{doc}, properties: doc.Get("properties").Fields(), choices: doc.Get("enum").List()}
	names := []string{doc.Get("type").Str()}
	for _, name := range doc.Get("type").List() {
		names = append(names, name.Str())
	}
	if out.kinds = kindsNamed(names...); doc.Is(false) {
		out.kinds = 0
	}
	if only := doc.Get("const"); only != nil {
		out.choices = []*document.Value{only}
	}
	for _, key := range doc.Get("required").List() {
		remember(&out.required, key.Str(), true)
	}
	return out
}

// meet narrows the outline by one that also applies.
func (out *outline) meet(other *outline) {
	out.kinds &= other.kinds
	if out.choices == nil {
		out.choices = other.choices
	} else if other.choices != nil {
		out.choices = slices.DeleteFunc(slices.Clone(out.choices), func(v *document.Value) bool {
			return !slices.ContainsFunc(other.choices, v.Equal)
		})
	}
	for _, source := range other.sources {
		if !slices.Contains(out.sources, source) {
			out.sources = append(out.sources, source)
		}
	}
	out.properties = mergeProperties(out.properties, other.properties, "allOf")
	for key := range other.required {
		remember(&out.required, key, true)
	}
}

// join outlines a union. A key is required if every branch requires it, and a nullable type keeps its keywords.
func (o *outliner) join(branches []*document.Value) *outline {
	out, listed := &outline{}, true
	var valued []*outline
	for _, doc := range branches {
		branch := o.of(doc)
		out.kinds |= branch.kinds
		if branch.kinds == kindNull {
			out.choices = append(out.choices, document.NewNull())
		} else if branch.kinds != 0 {
			valued = append(valued, branch)
			listed = listed && branch.choices != nil
			out.choices = append(out.choices, branch.choices...)
			out.properties = mergeProperties(out.properties, branch.properties, "anyOf")
		}
	}
	if !listed {
		out.choices = nil
	}
	if len(valued) == 0 {
		return out
	}
	if len(valued) == 1 {
		out.sources = valued[0].sources
	}
	for key := range valued[0].required {
		if !slices.ContainsFunc(valued, func(branch *outline) bool { return !branch.required[key] }) {
			remember(&out.required, key, true)
		}
	}
	return out
}

// mergeProperties lists both sets in order. A property in both becomes a subschema
// that combines the two under the keyword; with no keyword the first stands.
func mergeProperties(first, second []document.Member, keyword string) []document.Member {
	if len(first) == 0 {
		return second
	}
	if len(second) == 0 {
		return first
	}
	merged, places := slices.Clone(first), make(map[string]int, len(first))
	for i, property := range first {
		places[property.Key] = i
	}
	for _, property := range second {
		i, ok := places[property.Key]
		if !ok {
			merged = append(merged, property)
		} else if earlier := merged[i].Value; keyword != "" && earlier != property.Value {
			merged[i].Value = document.NewObject(document.Pair(keyword, document.NewArray(earlier, property.Value)))
			if description := cmp.Or(earlier.Get("description"), property.Value.Get("description")); description != nil {
				merged[i].Value = merged[i].Value.With("description", description)
			}
		}
	}
	return merged
}

// keyword returns the nearest value of a keyword, or nil.
func (out *outline) keyword(name string) *document.Value {
	for _, source := range out.sources {
		if value := source.Get(name); value != nil {
			return value
		}
	}
	return nil
}

// tuple returns the subschemas of a tuple's items in either spelling.
func (out *outline) tuple() []*document.Value {
	return cmp.Or(out.keyword("prefixItems"), out.keyword("items")).List()
}

// shownKinds takes a schema that has no type but has properties or items for what it describes.
func (out *outline) shownKinds() kinds {
	switch {
	case out.kinds != kindAny:
		return out.kinds
	case len(out.properties) > 0:
		return kindObject
	case out.keyword("items") != nil || out.tuple() != nil:
		return kindArray
	}
	return kindAny
}
