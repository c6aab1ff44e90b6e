package cli

import (
	"bufio"
	"cmp"
	"io"

	"tct/internal/app"
	"tct/internal/diag"
	"tct/internal/sandbox"
)

type parseCommand struct {
	File string `arg:"" optional:"" help:"The reply; standard input by default."`
}

func (c *parseCommand) Run(t *terminal) error {
	return t.withApp(app.Config{}, func(a *app.App) error {
		name, text, err := t.readInput(c.File, a.Config.Limits.Body)
		if err != nil {
			return err
		}
		report := a.Sandbox.Judge(t.ctx, text)
		if t.JSON {
			err = t.printJSON(report)
		} else {
			err = printReport(t.stdout, name, report)
		}
		if err := cmp.Or(err, t.checkSources(a, a.Registry.Catalog())); err != nil {
			return err
		}
		if !report.OK() {
			return errFailed
		}
		return nil
	})
}

func printReport(out io.Writer, name string, report *sandbox.Report) error {
	w := bufio.NewWriter(out)
	ready := 0
	for _, call := range report.Calls {
		say(w, "%s:%d:%d: %s: %s", name, call.Line, call.Column, call.Status, diag.Clip(call.Title(), 200))
		if call.Status == sandbox.Ready {
			ready++
			say(w, " %s", diag.Clip(call.Arguments.String(), 200))
		}
		say(w, "\n")
		printDiagnostics(w, "  ", name, call.Diagnostics)
	}
	printDiagnostics(w, "", name, report.Diagnostics)
	if len(report.Calls) == 0 {
		say(w, "No tool calls found.\n")
	} else {
		say(w, "%d of %d ready\n", ready, len(report.Calls))
	}
	return w.Flush()
}

func printDiagnostics(w io.Writer, indent, name string, diagnostics []diag.Diagnostic) {
	for _, d := range diagnostics {
		say(w, "%s%s:%d:%d: %s: %s [%s]\n", indent, name, d.Line, d.Column, d.Severity, d.Message, d.Code)
		if !d.Fix.IsZero() {
			say(w, "%s  fix: %s\n", indent, d.Fix)
		}
	}
}
