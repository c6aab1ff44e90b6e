package schema

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tct/internal/document"
)

func parse(t testing.TB, text string) *document.Value {
	t.Helper()
	v, err := document.ParseJSON(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v
}

// withV returns a schema whose one optional parameter is v.
func withV(t testing.TB, property string) *Schema {
	return New(parse(t, `{"type":"object","properties":{"v":`+property+`}}`))
}

func paths(found []Problem) (list []string) {
	for _, p := range found {
		list = append(list, p.Path)
	}
	return list
}

// The cases in the file are model-labelled.
func TestCoercionCases(t *testing.T) {
	data, err := os.ReadFile("testdata/coercion.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		row := parse(t, line)
		t.Run(row.Get("id").Str(), func(t *testing.T) {
			got := New(row.Get("schema")).Check(parse(t, row.Get("input").Str()), Options{})
			if want := row.Get("want"); want == nil {
				if !slices.Equal(paths(got.Problems), []string{row.Get("error").Str()}) {
					t.Errorf("problems = %v, want one at %s", got.Problems, row.Get("error"))
				}
			} else if got.Problems != nil || !got.Arguments.Equal(want) {
				t.Errorf("got %s %v, want %s", got.Arguments, got.Problems, want)
			}
		})
	}
}

const (
	integer = `{"type":"integer"}`
	tagged  = `{"oneOf":[
		{"type":"object","properties":{"k":{"const":1},"x":{"type":"string"},"y":{"type":"string"}},"required":["k","y"]},
		{"type":"object","properties":{"k":{"const":2},"x":{"type":"integer"}},"required":["k"]}]}`
	conditional = `{"properties":{"on":{"type":"boolean"}},"if":{"properties":{"on":{"const":true}}},
		"then":{"properties":{"x":{"type":"integer"}}},"else":{"properties":{"x":{"type":"boolean"}}}}`
)

func TestConversions(t *testing.T) {
	for _, c := range [][3]string{ // schema, given, converted ("" for dropped)
		{integer, `"+5"`, `5`}, {integer, `"007"`, `7`}, {integer, `"1e3"`, `1000`}, {integer, `"－４２"`, `-42`},
		{integer, `"\u300012 "`, `12`}, {integer, `3.0`, `3.0`}, {integer, `"  "`, ``}, {integer, `null`, ``},
		{`{"type":"number"}`, `"３．５０"`, `3.50`}, {`{"type":"number"}`, `"-.5"`, `-0.5`},
		{`{"type":"number","multipleOf":0.01}`, `"19.99"`, `19.99`},
		{`{"type":"boolean"}`, `" OFF "`, `false`}, {`{"type":"boolean"}`, `1`, `true`},
		{`{"type":"string"}`, `true`, `"true"`}, {`{"type":"string"}`, `" "`, `" "`},
		{`{"enum":["1","2"]}`, `2`, `"2"`}, {`{"enum":["a"]}`, `""`, ``}, {`{"const":true}`, `"True"`, `true`},
		{`{"type":["integer","null"]}`, `"None"`, `null`}, {`{"type":["string","null"]}`, `"null"`, `"null"`},
		{`{"type":["integer","boolean"]}`, `"1"`, `1`}, {`{"type":["integer","boolean"]}`, `"yes"`, `true`},
		{`{"anyOf":[{"const":"auto"},{"type":"integer"}]}`, `"5"`, `5`},
		{`{"type":["string","array"]}`, `"[1]"`, `"[1]"`},
		{`{"type":"array","items":[{"type":"integer"}],"additionalItems":{"type":"boolean"}}`, `["1","1"]`, `[1,true]`},
		{`{"patternProperties":{"^n":{"type":"integer"}}}`, `{"z":"1","n":"1"}`, `{"z":"1","n":1}`},
		{`{"properties":{"a":` + integer + `,"b":` + integer + `}}`, `{"b":"1","a":null}`, `{"b":1}`},
		{`{"allOf":[{"properties":{"a":true}}],"unevaluatedProperties":` + integer + `}`, `{"a":"1","b":"1"}`, `{"a":"1","b":1}`},
		{`{"anyOf":[{"type":"array","items":` + integer + `},{"type":"null"}]}`, `" [\"1\"] "`, `[1]`},
		{tagged, `{"x":"7","k":"2"}`, `{"x":7,"k":2}`},
		{conditional, `{"on":"yes","x":"1"}`, `{"on":true,"x":1}`}, {conditional, `{"on":"no","x":"1"}`, `{"on":false,"x":true}`},
		{`{"pattern":"^a\\sb[\\w-.]\\u4e2d$"}`, `"a　b-中"`, `"a　b-中"`},
	} {
		got := withV(t, c[0]).Check(parse(t, `{"v":`+c[1]+`}`), Options{})
		want := "{}"
		if c[2] != "" {
			want = `{"v":` + c[2] + `}`
		}
		if got.Problems != nil || got.Arguments.String() != want {
			t.Errorf("%s as %s = %s %v, want %s", c[1], c[0], got.Arguments, got.Problems, want)
		}
	}
}

func TestProblems(t *testing.T) {
	for _, c := range [][4]string{ // schema, given, paths, words of the first message
		{integer, `"1,500"`, "/v", "ambiguous: write 1500 or 1.500"},
		{integer, `"4.5"`, "/v", "never rounded"},
		{integer, `true`, "/v", `Argument "v" must be an integer, but it is true.`},
		{integer, `"²"`, "/v", "decimal digits"},
		{integer, `"1e9999999"`, "/v", "limits.digits"},
		{integer, `1e9999999`, "/v", "limits.digits"},
		{`{"type":"array"}`, `"[1e9999999]"`, "/v", "limits.digits"},
		{`{"type":"array"}`, `"` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + `"`, "/v", "limits.nesting"},
		{`{"type":"array"}`, `"a, b"`, "/v", `["a","b"] for several`},
		{`{"type":"array"}`, `"[1,"`, "/v", "ends before"},
		{`{"maximum":9007199254740992}`, `9007199254740993`, "/v", "at most 9007199254740992, but it is 9007199254740993"},
		{`{"minimum":0,"exclusiveMinimum":true}`, `0`, "/v", "greater than 0"},
		{`{"type":["string","boolean"]}`, `1`, "/v", "a string or true or false"},
		{`{"anyOf":[{"type":"integer","maximum":3},{"type":"string"}]}`, `5`, "/v", "at most 3"},
		{`{"anyOf":[{"type":"integer","maximum":3},{"type":"null"}]}`, `"5"`, "/v", "at most 3"},
		{`{"enum":["celsius","kelvin"]}`, `"Celsius"`, "/v", `Did you mean "celsius"?`},
		{`{"oneOf":[{"const":"a"},{"const":"b"}]}`, `"c"`, "/v", `one of "a", "b"`},
		{`{"oneOf":[{"type":"integer"},{"minimum":0}]}`, `1`, "/v", "exactly one"},
		{`{"minLength":3,"pattern":"^x"}`, `"a"`, "/v", "at least 3 characters"},
		{`{"pattern":"^(?=a)(a+)+$"}`, `"` + strings.Repeat("a", 60) + `!"`, "/v", "took longer"},
		{`{"items":` + integer + `}`, `["",null,"2"]`, "/v/0 /v/1", `"v[0]"`},
		{`{"additionalProperties":` + integer + `}`, `{"z":null,"a/b~":"x"}`, "/v/z /v/a~1b~0", "Give it a value"},
		{`{"properties":{"city":{}},"additionalProperties":false}`, `{"cityName":1}`, "/v/cityName", `Did you mean "city"?`},
		{`{"properties":{"city":{}},"required":["city"]}`, `{"ctiy":1}`, "/v/city", `"ctiy" a misspelling`},
		{`{"propertyNames":{"maxLength":1}}`, `{"ab":1}`, "/v/ab", "at most 1 character "},
		{`{"anyOf":[{"required":["id"]},{"required":["url"]}]}`, `{}`, "/v/id", `Or give "url"`},
		{`{"anyOf":[{"items":` + integer + `},{"items":{"type":"boolean"}}]}`, `["1"]`, "/v/0", "without quotes"},
		{tagged, `{"k":"2","x":"x","y":"y"}`, "/v/x", "an integer"},
		{tagged, `{"k":3,"x":[]}`, "/v/k", "one of 1, 2"},
		{tagged, `{"x":1}`, "/v/k", "required"},
	} {
		got := withV(t, c[0]).Check(parse(t, `{"v":`+c[1]+`}`), Options{}).Problems
		if strings.Join(paths(got), " ") != c[2] || !strings.Contains(got[0].Message.EN, c[3]) || strings.Contains(got[0].Message.ZH, "%!") {
			t.Errorf("%s as %s: %v, want %s: %s", c[1], c[0], got, c[2], c[3])
		}
	}
}

func TestEveryChangeIsReported(t *testing.T) {
	s := New(parse(t, `{"properties":{"days":`+integer+`,"n":`+integer+`,"ids":{"items":`+integer+`}}}`))
	aliases := Options{Aliases: map[string]string{"d": "days"}}
	got := s.Check(parse(t, `{"d":"3","n":"","ids":[1,"2"],"idz":0,"dayss":0}`), aliases)
	want := `[{"path":"/d","from":"3","to":"3","renamedTo":"days"},{"path":"/days","from":"3","to":3},` +
		`{"path":"/n","from":""},{"path":"/ids/1","from":"2","to":2}]`
	if coercions := string(document.Marshal(got.Coercions)); coercions != want || got.Problems != nil {
		t.Errorf("coercions = %s, problems = %v", coercions, got.Problems)
	}
	if !slices.Equal(paths(got.Warnings), []string{"/idz", "/dayss"}) {
		t.Errorf("warnings = %v", got.Warnings)
	}
	if clash := s.Check(parse(t, `{"d":1,"days":2}`), aliases); !slices.Equal(paths(clash.Problems), []string{"/d"}) {
		t.Errorf("an alias beside its target: %v", clash.Problems)
	}
	if w := s.Check(parse(t, `{"dayz":1}`), Options{}).Warnings; len(w) != 1 || !strings.Contains(w[0].Message.EN, `"days"?`) {
		t.Errorf("warnings = %v, want a suggestion", w)
	}
}

func TestWholeArguments(t *testing.T) {
	s := withV(t, integer)
	for given, want := range map[string]string{`"{\"v\":\"1\"}"`: `{"v":1}`, `null`: `{}`, `""`: `{}`} {
		if got := s.Check(parse(t, given), Options{}); got.Problems != nil || got.Arguments.String() != want {
			t.Errorf("%s = %s %v, want %s", given, got.Arguments, got.Problems, want)
		}
	}
	if got := s.Check(parse(t, `[1]`), Options{}); !slices.Equal(paths(got.Problems), []string{""}) {
		t.Errorf("a list of arguments: %v", got.Problems)
	}
	if got := s.Validate(parse(t, `{"v":"1"}`)); !slices.Equal(paths(got), []string{"/v"}) {
		t.Errorf("Validate converted: %v", got)
	}
}

func TestProblemsAreCapped(t *testing.T) {
	got := withV(t, `{"items":`+integer+`}`).Check(parse(t, `{"v":[`+strings.Repeat(`"x",`, 99)+`"x"]}`), Options{}).Problems
	if len(got) != maxProblems || !strings.Contains(got[maxProblems-1].Message.EN, "There are more") {
		t.Errorf("got %v", got)
	}
}

const expression = `{"anyOf":[{"type":"integer"},
	{"type":"object","properties":{"op":{"const":"a"},"of":{"$ref":"#/properties/v"}}},
	{"type":"object","properties":{"op":{"const":"b"},"of":{"$ref":"#/properties/v"}}}]}`

func nested(t testing.TB, innermost string) *document.Value {
	return parse(t, `{"v":`+strings.Repeat(`{"op":"b","of":`, 150)+innermost+strings.Repeat("}", 151))
}

// Trying each branch afresh at each level would take 2^150 steps.
func TestRecursiveUnionsEnd(t *testing.T) {
	s := withV(t, expression)
	if got := s.Check(nested(t, `"1"`), Options{}); got.Problems != nil || !got.Arguments.Equal(nested(t, `1`)) {
		t.Errorf("problems = %v", got.Problems)
	}
	if got := s.Check(nested(t, `"x"`), Options{}); !slices.Equal(paths(got.Problems), []string{"/v" + strings.Repeat("/of", 150)}) {
		t.Errorf("problems = %v", got.Problems)
	}
}

func TestBrokenSchemasNameThePlace(t *testing.T) {
	for property, want := range map[string]string{
		`{"type":"int"}`:            `#/properties/v/type: it must be one of`,
		`{"required":true}`:         `#/properties/v/required: it must be an array`,
		`{"pattern":"("}`:           `#/properties/v/pattern`,
		`{"$ref":"#/$defs/gone"}`:   `#/properties/v/$ref: the reference "#/$defs/gone" leads nowhere`,
		`{"$ref":"other.json"}`:     `#/properties/v/$ref: "other.json" is outside`,
		`{"$ref":"#/properties/v"}`: `#/properties/v: its references go round`,
		`{"maximum":1e9999999}`:     `limits.digits`,
	} {
		s := withV(t, property)
		if err := s.Err(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v, want %s", property, err, want)
		}
		if got := s.Check(nil, Options{}); len(got.Problems) != 1 || len(s.Fields()) != 1 {
			t.Errorf("%s: problems = %v, fields = %v", property, got.Problems, s.Fields())
		}
	}
}

func TestReferencesReadNoFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "other.json")
	if err := os.WriteFile(path, []byte(integer), 0o600); err != nil {
		t.Fatal(err)
	}
	err := withV(t, `{"$ref":"file://`+filepath.ToSlash(path)+`"}`).Err()
	if !strings.Contains(fmt.Sprint(err), "nothing is fetched") {
		t.Errorf("err = %v", err)
	}
}
