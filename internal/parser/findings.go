package parser

import (
	"cmp"
	"slices"

	"tct/internal/diag"
)

// maxFindings bounds a block's errors, and its warnings: later ones mostly follow from the first.
const maxFindings = 8

// findings collects the diagnostics of one block.
type findings struct {
	list             []diag.Diagnostic
	errors, warnings int
}

func (f *findings) add(d diag.Diagnostic) {
	count := &f.warnings
	if d.Severity == diag.Error {
		count = &f.errors
	}
	if *count++; *count <= maxFindings {
		f.list = append(f.list, d)
	}
}

// addAlways is add for what must be told however much else is wrong.
func (f *findings) addAlways(d diag.Diagnostic) {
	f.errors++
	f.list = append(f.list, d)
}

func (f *findings) inTextOrder() []diag.Diagnostic {
	slices.SortStableFunc(f.list, func(a, b diag.Diagnostic) int { return cmp.Compare(a.Span.Start, b.Span.Start) })
	return f.list
}

func failure(code string, at diag.Span, message, fix diag.Text) diag.Diagnostic {
	return diag.Diagnostic{Severity: diag.Error, Code: code, Span: at, Message: message, Fix: fix}
}

func warning(code string, at diag.Span, message, fix diag.Text) diag.Diagnostic {
	return diag.Diagnostic{Severity: diag.Warning, Code: code, Span: at, Message: message, Fix: fix}
}
