package parser

import (
	"slices"

	"tct/internal/diag"
)

// compareDialects adds to the VCP blocks among calls, the default reading of text, how each runtime
// would treat them differently. It changes calls in place. A call that only a runtime would see is no
// block of the default reading, so it is reported in the diagnostics, which belong to the reply.
func compareDialects(text string, calls []Call) ([]Call, []diag.Diagnostic) {
	blocks := dialectBlocksOf(calls)
	scans := [...]*dialectScan{scanDialect(text, AIO), scanDialect(text, Toolbox)}
	var matches [len(scans)][][]dialectBlock
	var unmatched []diag.Diagnostic
	for i, s := range scans {
		matches[i], unmatched = s.match(blocks, unmatched)
	}
	for n, block := range blocks {
		var differences []diag.Diagnostic
		for i, s := range scans {
			differences = append(differences, s.differences(block, matches[i][n])...)
		}
		if len(differences) == 0 {
			continue
		}
		comparison := []Rendition{{Dialect: Default}}
		if block[0].Reading == WellFormed {
			comparison[0].Calls = slices.Clone(block)
		}
		for i, s := range scans {
			comparison = append(comparison, Rendition{Dialect: s.dialect, Calls: dialectExecuted(matches[i][n])})
		}
		block[0].Comparison, block[0].Diagnostics = comparison, slices.Concat(block[0].Diagnostics, differences)
	}
	return calls, unmatched
}

// match gives each of the runtime's blocks to the first default block that it overlaps.
// For one that overlaps none and would run, it appends a warning to unmatched.
func (s *dialectScan) match(blocks [][]Call, unmatched []diag.Diagnostic) ([][]dialectBlock, []diag.Diagnostic) {
	matches, n := make([][]dialectBlock, len(blocks)), 0
	for i, b := range s.blocks {
		for n < len(blocks) && blocks[n][0].Span.End <= b.Start {
			n++
		}
		if n < len(blocks) && blocks[n][0].Span.Start < b.End {
			matches[n] = s.blocks[i-len(matches[n]) : i+1]
		} else if b.fault == nil {
			unmatched = append(unmatched, warning(s.code(), b.start,
				diag.T("%s would run a call to %q here, where the default reading finds no block.", "%s 会在这里执行对 %q 的调用，而默认读法在这里没有发现块。", s.dialect.Name(), excerpt(b.calls[0].tool.value)),
				dialectMentionFix))
		}
	}
	return matches, unmatched
}

var dialectMentionFix = diag.T("To show a call without running it, leave out its markers.", "如果只想展示调用而不执行，请去掉它的标记。")

func (s *dialectScan) code() string { return string(s.dialect) + "-differs" }

func dialectExecuted(blocks []dialectBlock) (calls []Call) {
	for _, b := range blocks {
		if b.fault == nil {
			calls = append(calls, b.entries()...)
		}
	}
	return calls
}

// differences says how the runtime, which reads a default block as seen, departs from it.
func (s *dialectScan) differences(block []Call, seen []dialectBlock) []diag.Diagnostic {
	var runs []dialectCall
	for _, b := range seen {
		if b.fault == nil && runs == nil {
			runs = slices.Clip(b.calls)
		} else if b.fault == nil {
			runs = append(runs, b.calls...)
		}
	}
	first := &block[0]
	at := first.Span
	if m, ok := markerAt(s.text, at.Start); ok {
		at = m.Span
	}
	var why diag.Diagnostic
	switch i, overlaps := s.blockOver(first.Span); {
	case first.Reading != WellFormed && len(runs) == 0:
		return nil
	case first.Reading != WellFormed:
		return []diag.Diagnostic{s.runsAnyway(first, at)}
	case len(runs) > 0:
		return s.changes(block, runs, at)
	case len(seen) > 0:
		why = *seen[0].fault
	case overlaps:
		why = s.mergedBlock(s.blocks[i].Span)
	default:
		why = s.whyUnseen(first.Span)
	}
	return []diag.Diagnostic{warning(s.code(), at, why.Message, why.Fix)}
}

func (s *dialectScan) runsAnyway(call *Call, at diag.Span) diag.Diagnostic {
	state, fix := diag.T("in the model's reasoning", "位于模型的思考过程中"), dialectMentionFix
	if call.Reading == Malformed {
		state, fix = diag.T("malformed", "格式有误"), diag.T("Mend the block, or the tool may get other arguments than were meant.", "请修正此块，否则工具收到的参数可能与本意不符。")
	} else if slices.ContainsFunc(call.Diagnostics, func(d diag.Diagnostic) bool { return d.Code == "in-code-fence" }) {
		state = diag.T("in a code fence", "位于代码块内")
	}
	return warning(s.code(), at, diag.T("%s would run this although it is %s.", "尽管此块%[2]s，%[1]s 仍会执行它。", s.dialect.Name(), state), fix)
}
