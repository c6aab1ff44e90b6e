package provider

import (
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/schema"
)

const codeInvalidSchema = "invalid-schema"

var typeNames = []string{"string", "object", "integer", "number", "boolean", "array", "null"}

// surelyCompiles knows the everyday keywords in their everyday forms. A schema made of these alone
// is not compiled, which would cost far more than the rest of its lint. Subschemas are judged apart.
func surelyCompiles(keyword string, value *document.Value) bool {
	switch kind := value.Type(); keyword {
	case "default":
		return true
	case "type":
		return slices.Contains(typeNames, value.Str())
	case "description", "title", "format":
		return kind == document.String
	case "properties":
		return kind == document.Object
	case "items", "additionalProperties":
		return kind == document.Object || kind == document.Bool
	case "minimum", "maximum":
		return kind == document.Number
	case "enum", "anyOf":
		return len(value.List()) > 0
	case "required":
		return kind == document.Array && len(stringSet(value)) == len(value.Items)
	default:
		return false
	}
}

func (l *linter) checkCompiles() bool {
	if !l.unusual {
		return true
	}
	err := l.method.Input.Err()
	if err != nil {
		l.invalidSchema(diag.From(err))
	}
	return err == nil
}

// faultPlace finds the pointer in the message of a schema that does not compile.
var faultPlace = regexp.MustCompile(` at #(.*?): `)

func (l *linter) invalidSchema(cause diag.Text) {
	path := ""
	if match := faultPlace.FindStringSubmatch(cause.EN); match != nil {
		path = match[1]
	}
	l.refuse(codeInvalidSchema, path, cause, diag.T("Make it valid JSON Schema. Until then no call can be validated.", "请改成有效的 JSON Schema，否则无法校验任何调用。"), Targets...)
}

// checkDefaults validates each default against the subschema that holds it.
func (l *linter) checkDefaults() {
	if len(l.defaults) == 0 {
		return
	}
	holder := l.defaultsSchema()
	if holder.Err() != nil {
		return // an older draft's schema, with a form that 2020-12 lacks
	}
	for i, p := range l.defaults {
		key, value := defaultKey(i), p.schema.Get("default")
		problems := holder.Validate(document.NewObject(document.Pair(key, value)))
		if len(problems) == 0 {
			continue
		}
		cause := problems[0].Message.Map(func(text string) string { return strings.Replace(text, key, "default", 1) })
		l.warn("invalid-default", p.at("default"), diag.T("The default breaks its own schema.", "默认值不符合它自己的 schema。").Then(cause),
			diag.T("Correct or remove the default, or let the schema allow it.", "请更正或删除默认值，或让 schema 允许该值。"))
	}
}

func defaultKey(i int) string { return "default" + strconv.Itoa(i) }

// defaultsSchema has one property for each subschema with a default, so that one compilation serves all.
// Where there are references, it embeds the whole schema under an $id, against which they resolve as before.
func (l *linter) defaultsSchema() *schema.Schema {
	properties := make([]document.Member, len(l.defaults))
	for i, p := range l.defaults {
		held := p.schema
		if l.refers {
			held = object(text("$ref", "#"+(&url.URL{Fragment: "/$defs/whole" + p.path}).EscapedFragment()))
		}
		properties[i] = document.Pair(defaultKey(i), held)
	}
	holder := object(document.Pair("properties", object(properties...)))
	if l.refers {
		whole := l.root.With("$schema", nil)
		if whole.Get("$id") == nil {
			whole = whole.With("$id", document.NewString("whole"))
		}
		holder = holder.With("$defs", object(document.Pair("whole", whole)))
	}
	return schema.New(holder)
}
