package suite_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/invopop/jsonschema"

	"tct/internal/document"
	"tct/internal/match"
	"tct/internal/model"
	"tct/internal/schema"
	"tct/internal/suite"
)

var rewriteSchema = flag.Bool("update", false, "rewrite docs/suite.schema.json")

func anyOf(choices ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: choices}
}

func ref(name string) *jsonschema.Schema { return &jsonschema.Schema{Ref: "#/$defs/" + name} }

func typed(name string) *jsonschema.Schema { return &jsonschema.Schema{Type: name} }

// patternSchema describes what match.Compile reads.
func patternSchema() *jsonschema.Schema {
	operands := map[string]*jsonschema.Schema{
		"$exact": {}, "$schema": {}, "$contains": ref("Pattern"), "$regex": anyOf(typed("string"), typed("number")),
		"$any": typed("boolean"), "$absent": typed("boolean"), "$gt": typed("number"), "$lt": typed("number"),
		"$oneOf": {Type: "array", Items: ref("Pattern")},
	}
	pattern := &jsonschema.Schema{
		Items: ref("Pattern"), Properties: jsonschema.NewProperties(), AdditionalProperties: jsonschema.FalseSchema,
		PatternProperties: map[string]*jsonschema.Schema{`^([^$]|\$\$|$)`: ref("Pattern")},
	}
	for _, operator := range match.Operators {
		pattern.Properties.Set(operator, operands[operator])
	}
	return pattern
}

// loosen allows what the decoder does: any scalar for text, and one item for a list.
func loosen(s *jsonschema.Schema) *jsonschema.Schema {
	loose := s
	switch {
	case s.Type == "array":
		s.Items = loosen(s.Items)
		loose = anyOf(s, s.Items)
	case s.Type == "object" && s.AdditionalProperties != nil:
		s.AdditionalProperties = loosen(s.AdditionalProperties)
	case s.Type == "string" && s.Enum == nil && s.Pattern == "":
		loose = ref("Text")
	}
	s.Description, loose.Description = "", s.Description
	return loose
}

func formatSchema() *jsonschema.Schema {
	reflector := jsonschema.Reflector{Anonymous: true, RequiredFromJSONSchemaTags: true, Mapper: func(t reflect.Type) *jsonschema.Schema {
		switch t {
		case reflect.TypeFor[time.Duration]():
			return &jsonschema.Schema{Type: "string", Pattern: `^(\d*\.?\d+(ns|us|µs|ms|s|m|h))+$`}
		case reflect.TypeFor[document.Value]():
			return &jsonschema.Schema{}
		default:
			return nil
		}
	}}
	root := reflector.Reflect(suite.Suite{})
	for _, part := range []any{model.Turn{}, suite.ModelSource{}} {
		maps.Copy(root.Definitions, reflector.Reflect(part).Definitions)
	}
	for _, definition := range root.Definitions {
		for property := definition.Properties.Oldest(); property != nil; property = property.Next() {
			property.Value = loosen(property.Value)
		}
	}
	outcome := []string{"arguments", "raw", "status", "code", "error", "mocked", "result"}
	for name, keys := range map[string][]string{"Outcome": outcome, "ExpectedCall": outcome, "Expect": {"count", "answer"}, "Mock": {"when"}} {
		for _, key := range keys {
			root.Definitions[name].Properties.Value(key).Ref = ref("Pattern").Ref
		}
	}
	root.Definitions["Case"].Properties.Value("model").AnyOf = []*jsonschema.Schema{{Type: "array", Items: ref("Turn")}, ref("ModelSource")}
	root.Definitions["Pattern"], root.Definitions["Text"] = patternSchema(), anyOf(typed("string"), typed("number"), typed("boolean"))
	root.Title = "A tct suite"
	return root
}

func TestPublishedSchema(t *testing.T) {
	const path = "../../docs/suite.schema.json"
	generated, err := formatSchema().MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	want := document.Indent(generated) + "\n"
	if *rewriteSchema {
		if err := document.WriteFile(path, []byte(want)); err != nil {
			t.Fatal(err)
		}
	}
	published, err := document.Read(path)
	if err != nil || published.Text != want {
		t.Fatalf("run go test ./internal/suite -run PublishedSchema -update (%v)", err)
	}
	format := schema.New(published.Root)
	accepts := func(text string) bool {
		file, err := document.Parse("s.yaml", text)
		if err != nil || format.Err() != nil {
			t.Fatal(err, format.Err())
		}
		return len(format.Validate(file.Root)) == 0
	}
	examples, _ := filepath.Glob("../../examples/suites/*.yaml")
	fixtures, _ := filepath.Glob("testdata/*.yaml")
	for _, path := range append(examples, fixtures...) {
		if text, _ := os.ReadFile(path); !accepts(string(text)) {
			t.Errorf("the schema refuses %s", path)
		}
	}
	for _, wrong := range []string{
		"expct: {}", "timeout: 5", "model: [{sya: a}]", "model: {rplay: a}", "steps: [{id: a}]", "mocks: {a: [{retrun: 1}]}",
		"expect: {order: loose}", "expect: {answer: {$contain: a}}", "expect: {calls: {name: a, result: [{b: {$gt: c}}]}}",
	} {
		if accepts("cases: [{" + wrong + "}]") {
			t.Errorf("the schema accepts %s", wrong)
		}
	}
}
