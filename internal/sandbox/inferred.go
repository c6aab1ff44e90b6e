package sandbox

import (
	"slices"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/schema"
)

// checkInferred judges arguments by a schema that was guessed from prose. They go to the tool as they are,
// and only a missing required one stops the call.
func checkInferred(input *schema.Schema, arguments *document.Value, options schema.Options) schema.Checked {
	guessed, given := input.Check(arguments, options), arguments.Index()
	checked := schema.Checked{Arguments: arguments, Warnings: guessed.Warnings}
	for _, field := range input.Fields() {
		if field.Required && given[field.Name].Type() <= document.Null && given[field.Name+"1"] == nil { // a batch numbers its keys
			checked.Problems = append(checked.Problems, schema.Problem{Path: document.Pointer("", field.Name),
				Message: diag.T("The required argument %q is missing.", "缺少必填参数 %q。", field.Name)})
		}
	}
	for _, problem := range guessed.Problems {
		if !slices.ContainsFunc(checked.Problems, func(missing schema.Problem) bool { return missing.Path == problem.Path }) {
			problem.Message = problem.Message.Then(diag.T("That is inferred from the tool's description, so the value is sent as it is.",
				"该规则是从工具的描述中推断的，因此该值会原样发送。"))
			checked.Warnings = append(checked.Warnings, problem)
		}
	}
	return checked
}
