package provider

import (
	"regexp"
	"slices"

	"tct/internal/diag"
	"tct/internal/document"
)

func (l *linter) checkRoot() {
	if l.root.Get("type").Str() != "object" {
		l.refuse("root-not-object", "/type", diag.T(`The schema's root does not have the type "object".`, `schema 根部的类型不是 "object"。`),
			diag.T(`Set "type": "object", and put the arguments under "properties".`, `请设置 "type": "object"，并把参数放在 "properties" 下。`), OpenAIStrict, Anthropic)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if l.root.Get(keyword) == nil {
			continue
		}
		by := []Target{Anthropic}
		if keyword == "anyOf" {
			by = []Target{OpenAIStrict, Anthropic}
		}
		l.refuse("root-combination", "/"+keyword, diag.T("The schema's root may not have %q.", "schema 根部不能有 %q。", keyword),
			diag.T("Merge the branches into one object, or move them under a property.", "请把各分支合并为一个对象，或移到某个属性之下。"), by...)
	}
}

// checkShared applies the rules that more than one target has.
func (l *linter) checkShared(p place) {
	items := p.schema.Get("items")
	if items == nil && p.allows("array") {
		l.refuse("array-without-items", p.path, diag.T(`The array has no "items".`, `数组没有 "items"。`),
			diag.T(`Give the schema of its items, such as "items": {"type": "string"}.`, `请给出元素的 schema，例如 "items": {"type": "string"}。`), OpenAI, OpenAIStrict, Gemini)
	}
	if items.Type() == document.Array {
		l.refuse("tuple-items", p.at("items"), diag.T(`"items" is a list, which is an older form of a tuple.`, `"items" 是列表，这是元组的旧写法。`),
			diag.T(`Give one schema for all items, with "anyOf" if they differ.`, `请为所有元素给出同一个 schema；元素不同时用 "anyOf"。`), Anthropic, Gemini)
	}
	for _, member := range p.schema.Fields() {
		l.checkKeyword(p, member.Key, member.Value)
	}
}

var (
	strictRefuses = []string{"allOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas"}
	geminiKnows   = []string{
		"type", "description", "properties", "required", "enum", "default", "items", "format", "title", "nullable", "example", "anyOf",
		"minItems", "maxItems", "propertyOrdering", "minProperties", "maxProperties", "minLength", "maxLength", "pattern", "minimum", "maximum",
	}
)

func (l *linter) checkKeyword(p place, keyword string, value *document.Value) {
	if (keyword == "exclusiveMinimum" || keyword == "exclusiveMaximum") && value.Type() == document.Bool {
		l.refuse("boolean-bound", p.at(keyword), diag.T("%q is a boolean, which JSON Schema 2020-12 does not allow.", "%q 是布尔值，JSON Schema 2020-12 不允许这种写法。", keyword),
			diag.T("Give the bound itself as its value.", "请直接以边界值作为它的值。"), Anthropic)
	}
	var by []Target
	if slices.Contains(strictRefuses, keyword) {
		by = append(by, OpenAIStrict)
	}
	if !slices.Contains(geminiKnows, keyword) {
		by = append(by, Gemini)
	}
	if by = l.wanted(by...); by == nil {
		return
	}
	fix := replacement(keyword)
	if slices.Contains(by, Gemini) {
		fix = fix.Then(diag.T(`Gemini takes it under "parametersJsonSchema".`, `Gemini 可在 "parametersJsonSchema" 中接受它。`))
	}
	l.refuse("unsupported-keyword", p.at(keyword), diag.T("The keyword %q is not supported.", "不支持关键字 %q。", clip(keyword)), fix, by...)
}

func replacement(keyword string) diag.Text {
	switch keyword {
	case "const":
		return diag.T(`Use an "enum" of one value.`, `请改用只有一个值的 "enum"。`)
	case "oneOf":
		return diag.T(`Use "anyOf".`, `请改用 "anyOf"。`)
	case "allOf":
		return diag.T("Merge its parts into one schema.", "请把各部分合并为一个 schema。")
	case "$ref", "$defs", "definitions":
		return diag.T("Write each definition out where it is used.", "请把各定义直接写在使用处。")
	case "exclusiveMinimum", "exclusiveMaximum":
		return diag.T(`Use "minimum" or "maximum".`, `请改用 "minimum" 或 "maximum"。`)
	case "examples":
		return diag.T(`Give one value as "example".`, `请用 "example" 给出一个值。`)
	default:
		return diag.T("Remove it, and put any rule that it states in the description.", "请删除它，并把它表达的规则写进描述。")
	}
}

var geminiParameter = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]{0,63}$`)

func (l *linter) checkGemini(p place) {
	// Under any other keyword, the keyword itself is the finding.
	if p.schema.Type() == document.Bool && (p.keyword == "" || slices.Contains(geminiKnows, p.keyword)) {
		l.refuse("boolean-schema", p.path, diag.T("The schema is the boolean %s.", "此 schema 是布尔值 %s。", p.schema),
			diag.T(`Write an object with a "type".`, `请写成带 "type" 的对象。`), Gemini)
	}
	if kind := p.schema.Get("type"); kind.Type() == document.Array && !l.fromGemini(kind) {
		l.refuse("type-list", p.at("type"), diag.T(`"type" is a list.`, `"type" 是列表。`),
			diag.T(`Give one type, with "nullable": true for null, or use "anyOf".`, `请只给出一种类型，用 "nullable": true 表示可为 null，或改用 "anyOf"。`), Gemini)
	}
	enum := p.schema.Get("enum")
	if i := slices.IndexFunc(enum.List(), func(v *document.Value) bool { return !isString(v) }); i >= 0 && !l.fromGemini(enum) {
		l.refuse("non-string-enum", p.at("enum"), diag.T("The enum holds %s, which is not a string.", "enum 含有 %s，它不是字符串。", clip(enum.Items[i].String())),
			diag.T("Write each value as a string, or list the values in the description.", "请把每个值写成字符串，或在描述中列出这些值。"), Gemini)
	}
	for _, property := range p.schema.Get("properties").Fields() {
		if !geminiParameter.MatchString(property.Key) {
			l.refuse("invalid-parameter-name", document.Pointer(p.at("properties"), property.Key),
				diag.T("The parameter name %q is not allowed.", "不允许使用参数名 %q。", clip(property.Key)),
				diag.T(`Use at most 64 ASCII letters, digits and "_", and start with a letter or "_".`, `请使用至多 64 个 ASCII 字母、数字和 "_"，并以字母或 "_" 开头。`), Gemini)
		}
	}
}

// fromGemini reports whether a list was made on loading, out of Gemini's own "nullable" or quoted numbers.
// Such a list has no place in the file. A plugin's schema, which has no file, is never in Gemini's spelling.
func (l *linter) fromGemini(list *document.Value) bool {
	return !l.literal && l.method.Plugin == nil && list.Span == diag.Span{}
}

func isString(v *document.Value) bool { return v.Type() == document.String }
