package schema

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tct/internal/document"
)

func TestMain(m *testing.M) {
	// Defaults only: the command line is parsed later and overrides them.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// Each @ stands for a further draw.
var (
	schemaLeaves = []string{
		`true`, `false`, `{"type":"integer"}`, `{"type":"string"}`, `{"type":"boolean"}`, `{"type":["number","null"]}`,
		`{"enum":[1,"a",null,[1]]}`, `{"const":"1"}`, `{"minimum":1}`, `{"maxLength":1}`, `{"pattern":"^a"}`, `{"required":["a"]}`,
		`{"uniqueItems":true,"maxItems":2}`, `{"minProperties":2}`, `{"items":{"$ref":"#/properties/a"}}`,
	}
	schemaBranches = []string{
		`{"type":"object","properties":{"a":@,"b":@}}`, `{"properties":{"a":@},"additionalProperties":@}`,
		`{"patternProperties":{"^b":@},"propertyNames":@}`, `{"type":"array","items":@}`, `{"prefixItems":[@],"items":@}`,
		`{"anyOf":[@,@]}`, `{"oneOf":[@,@]}`, `{"allOf":[@,@]}`, `{"not":@}`, `{"if":@,"then":@,"else":@}`,
		`{"contains":@,"maxContains":1}`, `{"dependentSchemas":{"a":@},"dependentRequired":{"b":["a"]}}`,
		`{"anyOf":[@,@],"unevaluatedProperties":@}`, `{"allOf":[@],"unevaluatedItems":@}`,
	}
	valueLeaves   = []string{`1`, `0`, `1.0`, `1.5`, `"1"`, `"a"`, `""`, `"true"`, `"null"`, `"[\"1\"]"`, `"{\"a\":\"0\"}"`, `"-\r\n"`, `true`, `null`, `[]`, `{}`}
	valueBranches = []string{`[@]`, `[@,@]`, `{"a":@}`, `{"b":@,"a":@}`, `{"c":@,"b":@}`}
)

func expand(t *rapid.T, pattern string, leaves, branches []string, depth int) string {
	for strings.Contains(pattern, "@") {
		from := leaves
		if depth > 0 && rapid.Bool().Draw(t, "deeper") {
			from = branches
		}
		pattern = strings.Replace(pattern, "@", expand(t, rapid.SampledFrom(from).Draw(t, "part"), leaves, branches, depth-1), 1)
	}
	return pattern
}

func forAnyCall(t *testing.T, property func(*rapid.T, *Schema, *document.Value)) {
	rapid.Check(t, func(rt *rapid.T) {
		s := New(parse(t, expand(rt, `{"properties":{"a":@}}`, schemaLeaves, schemaBranches, 3)))
		v := parse(t, expand(rt, rapid.SampledFrom([]string{`{"a":@}`, `{"c":@,"a":@}`}).Draw(rt, "call"), valueLeaves, valueBranches, 2))
		rt.Logf("schema %s, value %s", s.doc, v)
		property(rt, s, v)
	})
}

func TestVerdictsMatchTheLibrary(t *testing.T) {
	forAnyCall(t, func(t *rapid.T, s *Schema, v *document.Value) {
		compiled, err := compileDocument(s.doc)
		if err != nil {
			t.Fatal(err)
		}
		if ours, theirs := s.Validate(v), compiled.Validate(toPlain(v)); (ours == nil) != (theirs == nil) {
			t.Fatalf("problems = %v, the library says %v", ours, theirs)
		}
	})
}

func TestCheckLeavesValidValuesAloneAndIsIdempotent(t *testing.T) {
	forAnyCall(t, func(t *rapid.T, s *Schema, v *document.Value) {
		before := v.String()
		once := s.Check(v, Options{})
		if v.String() != before {
			t.Fatalf("the input became %s", v)
		}
		if changed := once.Arguments.String() != before; changed != (once.Coercions != nil) || changed && s.Validate(v) == nil {
			t.Fatalf("arguments = %s, coercions = %v", once.Arguments, once.Coercions)
		}
		if !slices.Equal(paths(once.Problems), paths(s.Validate(once.Arguments))) {
			t.Fatalf("problems = %v, which Validate does not find in %s", once.Problems, once.Arguments)
		}
		// A schema that contradicts itself has no reading to settle on, so only accepted calls must stay put.
		if twice := s.Check(once.Arguments, Options{}); once.Problems == nil && (twice.Coercions != nil || twice.Problems != nil) {
			t.Fatalf("%s became %s", once.Arguments, twice.Arguments)
		}
	})
}

func TestAnUntouchedFormKeepsTheDraft(t *testing.T) {
	forAnyCall(t, func(t *rapid.T, s *Schema, draft *document.Value) {
		var entries []Entry
		for _, f := range s.Fill(draft) {
			f.Entry.Text = strings.ReplaceAll(lineEnds.Replace(f.Entry.Text), "\n", "\r\n")
			entries = append(entries, f.Entry)
		}
		if got := s.Collect(draft, entries); got.String() != draft.String() {
			t.Fatalf("the draft became %s", got)
		}
	})
}
