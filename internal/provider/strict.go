package provider

import (
	"unicode/utf8"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/schema"
)

// The limits of OpenAI's strict mode.
const (
	maxProperties         = 5000
	maxLevels             = 10
	maxEnumValues         = 1000
	maxCharacters         = 120_000
	longEnum              = 250
	maxLongEnumCharacters = 15_000
)

// strictSize is what strict mode counts over a whole schema.
type strictSize struct{ properties, enumValues, characters int }

// noParameters stands in for the schema of a method that declares none.
var noParameters = schema.New(nil).Document()

func characters(text string) int { return utf8.RuneCountInString(text) }

func (l *linter) checkStrict(p place) {
	if p.isObject() && !p.condition && p.schema != noParameters {
		l.checkStrictObject(p)
	}
	l.size.properties += len(p.schema.Get("properties").Fields())
	for _, keyword := range []string{"properties", "$defs", "definitions"} {
		for _, named := range p.schema.Get(keyword).Fields() {
			l.size.characters += characters(named.Key)
		}
	}
	enum, length := p.schema.Get("enum").List(), 0
	for _, value := range enum {
		length += characters(value.Plain())
	}
	l.size.enumValues += len(enum)
	l.size.characters += length + characters(p.schema.Get("const").Plain())
	if len(enum) > longEnum {
		l.checkLimit("enum-too-long", p.at("enum"), length, maxLongEnumCharacters,
			diag.T("characters in an enum of over %d values", "超过 %d 个值的 enum 的字符数", longEnum))
	}
}

func (l *linter) checkStrictObject(p place) {
	if !p.schema.Get("additionalProperties").Is(false) {
		l.refuse("open-object", p.at("additionalProperties"), diag.T("The object allows properties that it does not list.", "该对象允许未列出的属性。"),
			diag.T(`Set "additionalProperties": false.`, `请设置 "additionalProperties": false。`), OpenAIStrict)
	}
	required := stringSet(p.schema.Get("required"))
	for _, property := range p.schema.Get("properties").Fields() {
		if !required[property.Key] {
			l.refuse("optional-property", document.Pointer(p.at("properties"), property.Key),
				diag.T(`The property %q is not in "required".`, `属性 %q 不在 "required" 中。`, clip(property.Key)),
				diag.T(`Add it to "required", and add "null" to its type if it is optional.`, `请把它加入 "required"；若它是可选的，再在其类型中加上 "null"。`), OpenAIStrict)
		}
	}
	// Only the first object past the limit is reported, not each one within it.
	if p.level == maxLevels {
		l.refuse("too-deep", p.path, diag.T("Objects nest more than %d levels deep.", "对象嵌套超过了 %d 层。", maxLevels),
			diag.T("Flatten the schema.", "请减少 schema 的嵌套。"), OpenAIStrict)
	}
}

func (l *linter) checkStrictSize() {
	l.checkLimit("too-many-properties", "", l.size.properties, maxProperties, diag.Text{EN: "properties", ZH: "属性数"})
	l.checkLimit("too-many-enum-values", "", l.size.enumValues, maxEnumValues, diag.Text{EN: "enum values", ZH: "enum 值的个数"})
	l.checkLimit("too-many-characters", "", l.size.characters, maxCharacters,
		diag.Text{EN: "characters in names, enums and constants", ZH: "名称、enum 和常量的字符数"})
}

func (l *linter) checkLimit(code, path string, count, limit int, what diag.Text) {
	if count > limit {
		l.refuse(code, path, diag.T("The schema has %[1]d %[2]s, and the limit is %[3]d.", "schema 中%[2]s为 %[1]d，上限是 %[3]d。", count, what, limit),
			diag.T("Make the schema smaller, or split the method.", "请缩小 schema，或拆分该方法。"), OpenAIStrict)
	}
}

// stringSet returns the strings in a list.
func stringSet(list *document.Value) map[string]bool {
	set := make(map[string]bool, len(list.List()))
	for _, item := range list.List() {
		if isString(item) {
			set[item.Text] = true
		}
	}
	return set
}
