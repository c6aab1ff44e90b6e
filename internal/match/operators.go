package match

import (
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/schema"
)

// Operators lists the keys that a pattern treats specially.
var Operators = []string{"$exact", "$contains", "$regex", "$any", "$absent", "$oneOf", "$gt", "$lt", "$schema"}

// compileOperator reads one operator of the object whole, which is what a difference shows as wanted.
func compileOperator(file *document.File, whole *document.Value, operator document.Member) (Pattern, error) {
	operand := operator.Value
	holds := func(test func(got *document.Value) bool) Pattern {
		return func(got *document.Value) []Difference {
			if test(got) {
				return nil
			}
			return differs(whole, got)
		}
	}
	needs := func(en, zh string) error {
		return file.Error(operand, diag.T("%s needs %s", "%s 需要%s", operator.Key, diag.T(en, zh)))
	}
	switch operator.Key {
	case "$exact":
		return Exact(operand), nil
	case "$any", "$absent":
		if operand.Kind != document.Bool {
			return nil, needs("true or false", " true 或 false")
		}
		present := (operator.Key == "$any") == operand.Is(true)
		return holds(func(got *document.Value) bool { return (got != nil) == present }), nil
	case "$gt", "$lt":
		if operand.Kind != document.Number {
			return nil, needs("a number", "一个数字")
		}
		side := map[string]int{"$gt": 1, "$lt": -1}[operator.Key]
		return holds(func(got *document.Value) bool {
			return got.Type() == document.Number && document.CompareNumbers(got.Text, operand.Text) == side
		}), nil
	case "$oneOf":
		if len(operand.Items) == 0 {
			return nil, needs("a list of choices", "一个候选列表")
		}
		choices, err := compileAll(file, operand.Items)
		return holds(func(got *document.Value) bool {
			return slices.ContainsFunc(choices, func(choice Pattern) bool { return choice.Matches(got) })
		}), err
	case "$contains":
		if operand.Kind == document.Null {
			return nil, needs("a value", "一个值")
		}
		part, err := Compile(file, operand)
		return holds(func(got *document.Value) bool { return contains(got, operand, part) }), err
	case "$regex":
		if operand.Kind != document.String && operand.Kind != document.Number {
			return nil, needs("a pattern in quotes", "一个带引号的正则表达式")
		}
		// As a schema, so that patterns mean the same here as there.
		text := schema.New(document.NewObject(document.Pair("pattern", document.NewString(operand.Text))))
		return holds(func(got *document.Value) bool {
			return got.Type() == document.String && len(text.Validate(got)) == 0
		}), schemaError(file, operand, text)
	case "$schema":
		shape := schema.New(operand)
		return func(got *document.Value) []Difference { return diffSchema(shape, whole, got) }, schemaError(file, operand, shape)
	default:
		hint := diag.DidYouMean(diag.Near(operator.Key, Operators))
		if hint.IsZero() {
			hint = diag.T("The operators are %s; write $%s for a key of that name.", "可用的运算符有 %s；如果这是键名，请写成 $%s。", strings.Join(Operators, ", "), operator.Key)
		}
		return nil, file.ErrorAt(operator.KeySpan.Start, diag.T("unknown operator %q.", "未知的运算符 %q。", operator.Key).Then(hint))
	}
}

func schemaError(file *document.File, at *document.Value, s *schema.Schema) error {
	if err := s.Err(); err != nil {
		return file.Error(at, diag.From(err))
	}
	return nil
}

func diffSchema(shape *schema.Schema, whole, got *document.Value) (found []Difference) {
	if got == nil {
		return differs(whole, nil)
	}
	for _, problem := range shape.Validate(got) {
		steps := document.SplitPointer(problem.Path)
		found = append(found, Difference{Path: strings.Join(append([]string{""}, steps...), "."), Want: whole, Got: got.At(steps...), Note: problem.Message})
	}
	return found
}

// contains looks for a part of a text, an item of a list, or in an object for keys or a part of any text in it.
func contains(got, operand *document.Value, part Pattern) bool {
	switch {
	case got.Type() == document.Array:
		return slices.ContainsFunc(got.Items, func(item *document.Value) bool {
			return part.Matches(item) || item.Kind == document.Object && operand.Kind == document.String && mentions(item, operand.Text)
		})
	case operand.Kind == document.Object || operand.Kind == document.Array:
		return got.Type() == document.Object && part.Matches(got)
	default:
		return mentions(got, operand.Text)
	}
}

func mentions(v *document.Value, text string) bool {
	return v.Type() == document.String && strings.Contains(v.Text, text) ||
		slices.ContainsFunc(v.List(), func(item *document.Value) bool { return mentions(item, text) }) ||
		slices.ContainsFunc(v.Fields(), func(member document.Member) bool { return mentions(member.Value, text) })
}
