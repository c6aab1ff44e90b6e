package provider

import (
	"cmp"
	"strings"

	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

const promptHead = `# Tools

To call a tool, write a request block like the example under that tool, then wait for its result.

- Copy the block's first and last lines exactly. Write one block for each call, outside code fences and outside your reasoning.
- Keep tool_name, and command if the example has it, as they are. Then give each argument on its own line as key:「始」value「末」, with a comma after every line but the last.
- Write a string as it is, with no quotes and no escapes. It may span lines. Write any other value as JSON.
- If a value holds 「始」, 「末」 or a block's first or last line, write key:「始ESCAPE」value「末ESCAPE」.
- An example shows the required arguments with sample values. Leave out the optional ones that you do not need.`

// prompt teaches VCP, and lists each method with its schema and one example block.
func prompt(methods []*registry.Method) string {
	paragraphs := []string{promptHead}
	for _, m := range methods {
		paragraphs = append(paragraphs, "## "+m.Name)
		if description := strings.TrimSpace(m.Description); description != "" {
			paragraphs = append(paragraphs, description)
		}
		input := m.Input.Document()
		s := sampler{root: input, left: maxSampleSteps}
		block, err := sandbox.WriteVCP(m, s.members(input))
		if err != nil {
			block = "This tool cannot be called with a block. " + err.Error()
		}
		paragraphs = append(paragraphs, "Arguments, as JSON Schema: "+input.String(), block)
	}
	return strings.Join(paragraphs, "\n\n")
}

// maxSampleSteps ends the sample of a schema that requires itself.
const maxSampleSteps = 200

// A sampler makes up a small value from a schema's own hints. It does not try to match a pattern.
type sampler struct {
	root *document.Value
	left int
}

// members returns an object of the required properties, in the order of their declaration.
func (s *sampler) members(schema *document.Value) *document.Value {
	if target := follow(s.root, schema.Get("$ref").Str()); schema.Get("properties") == nil {
		schema = target
	}
	required := stringSet(schema.Get("required"))
	var members []document.Member
	for _, property := range schema.Get("properties").Fields() {
		if required[property.Key] {
			members = append(members, document.Pair(property.Key, s.value(property.Value)))
		}
	}
	return object(members...)
}

func (s *sampler) value(schema *document.Value) *document.Value {
	if s.left--; s.left < 0 {
		return document.NewNull()
	}
	for _, hint := range []*document.Value{schema.Get("const"), schema.At("examples", "0"), schema.At("enum", "0"), schema.Get("default")} {
		if hint != nil && hint.Kind != document.Null {
			return hint
		}
	}
	p := place{schema: schema}
	switch {
	case p.allows("string"):
		return document.NewString("text")
	case p.allows("integer"), p.allows("number"):
		return cmp.Or(schema.Get("minimum"), schema.Get("maximum"), document.NewNumber("1"))
	case p.allows("boolean"):
		return document.NewBool(true)
	case p.allows("array"):
		if items := schema.Get("items"); items.Type() == document.Object {
			return document.NewArray(s.value(items))
		}
		return document.NewArray()
	case p.isObject():
		return s.members(schema)
	}
	if inner := cmp.Or(follow(s.root, schema.Get("$ref").Str()), schema.At("anyOf", "0"), schema.At("oneOf", "0"), schema.At("allOf", "0")); inner != nil {
		return s.value(inner)
	}
	return document.NewString("text")
}
