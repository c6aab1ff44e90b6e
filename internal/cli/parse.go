package cli

import (
	"bufio"
	"cmp"
	"io"

	"tct/internal/app"
	"tct/internal/diag"
	"tct/internal/parser"
	"tct/internal/sandbox"
)

type parseCommand struct {
	File    string `arg:"" optional:"" help:"The reply; standard input by default."`
	Dialect string `placeholder:"aio|toolbox" help:"Give what that VCP runtime would execute."`
	Format  string `placeholder:"NAME" help:"Read as this format alone, such as vcp, openai, anthropic or hermes."`
}

func (c *parseCommand) Run(t *terminal) error {
	options := parser.Options{Format: c.Format, Dialect: parser.DialectNamed(c.Dialect)}
	if err := options.Check(); err != nil {
		return err
	}
	return t.withApp(app.Config{}, func(a *app.App) error {
		name, text, err := t.readInput(c.File, a.Config.Limits.Body)
		if err != nil {
			return err
		}
		report := a.Sandbox.Judge(t.ctx, text, options)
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
