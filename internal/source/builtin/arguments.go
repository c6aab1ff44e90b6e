package builtin

import (
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/invopop/jsonschema"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/schema"
)

var reflector = jsonschema.Reflector{
	Anonymous:                  true,
	DoNotReference:             true,
	AllowAdditionalProperties:  true,
	RequiredFromJSONSchemaTags: true,
}

// schemaOf describes an argument struct. It panics on a struct whose tags make no JSON, as regexp.MustCompile would.
func schemaOf[A any]() *schema.Schema {
	reflected := reflector.Reflect(new(A))
	reflected.Version = ""
	doc, err := document.ParseJSON(string(document.Marshal(reflected)))
	if err != nil {
		panic(err)
	}
	return schema.New(doc)
}

// decode fills an argument struct, taking the schema's defaults for what is not given.
// Arguments that were sent raw have met no validator, so it trusts nothing and converts nothing.
func decode[A any](input *schema.Schema, arguments *document.Value) (args A, err error) {
	required := input.Document().Get("required").List()
	var members []document.Member
	for _, property := range input.Document().Get("properties").Fields() {
		name, rules := property.Key, property.Value
		value := arguments.Get(name)
		if value == nil {
			value = rules.Get("default")
		}
		if value == nil {
			if slices.ContainsFunc(required, document.NewString(name).Equal) {
				return args, invalid(diag.T("The argument %q is required.", "缺少必填参数 %q。", name))
			}
			continue
		}
		usable, want := fit(value, rules)
		if !want.IsZero() {
			return args, invalid(diag.T("The argument %q must be %s, not %s.", "参数 %q 必须是%s，而不是 %s。",
				name, want, diag.Clip(value.String(), 60)))
		}
		members = append(members, document.Pair(name, usable))
	}
	err = json.Unmarshal(document.NewObject(members...).JSON(), &args)
	return args, err
}

// fit returns a value as its struct field can take it, or what was wanted instead.
func fit(value, rules *document.Value) (*document.Value, diag.Text) {
	var want diag.Text
	switch kind, choices := rules.Get("type").Str(), rules.Get("enum"); {
	case kind == "number" || kind == "integer":
		return fitNumber(value, rules, kind == "integer")
	case choices != nil && !slices.ContainsFunc(choices.List(), value.Equal):
		want = diag.T("one of %v", " %v 之一", choices)
	case kind == "boolean" && value.Kind != document.Bool:
		want = diag.T("true or false", " true 或 false")
	case kind == "string" && value.Kind != document.String:
		want = diag.T("a string", "字符串")
	}
	return value, want
}

func fitNumber(value, rules *document.Value, whole bool) (*document.Value, diag.Text) {
	number, minimum, maximum := toFloat(value), rules.Get("minimum"), rules.Get("maximum")
	var want diag.Text
	switch {
	case value.Kind != document.Number:
		want = diag.T("a number", "数字")
	case whole && number != math.Trunc(number):
		want = diag.T("a whole number", "整数")
	case minimum != nil && number < toFloat(minimum):
		want = diag.T("at least %v", "不小于 %v 的数", minimum)
	case maximum != nil && number > toFloat(maximum):
		want = diag.T("at most %v", "不大于 %v 的数", maximum)
	case whole:
		// 3.0 and 1e30 are integers too. Each one here is a depth or a count, so a huge one means all.
		value = document.NewNumber(strconv.Itoa(int(min(number, math.MaxInt32))))
	}
	return value, want
}

func toFloat(number *document.Value) float64 {
	parsed, _ := strconv.ParseFloat(number.Text, 64) // out of range is an infinity, which the bounds judge
	return parsed
}
