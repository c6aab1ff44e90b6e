package builtin

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"tct/internal/diag"
	"tct/internal/registry"
)

// maxDiffLines bounds each text, since comparing very repetitive texts is quadratic and cannot be interrupted.
const maxDiffLines = 100_000

type patchArgs struct {
	OldText          string `json:"oldText" jsonschema:"required" jsonschema_description:"The text before the change."`
	NewText          string `json:"newText" jsonschema:"required" jsonschema_description:"The text after the change."`
	OldFileName      string `json:"oldFileName" jsonschema:"default=original" jsonschema_description:"The name on the patch's --- line."`
	NewFileName      string `json:"newFileName" jsonschema:"default=modified" jsonschema_description:"The name on the patch's +++ line."`
	IgnoreWhitespace bool   `json:"ignoreWhitespace" jsonschema:"default=true" jsonschema_description:"Treat lines that differ only in trailing white space as equal."`
	Context          int    `json:"context" jsonschema:"default=3,minimum=0" jsonschema_description:"Unchanged lines to show around each change."`
}

func textDiff() *source {
	return &source{
		id: "text-diff", title: "Text Diff", icon: "diff", keywords: []string{"文本对比"},
		description: "Compares two texts line by line.",
		methods: []method{define("generatePatch",
			"Make a unified diff that patch and git apply accept. Equal texts give an empty patch.", generatePatch)},
	}
}

func generatePatch(ctx context.Context, call registry.Call, args patchArgs) (any, error) {
	if max(strings.Count(args.OldText, "\n"), strings.Count(args.NewText, "\n")) > maxDiffLines {
		return nil, codedError{registry.CodeTooLarge, diag.T(`"oldText" and "newText" may have at most %d lines each.`,
			`"oldText" 和 "newText" 各自最多 %d 行。`, maxDiffLines)}
	}
	before, after := slices.Collect(strings.Lines(args.OldText)), slices.Collect(strings.Lines(args.NewText))
	changes := compareLines(before, after, args.IgnoreWhitespace)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(changes) == 0 {
		call.Log("The texts do not differ.")
		return "", nil
	}
	var patch strings.Builder
	fmt.Fprintf(&patch, "--- %s\n+++ %s\n", headerName(args.OldFileName), headerName(args.NewFileName))
	for len(changes) > 0 {
		n := 1
		for n < len(changes) && (changes[n].oldStart-changes[n-1].oldEnd+1)/2 <= args.Context {
			n++
		}
		writeHunk(&patch, before, after, changes[:n], args.Context)
		changes = changes[n:]
	}
	return patch.String(), nil
}

// A change replaces one range of old lines with one range of new lines. Either may be empty.
type change struct{ oldStart, oldEnd, newStart, newEnd int }

func compareLines(before, after []string, ignoreTrailingSpace bool) []change {
	// The library compares characters, so each distinct line becomes one, from above the surrogates.
	symbols := map[string]rune{}
	encode := func(lines []string) []rune {
		encoded := make([]rune, len(lines))
		for i, line := range lines {
			if ignoreTrailingSpace {
				line = trimTrailingSpace(line)
			}
			if symbols[line] == 0 {
				symbols[line] = 0x10000 + rune(len(symbols))
			}
			encoded[i] = symbols[line]
		}
		return encoded
	}
	var changes []change
	var oldAt, newAt int
	for _, run := range diffmatchpatch.New().DiffMainRunes(encode(before), encode(after), false) {
		next := change{oldAt, oldAt, newAt, newAt}
		lines := utf8.RuneCountInString(run.Text)
		if run.Type != diffmatchpatch.DiffInsert {
			oldAt += lines
		}
		if run.Type != diffmatchpatch.DiffDelete {
			newAt += lines
		}
		if run.Type == diffmatchpatch.DiffEqual || lines == 0 {
			continue
		}
		if last := len(changes) - 1; last >= 0 && changes[last].oldEnd == next.oldStart {
			next, changes = changes[last], changes[:last]
		}
		next.oldEnd, next.newEnd = oldAt, newAt
		changes = append(changes, next)
	}
	return changes
}

// trimTrailingSpace keeps the line feed: a patch has to say whether the last line has one.
func trimTrailingSpace(line string) string {
	text, terminated := strings.CutSuffix(line, "\n")
	switch trimmed := strings.TrimRight(text, " \t\r"); {
	case trimmed == text:
		return line
	case terminated:
		return trimmed + "\n"
	default:
		return trimmed
	}
}

// writeHunk takes its unchanged lines from the old text, so the patch applies even where white space was ignored.
func writeHunk(patch *strings.Builder, before, after []string, changes []change, around int) {
	first, last := changes[0], changes[len(changes)-1]
	lead, trail := min(around, first.oldStart), min(around, len(before)-last.oldEnd)
	fmt.Fprintf(patch, "@@ -%s +%s @@\n",
		lineRange(first.oldStart-lead, last.oldEnd+trail), lineRange(first.newStart-lead, last.newEnd+trail))
	at := first.oldStart - lead
	for _, c := range changes {
		writeLines(patch, ' ', before[at:c.oldStart])
		writeLines(patch, '-', before[c.oldStart:c.oldEnd])
		writeLines(patch, '+', after[c.newStart:c.newEnd])
		at = c.oldEnd
	}
	writeLines(patch, ' ', before[at:at+trail])
}

func writeLines(patch *strings.Builder, mark byte, lines []string) {
	for _, line := range lines {
		patch.WriteByte(mark)
		patch.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			patch.WriteString("\n\\ No newline at end of file\n")
		}
	}
}

// lineRange counts from 1, but names an empty range by the line before it.
func lineRange(start, end int) string {
	if start == end {
		return fmt.Sprintf("%d,0", start)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

// headerName ends a name that holds a space with a tab, without which patch reads only its first word.
func headerName(name string) string {
	name = printable(name)
	if strings.Contains(name, " ") {
		return name + "\t"
	}
	return name
}
