package provider

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/source/declared"
)

// load reads definitions as the file my.json.
func load(t testing.TB, definitions string) *registry.Catalog {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my.json")
	if err := os.WriteFile(path, []byte(definitions), 0o600); err != nil {
		t.Fatal(err)
	}
	r := registry.New(registry.Hooks{})
	t.Cleanup(func() { _ = r.Close() })
	r.Sync([]registry.Provider{{Key: path, Open: func() registry.Source { return declared.New(path) }}})
	catalog := r.All(t.Context())
	if cause := catalog.Tools[0].Unavailable; !cause.IsZero() {
		t.Fatal(cause)
	}
	return catalog
}

func methodOf(t *testing.T, name, schema string) *registry.Method {
	t.Helper()
	return load(t, fmt.Sprintf(`{"name": %q, "description": "d", "parameters": %s}`, name, schema)).Methods()[0]
}

func withProperty(schema string) string {
	return `{"type": "object", "properties": {"p": ` + schema + `}}`
}

func summary(findings []Finding, severity diag.Severity) string {
	var lines []string
	for _, f := range findings {
		if f.Severity == severity {
			lines = append(lines, fmt.Sprint(f.Code, " ", f.Path, " ", f.Targets))
		}
	}
	return strings.Join(lines, "; ")
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"get-weather_2":          "",
		"a.b":                    "invalid-name  [openai anthropic]",
		"9lives":                 "invalid-name  [gemini]",
		"天气":                     "invalid-name  [openai anthropic gemini]",
		strings.Repeat("a", 64):  "",
		strings.Repeat("a", 65):  "name-too-long  [openai]",
		strings.Repeat("a", 129): "name-too-long  [openai anthropic gemini]",
	} {
		if got := summary(Lint(methodOf(t, name, "null"), nil), diag.Error); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSchemaErrors(t *testing.T) {
	const all = " [openai anthropic gemini]"
	for _, c := range []struct{ name, schema, want string }{
		{"properties named as keywords", `{"type": "object", "properties": {"const": {"type": "string"}, "items": {"type": "object", "default": {"type": "array"}}}}`, ""},
		{"Gemini's own spelling", withProperty(`{"type": "INTEGER", "nullable": true, "enum": ["1"]}`), ""},
		{"an inner array", withProperty(`{"anyOf": [{"type": "array", "items": {"type": "array"}}]}`), "array-without-items /properties/p/anyOf/0/items [openai gemini]"},
		{"a tuple", withProperty(`{"type": "array", "items": [{"type": "string"}]}`), "tuple-items /properties/p/items [anthropic gemini]"},
		{"no root type", `{"anyOf": [{"type": "object"}]}`, "root-not-object /type [anthropic]; root-combination /anyOf [anthropic]"},
		{"a boolean bound", withProperty(`{"minimum": 0, "exclusiveMinimum": true}`), "boolean-bound /properties/p/exclusiveMinimum [anthropic]; unsupported-keyword /properties/p/exclusiveMinimum [gemini]"},
		{"a closed object", `{"type": "object", "additionalProperties": false}`, "unsupported-keyword /additionalProperties [gemini]"},
		{"a boolean schema", withProperty(`true`), "boolean-schema /properties/p [gemini]"},
		{"a list of types", withProperty(`{"type": ["string", "null"]}`), "type-list /properties/p/type [gemini]"},
		{"an enum of numbers", withProperty(`{"type": "integer", "enum": [1]}`), "non-string-enum /properties/p/enum [gemini]"},
		{"a parameter's name", `{"type": "object", "properties": {"a/b": {}}}`, "invalid-parameter-name /properties/a~1b [gemini]"},
		{"an unknown type", withProperty(`{"type": "float"}`), "invalid-schema /properties/p/type" + all},
		{"a repeated requirement", `{"type": "object", "required": ["a", "a"]}`, "invalid-schema /required" + all},
		{"a property that is no schema", withProperty(`"string"`), "invalid-schema /properties/p" + all},
		{"a bad pattern", withProperty(`{"pattern": "("}`), "invalid-schema /properties/p/pattern" + all},
		{"parameters that are no schema", `[]`, "invalid-schema " + all},
	} {
		if got := summary(Lint(methodOf(t, "m", c.schema), nil), diag.Error); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestStrict(t *testing.T) {
	closed := func(schema string) string {
		return `{"type": "object", "additionalProperties": false, "required": ["p"], "properties": {"p": ` + schema + `}}`
	}
	nested := func(levels int) string {
		schema := `{"type": "string"}`
		for range levels {
			schema = closed(schema)
		}
		return schema
	}
	series := func(count int, format string) string {
		items := make([]string, count)
		for i := range items {
			items[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(items, ",")
	}
	wide := func(count int) string {
		return `{"type": "object", "additionalProperties": false, "required": [` + series(count, `"p%d"`) + `], "properties": {` + series(count, `"p%d": {}`) + `}}`
	}
	for i, c := range []struct {
		schema string
		want   []string
	}{
		{"null", nil},
		{nested(10), nil},
		{nested(12), []string{"too-deep"}},
		{closed(withProperty(`{}`)), []string{"open-object", "optional-property"}},
		{closed(`{"allOf": [{}], "not": {}}`), []string{"unsupported-keyword", "unsupported-keyword"}},
		{wide(5000), nil},
		{wide(5001), []string{"too-many-properties"}},
		{closed(`{"enum": [` + series(1001, `%d`) + `]}`), []string{"too-many-enum-values"}},
		{closed(`{"enum": [` + series(250, `"%070d"`) + `]}`), nil},
		{closed(`{"enum": [` + series(251, `"%070d"`) + `]}`), []string{"enum-too-long"}},
		{closed(`{"const": "` + strings.Repeat("a", 120_000) + `"}`), []string{"too-many-characters"}},
	} {
		var got []string
		for _, f := range Lint(methodOf(t, "m", c.schema), []Target{OpenAIStrict}) {
			if f.Severity == diag.Error {
				got = append(got, f.Code)
			}
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("row %d: got %v, want %v", i, got, c.want)
		}
	}
}

func TestWarnings(t *testing.T) {
	const units = `"definitions": {"unit": {"description": "d", "enum": ["c", "f"]}}`
	for _, c := range []struct{ name, schema, want string }{
		{"a bare parameter", withProperty(`{"type": "string"}`), "missing-description /properties/p []"},
		{"a good default", withProperty(`{"description": "d", "type": "integer", "default": 5}`), ""},
		{"a default is not coerced", withProperty(`{"description": "d", "type": "integer", "default": "5"}`), "invalid-default /properties/p/default []"},
		{"through a reference", `{` + units + `, "properties": {"a %/温": {"$ref": "#/definitions/unit", "default": "k"}, "b": {"$ref": "#/definitions/unit", "default": "c"}}}`, "invalid-default /properties/a %~1温/default []"},
		{"in draft 7", `{"$schema": "http://json-schema.org/draft-07/schema#", "$id": "urn:example:m", ` + units + `, "properties": {"p": {"allOf": [{"$ref": "#/definitions/unit"}], "default": 1}}}`, "invalid-default /properties/p/default []"},
		{"through the root", `{"type": "object", "description": "d", "properties": {"p": {"$ref": "#", "default": {"p": 1}}}}`, "invalid-default /properties/p/default []"},
	} {
		if got := summary(Lint(methodOf(t, "m", c.schema), nil), diag.Warning); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWhatIsNotCompiledWouldCompile(t *testing.T) {
	keywords := []string{"default", "type", "description", "title", "format", "properties", "items", "additionalProperties", "minimum", "maximum", "enum", "anyOf", "required"}
	for _, keyword := range keywords {
		for _, value := range []string{`null`, `true`, `1.5`, `"string"`, `"regex"`, `[]`, `[1]`, `["a"]`, `["a", "a"]`, `[{}]`, `{}`, `{"a": 1}`, `{"a": []}`} {
			m := methodOf(t, "m", withProperty(fmt.Sprintf(`{%q: %s}`, keyword, value)))
			if reported := strings.Contains(summary(Lint(m, nil), diag.Error), codeInvalidSchema); reported != (m.Input.Err() != nil) {
				t.Errorf("%s: %s: reported %v, but compiling gives %v", keyword, value, reported, m.Input.Err())
			}
		}
	}
}

func BenchmarkLint10000(b *testing.B) {
	for name, extra := range map[string]string{"plain": "", "defaults": `, "default": 3`} {
		b.Run(name, func(b *testing.B) {
			definitions := make([]*document.Value, 10_000)
			input, _ := document.ParseJSON(`{"type": "object", "required": ["city"], "properties": {"city": {"type": "string", "description": "d"},
				"unit": {"type": "string", "enum": ["c", "f"]}, "days": {"type": "integer", "description": "d"` + extra + `}}}`)
			for i := range definitions {
				definitions[i] = object(text("name", fmt.Sprint("m", i)), document.Pair("parameters", input))
			}
			methods := load(b, document.NewArray(definitions...).String()).Methods()
			for b.Loop() {
				for _, m := range methods {
					Lint(m, nil)
				}
			}
		})
	}
}
