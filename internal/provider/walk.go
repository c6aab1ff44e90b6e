package provider

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// A place is one subschema and the way to it.
type place struct {
	schema *document.Value
	path   string
	// keyword is the one that holds the subschema, and is empty at the root.
	keyword string
	// level counts the object schemas around it.
	level int
	// condition marks a subschema that only tests or narrows what is declared elsewhere.
	condition bool
}

func (p place) at(keyword string) string { return document.Pointer(p.path, keyword) }

// allows reports whether the type keyword names this type.
func (p place) allows(name string) bool {
	kind := p.schema.Get("type")
	return kind.Str() == name || slices.ContainsFunc(kind.List(), func(v *document.Value) bool { return v.Str() == name })
}

func (p place) isObject() bool { return p.allows("object") || p.schema.Get("properties") != nil }

func (l *linter) checkSchema() {
	if !document.DefaultLimits.Check(l.root).IsZero() {
		l.unusual = true
		return
	}
	l.checkRoot()
	l.visit(place{schema: l.root})
	l.checkStrictSize()
}

// visit judges a subschema and those within it. Data, such as a default, is never taken for a schema.
func (l *linter) visit(p place) {
	l.checkShared(p)
	if slices.Contains(l.targets, OpenAIStrict) {
		l.checkStrict(p)
	}
	if slices.Contains(l.targets, Gemini) {
		l.checkGemini(p)
	}
	if p.schema.Type() != document.Object && p.schema.Type() != document.Bool {
		l.unusual = true
	}
	if p.isObject() {
		p.level++
	}
	for _, member := range p.schema.Fields() {
		l.unusual = l.unusual || !surelyCompiles(member.Key, member.Value)
		l.visitKeyword(p, member.Key, member.Value)
	}
}

func (l *linter) visitKeyword(p place, keyword string, value *document.Value) {
	child := func(schema *document.Value, path string) place {
		return place{schema, path, keyword, p.level, p.condition || slices.Contains(conditions, keyword)}
	}
	switch keyword {
	case "default":
		l.defaults = append(l.defaults, p)
	case "$ref", "$dynamicRef", "$recursiveRef":
		l.refers = true
	case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas", "dependencies":
		path := p.at(keyword)
		for _, named := range value.Fields() {
			if keyword == "dependencies" && named.Value.Type() == document.Array {
				continue
			}
			inner := child(named.Value, document.Pointer(path, named.Key))
			if keyword == "properties" && !inner.condition && !l.isDescribed(inner.schema) {
				l.warn("missing-description", inner.path, diag.T("The parameter %q has no description.", "参数 %q 没有描述。", clip(named.Key)),
					diag.T("Say what it means and what form its value takes.", "请说明它的含义和取值形式。"))
			}
			l.visit(inner)
		}
	case "items", "prefixItems", "anyOf", "oneOf", "allOf", "additionalProperties", "additionalItems", "unevaluatedProperties",
		"unevaluatedItems", "propertyNames", "contains", "contentSchema", "not", "if", "then", "else":
		if value.Type() != document.Array {
			l.visit(child(value, p.at(keyword)))
		}
		for i, item := range value.List() {
			l.visit(child(item, p.at(keyword)+"/"+strconv.Itoa(i)))
		}
	}
}

var conditions = []string{"not", "if", "then", "else", "contains", "dependentSchemas", "dependencies"}

// isDescribed also counts the description of a reference's target, and of a union's branch.
func (l *linter) isDescribed(s *document.Value) bool {
	if strings.TrimSpace(s.Get("description").Str()) != "" || s.Is(false) {
		return true
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if slices.ContainsFunc(s.Get(keyword).List(), l.isDescribed) {
			return true
		}
	}
	ref := s.Get("$ref").Str()
	if _, known := l.described[ref]; ref != "" && !known {
		if l.described == nil {
			l.described = map[string]bool{}
		}
		l.described[ref] = false // ends a circle of references
		l.described[ref] = l.isDescribed(follow(l.root, ref))
	}
	return l.described[ref]
}

// follow returns the target of a reference by JSON pointer, or nil.
func follow(root *document.Value, ref string) *document.Value {
	address, err := url.Parse(ref)
	if err != nil || ref != "#" && !strings.HasPrefix(ref, "#/") {
		return nil
	}
	return root.At(document.SplitPointer(address.Fragment)...)
}
