package vcpplugin

import (
	"regexp"
	"slices"
	"strings"
)

// Blocks in a manifest are documentation, often fenced, cut short or full of instructions, so they are read loosely.
var (
	blockPattern = regexp.MustCompile(`(?s)<<<\[TOOL_REQUEST\]>>>(.*?)(?:<<<\[END_TOOL_REQUEST\]>>>|\z)`)
	fieldPattern = regexp.MustCompile(`(?s)(\w+)\s*[:：]\s*(?:「始ESCAPE」(.*?)「末ESCAPE」|「始」(.*?)「末」)`)
	batchKey     = regexp.MustCompile(`^command(\d+)$`)
	// markedValue is a value that starts with a note such as (可选).
	markedValue = regexp.MustCompile(`(?s)^` + brackets + `\s*(.*)`)
	// fixedValue finds the value in an instruction such as: 固定为 "search".
	fixedValue = regexp.MustCompile(`(?i)(?:固定(?:为|值|填写?)|必须[为是]|must be|always)[:：\s]*["'“‘\x60]?([\w.-]*\w)`)
)

// An exampleField is one key of a block. A value is either a sample, or a note and an instruction.
type exampleField struct{ key, sample, note, instruction string }

// An example is one call that a manifest shows.
type example []exampleField

// readExamples returns the calls that the blocks in text show, one for each command of a batch.
func readExamples(text string) (examples []example) {
	for _, block := range blockPattern.FindAllStringSubmatch(text, -1) {
		var fields example
		for _, found := range fieldPattern.FindAllStringSubmatch(block[1], -1) {
			fields = append(fields, newField(found[1], strings.TrimSpace(found[2]+found[3])))
		}
		examples = append(examples, fields.split()...)
	}
	return examples
}

func newField(key, value string) exampleField {
	marked := markedValue.FindStringSubmatch(value)
	if marked == nil || !readNote(marked[1]).recognised() {
		return exampleField{key: key, sample: value}
	}
	field := exampleField{key: key, note: marked[1], instruction: marked[2]}
	if fixed := fixedValue.FindStringSubmatch(value); fixed != nil {
		field.sample = fixed[1]
	}
	return field
}

func (e example) split() []example {
	var shared example
	var indexes []string
	parts := map[string]example{}
	for _, field := range e {
		if batchKey.MatchString(field.key) {
			index := field.key[len(commandKey):]
			indexes, parts[index] = append(indexes, index), example{}
		}
	}
	for _, field := range e {
		stem := withoutIndex(field.key)
		if index := field.key[len(stem):]; parts[index] != nil {
			field.key = stem
			parts[index] = append(parts[index], field)
		} else {
			shared = append(shared, field)
		}
	}
	if indexes == nil {
		return []example{shared}
	}
	calls := make([]example, len(indexes))
	for i, index := range indexes {
		calls[i] = slices.Concat(parts[index], shared)
	}
	return calls
}

func withoutIndex(key string) string { return strings.TrimRight(key, "0123456789") }

func (e example) field(key string) (exampleField, bool) {
	i := slices.IndexFunc(e, func(field exampleField) bool { return field.key == key })
	if i < 0 {
		return exampleField{}, false
	}
	return e[i], true
}

func (e example) sample(key string) string {
	field, _ := e.field(key)
	return field.sample
}

// showsModes reports whether the examples choose between several operations.
func showsModes(examples []example) bool {
	return slices.ContainsFunc([]string{commandKey, "action", "mode", "operation"}, func(key string) bool {
		return slices.ContainsFunc(examples, func(e example) bool { return e.sample(key) != examples[0].sample(key) })
	})
}
