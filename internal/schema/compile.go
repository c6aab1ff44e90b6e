package schema

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"tct/internal/diag"
	"tct/internal/document"
)

const (
	schemaBase = "tct://schema/"
	schemaURL  = schemaBase + "root"
)

func compile(doc *document.Value) (root *node, err error) {
	defer func() {
		// The library trusts its input in places, and one bad schema must harm only its own method.
		if cause := recover(); cause != nil {
			root, err = nil, diag.T("The schema cannot be compiled: %v.", "无法编译 schema：%v。", cause)
		}
	}()
	if fault := document.DefaultLimits.Check(doc); !fault.IsZero() {
		return nil, diag.T("The schema is past a limit.", "schema 超出了限制。").Then(fault)
	}
	compiled, err := compileDocument(doc)
	if err != nil {
		return nil, explainCompile(doc, err)
	}
	return buildGraph(compiled)
}

func compileDocument(doc *document.Value) (*jsonschema.Schema, error) {
	plain := toPlain(doc)
	if draft := doc.Get("$schema").Str(); draft == "" || strings.Contains(draft, "2020-12") {
		upgrade(plain)
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(schemaURL, plain); err != nil {
		return nil, err
	}
	return compiler.Compile(schemaURL)
}

// toPlain returns a value as the library wants it. Numbers keep their digits.
func toPlain(v *document.Value) any {
	switch v.Type() {
	case document.String:
		return v.Text
	case document.Number:
		return json.Number(v.Text)
	case document.Bool:
		return v.Is(true)
	case document.Array:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = toPlain(item)
		}
		return items
	case document.Object:
		members := make(map[string]any, len(v.Members))
		for _, member := range v.Members {
			members[member.Key] = toPlain(member.Value)
		}
		return members
	default:
		return nil
	}
}

func fromPlain(plain any) *document.Value {
	if text, ok := plain.(string); ok {
		return document.NewString(text)
	}
	raw, _ := json.Marshal(plain) // it came from toPlain, so it is JSON
	v, _ := document.ParseJSON(string(raw))
	return v
}

// upgrade respells, in place, the older forms that 2020-12 refuses and that have one meaning:
// tuples under items, and boolean exclusive bounds.
func upgrade(schema any) {
	switch schema := schema.(type) {
	case []any:
		for _, item := range schema {
			upgrade(item)
		}
	case map[string]any:
		if tuple, ok := schema["items"].([]any); ok && schema["prefixItems"] == nil {
			delete(schema, "items")
			if len(tuple) > 0 {
				schema["prefixItems"] = tuple
			}
			if rest, ok := schema["additionalItems"]; ok {
				schema["items"] = rest
			}
		}
		for flag, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
			if exclusive, ok := schema[flag].(bool); ok {
				delete(schema, flag)
				if exclusive && schema[bound] != nil {
					schema[flag] = schema[bound]
					delete(schema, bound)
				}
			}
		}
		for keyword, value := range schema {
			switch keyword {
			case "const", "enum", "default", "examples", "additionalItems":
			case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
				named, _ := value.(map[string]any)
				for _, child := range named {
					upgrade(child)
				}
			default:
				upgrade(value)
			}
		}
	}
}

func invalidAt(pointer string, cause diag.Text) diag.Text {
	return diag.T("The schema is invalid at #%s: %s.", "schema 在 #%s 处无效：%s。", diag.Clip(pointer, 200), cause)
}

func explainCompile(doc *document.Value, err error) diag.Text {
	if meta, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if cause, ok := errors.AsType[*jsonschema.ValidationError](meta.Err); ok {
			leaf := deepestCause(cause)
			pointer := fragment(meta.URL)
			for _, step := range leaf.InstanceLocation {
				pointer = document.Pointer(pointer, step)
			}
			return invalidAt(pointer, explainKeyword(leaf.ErrorKind, doc.At(document.SplitPointer(pointer)...)))
		}
	}
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		target := strings.TrimPrefix(load.URL, schemaBase)
		pointer, _ := findKeyword(doc, "", func(keyword, text string) bool {
			return (keyword == "$ref" || keyword == "$schema") && strings.Contains(text, target)
		})
		return invalidAt(pointer, diag.T("%q is outside this schema, and nothing is fetched", "%q 不在此 schema 之内，不会加载外部内容", target))
	}
	pointer, broken := findKeyword(doc, "", func(keyword, text string) bool {
		return keyword == "$ref" && resolve(doc, text) == nil
	})
	if broken != nil {
		return invalidAt(pointer, diag.T("the reference %s leads nowhere", "引用 %s 的目标不存在", show(broken.Get("$ref"))))
	}
	return invalidAt("", diag.Plain(strings.ReplaceAll(err.Error(), schemaURL, "")))
}

// deepestCause picks the most exact complaint, and the same one every time.
func deepestCause(err *jsonschema.ValidationError) *jsonschema.ValidationError {
	if len(err.Causes) == 0 {
		return err
	}
	leaves := make([]*jsonschema.ValidationError, len(err.Causes))
	for i, cause := range err.Causes {
		leaves[i] = deepestCause(cause)
	}
	return slices.MinFunc(leaves, func(a, b *jsonschema.ValidationError) int {
		if deeper := len(b.InstanceLocation) - len(a.InstanceLocation); deeper != 0 {
			return deeper
		}
		return slices.Compare(a.InstanceLocation, b.InstanceLocation)
	})
}

func explainKeyword(complaint jsonschema.ErrorKind, v *document.Value) diag.Text {
	switch complaint := complaint.(type) {
	case *kind.Type:
		return diag.T("it must be %s, not %s", "应为%s，而不是 %s", kindsNamed(complaint.Want...).phrase(), show(v))
	case *kind.Enum:
		return diag.T("it must be one of %s, not %s", "应为 %s 之一，而不是 %s", showAll(fromPlain(complaint.Want).Items), show(v))
	case *kind.Format:
		return diag.T("%s is not a valid %s (%v)", "%s 不是有效的 %s（%v）", show(fromPlain(complaint.Got)), complaint.Want, complaint.Err)
	default:
		return diag.T("the value %s", "该值%s", requirement(complaint))
	}
}

// fragment returns the decoded part of an address after its #.
func fragment(address string) string {
	_, escaped, _ := strings.Cut(address, "#")
	if decoded, err := url.PathUnescape(escaped); err == nil {
		return decoded
	}
	return escaped
}

// findKeyword returns the pointer of the first string member that matches, and the object that holds it.
func findKeyword(v *document.Value, at string, match func(keyword, text string) bool) (string, *document.Value) {
	for _, member := range v.Fields() {
		if member.Value.Type() == document.String && match(member.Key, member.Value.Text) {
			return document.Pointer(at, member.Key), v
		}
	}
	for step, child := range children(v) {
		if pointer, holder := findKeyword(child, at+step.pointer(), match); holder != nil {
			return pointer, holder
		}
	}
	return "", nil
}
