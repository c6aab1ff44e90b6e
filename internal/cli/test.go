package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"tct/internal/app"
	"tct/internal/diag"
	"tct/internal/heap"
	"tct/internal/suite"
)

type testCommand struct {
	Paths  []string       `arg:"" optional:"" name:"path" help:"Suite files or folders; default those under suites in tct.yaml, or ./suites."`
	Filter *regexp.Regexp `name:"run" placeholder:"REGEX" help:"Run only the cases whose names match."`
	JUnit  string         `name:"junit" placeholder:"FILE" help:"Also write the report as JUnit XML."`
	Update bool           `help:"Store snapshots."`
	Live   bool           `help:"Also run the cases that ask a real model."`
	Record bool           `help:"Save each case's trace beside its suite, for replay."`
}

func (c *testCommand) Run(t *terminal) error {
	config, err := t.config(app.Config{Suites: c.Paths})
	if err != nil {
		return err
	}
	report := c.runAll(t, config)
	if t.JSON {
		err = report.WriteJSON(t.stdout)
	} else {
		err = printTestReport(t, report)
	}
	if err = cmp.Or(err, c.writeJUnit(report)); err != nil {
		return err
	}
	var faults []error
	for _, fault := range report.Errors {
		faults = append(faults, fault)
	}
	switch {
	case faults != nil || t.ctx.Err() != nil:
		return errors.Join(append(faults, t.ctx.Err())...)
	case report.Failed > 0:
		return errFailed
	case report.Passed == 0:
		return fmt.Errorf("no case ran in %s", strings.Join(config.Suites, ", "))
	default:
		return nil
	}
}

func (c *testCommand) runAll(t *terminal, config app.Config) *suite.Report {
	// What is loaded stays live until its case has run, so collecting early would waste time, and letting the heap double, memory.
	defer heap.GrowFrom(48<<20, 20)()
	suites, faults := suite.LoadAll(config.Suites)
	total, ended, failed, drawn := 0, 0, 0, time.Now()
	for _, s := range suites {
		total += len(s.Chosen(c.Filter))
	}
	bar := newProgressBar(t.stderr)
	defer bar.clear()
	options := config.SuiteOptions("cli")
	options.Filter, options.Update, options.Record, options.Live = c.Filter, c.Update, c.Record, c.Live
	options.Once = true
	options.OnCase = func(_ int, result *suite.CaseResult) {
		if ended++; !result.Passed && !result.Skipped {
			failed++
		} else if !t.JSON && !c.Record {
			result.Trace = nil // nothing will show it
		}
		if time.Since(drawn) > 100*time.Millisecond {
			drawn = time.Now()
			bar.update(100*float64(ended)/float64(total), fmt.Sprintf("%d of %d cases, %d failed", ended, total, failed))
		}
	}
	report := &suite.Report{}
	for _, s := range suites {
		results, err := s.Run(t.ctx, options)
		for _, result := range results {
			report.Add(result)
		}
		if err != nil {
			faults = append(faults, err)
		}
	}
	for _, fault := range faults {
		report.Errors = append(report.Errors, diag.From(fault))
	}
	return report
}

func (c *testCommand) writeJUnit(report *suite.Report) error {
	if c.JUnit == "" {
		return nil
	}
	var xml bytes.Buffer
	return cmp.Or(report.WriteJUnit(&xml), os.MkdirAll(filepath.Dir(c.JUnit), 0o755), os.WriteFile(c.JUnit, xml.Bytes(), 0o644))
}

func printTestReport(t *terminal, report *suite.Report) error {
	// In a long run, the cases that simply pass would bury the rest.
	const mostListed = 50
	w := bufio.NewWriter(t.stdout)
	for _, c := range report.Cases {
		note := c.Note.EN
		if c.Runs != nil {
			note += "; " + c.Runs.String()
		}
		if c.Recorded != "" {
			note += "; recorded in " + c.Recorded
		}
		if note = strings.TrimPrefix(note, "; "); note != "" {
			note = " (" + note + ")"
		}
		switch {
		case c.Skipped:
			say(w, "skip  %s: %s%s\n", c.File, c.Name, note)
		case !c.Passed:
			say(w, "FAIL  %s: %s%s\n", c.File, c.Name, note)
			for line := range strings.Lines(c.Details()) {
				say(w, "      %s", line)
			}
		case note != "" || len(report.Cases) <= mostListed:
			say(w, "ok    %s: %s%s\n", c.File, c.Name, note)
		}
	}
	say(w, "%s\n", report.Summary())
	return w.Flush()
}
