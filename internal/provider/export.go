package provider

import (
	"slices"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

// ExportFormats are the formats of [Export]. "openai" is Chat Completions, and "responses" is OpenAI's Responses.
var ExportFormats = []string{"openai", "responses", "anthropic", "gemini", "mcp", "vcp"}

// Export returns the indented JSON that a provider takes as `tools`, or for "vcp" a prompt.
// Methods that a model may not call are left out.
func Export(c *registry.Catalog, methods []*registry.Method, format string) (string, error) {
	if !slices.Contains(ExportFormats, format) {
		return "", unknownFormat(format, ExportFormats)
	}
	methods = slices.DeleteFunc(slices.Clone(methods), func(m *registry.Method) bool { return m.PeopleOnly })
	if format == "vcp" {
		return prompt(methods), nil
	}
	definitions := make([]*document.Value, len(methods))
	for i, m := range methods {
		definitions[i] = Definition(c, m, format)
	}
	tools := document.NewArray(definitions...)
	if format == "gemini" && len(methods) > 0 {
		tools = document.NewArray(object(document.Pair("functionDeclarations", tools)))
	}
	return tools.Indented(), nil
}

// Definition returns one method as a provider declares it, under its portable name.
// For Gemini that is one function declaration. It is nil for a format that is not JSON.
func Definition(c *registry.Catalog, m *registry.Method, format string) *document.Value {
	head := object(text("name", c.PortableName(m)))
	if m.Description != "" {
		head = head.With("description", document.NewString(m.Description))
	}
	input := objectSchema(m.Input.Document())
	switch format {
	case "openai":
		return object(text("type", "function"), document.Pair("function", head.With("parameters", input)))
	case "responses":
		// Unless it is told not to, this API rewrites the schema into a strict one.
		return object(append([]document.Member{text("type", "function")}, head.Members...)...).
			With("parameters", input).With("strict", document.NewBool(false))
	case "anthropic":
		return head.With("input_schema", input)
	case "gemini":
		if len(exportErrors(m, Gemini)) == 0 {
			return head.With("parameters", input)
		}
		return head.With("parametersJsonSchema", input)
	case "mcp":
		return withMCPExtras(head.With("inputSchema", input), m)
	default:
		return nil
	}
}

// objectSchema states the root's type where it is left out. Arguments are always an object, so no meaning changes.
func objectSchema(s *document.Value) *document.Value {
	switch {
	case s.Get("type") != nil:
		return s
	case s.Is(false):
		return object(text("type", "object"), document.Pair("not", object()))
	default:
		return object(append([]document.Member{text("type", "object")}, s.Fields()...)...)
	}
}

// Refusals returns the errors that remain in a method's [Definition], which mends the name but not the schema.
func Refusals(m *registry.Method, format string) []Finding {
	switch format {
	case "openai", "responses":
		return exportErrors(m, OpenAI)
	case "anthropic":
		return exportErrors(m, Anthropic)
	case "gemini":
		return slices.DeleteFunc(exportErrors(m, Gemini), func(f Finding) bool { return f.Code != codeInvalidSchema })
	default:
		return nil
	}
}

func exportErrors(m *registry.Method, target Target) []Finding {
	l := linter{method: m, root: objectSchema(m.Input.Document()), targets: []Target{target}, literal: true}
	l.checkSchema()
	l.checkCompiles()
	return slices.DeleteFunc(l.findings, func(f Finding) bool { return f.Severity != diag.Error })
}

func withMCPExtras(definition *document.Value, m *registry.Method) *document.Value {
	if m.Output != nil {
		definition = definition.With("outputSchema", m.Output.Document())
	}
	var hints []document.Member
	if m.ReadOnly {
		hints = append(hints, document.Pair("readOnlyHint", document.NewBool(true)))
	}
	if m.Destructive {
		hints = append(hints, document.Pair("destructiveHint", document.NewBool(true)))
	}
	if hints == nil {
		return definition
	}
	return definition.With("annotations", object(hints...))
}

func unknownFormat(format string, formats []string) error {
	return diag.T("There is no format %q. Use %s.", "没有 %q 这种格式。请使用 %s。", clip(format), diag.List(formats, ", ", "、"))
}

func object(members ...document.Member) *document.Value { return document.NewObject(members...) }

func text(key, value string) document.Member { return document.Pair(key, document.NewString(value)) }
