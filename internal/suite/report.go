package suite

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
)

// A Report is the outcome of running some suites.
type Report struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
	// Errors are those of suites that could not be run.
	Errors []diag.Text   `json:"errors,omitempty"`
	Cases  []*CaseResult `json:"cases"`
}

// Add counts one more case.
func (r *Report) Add(result *CaseResult) {
	r.Cases = append(r.Cases, result)
	switch {
	case result.Skipped:
		r.Skipped++
	case result.Passed:
		r.Passed++
	default:
		r.Failed++
	}
}

// Summary returns the counts on one line.
func (r *Report) Summary() string {
	return fmt.Sprintf("%d passed, %d failed, %d skipped", r.Passed, r.Failed, r.Skipped)
}

// WriteJSON writes the report with each case on a line of its own, so that a long one is never held whole.
func (r *Report) WriteJSON(w io.Writer) error {
	counts := *r
	counts.Cases = nil
	out := bufio.NewWriterSize(w, 64<<10)
	head := bytes.TrimSuffix(document.Marshal(counts, jsontext.WithIndent("  ")), []byte("]\n}"))
	_, _ = out.Write(head) // Flush reports a failed write
	separator := "\n    "
	for _, result := range r.Cases {
		_, _ = out.WriteString(separator)
		_, _ = out.Write(document.Marshal(result, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true)))
		separator = ",\n    "
	}
	_, _ = out.WriteString("\n  ]\n}\n")
	return out.Flush()
}

// Details returns each failure of a case with its place, and then the calls that did happen.
func (c *CaseResult) Details() string {
	const mostCalls = 30
	var text strings.Builder
	for _, failure := range c.Failures {
		fmt.Fprintf(&text, "%s:%d:%d: %s\n", failure.File, failure.Line, failure.Column, failure.Message.EN)
	}
	calls := c.Trace.Calls()
	for i, call := range calls[:min(len(calls), mostCalls)] {
		fmt.Fprintf(&text, "call %d: %s\n", i+1, call.Summary())
	}
	if len(calls) > mostCalls {
		fmt.Fprintf(&text, "and %d more calls\n", len(calls)-mostCalls)
	}
	for _, turn := range c.Trace.Turns {
		if len(turn.Calls) == 0 && len(turn.Diagnostics) > 0 {
			fmt.Fprintf(&text, "no call ran in one turn: %s\n", turn.Diagnostics[0].Message.EN)
		}
	}
	if c.Trace.Answer != nil {
		fmt.Fprintf(&text, "answer: %s\n", diag.Clip(*c.Trace.Answer, 300))
	}
	return text.String()
}

type junitCounts struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     seconds `xml:"time,attr"`
}

type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string     `xml:"name,attr"`
	Class   string     `xml:"classname,attr"`
	File    string     `xml:"file,attr,omitempty"`
	Line    int        `xml:"line,attr,omitempty"`
	Time    seconds    `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Error   *junitNote `xml:"error"`
	Skipped *junitNote `xml:"skipped"`
	Output  string     `xml:"system-out,omitempty"`
}

type junitNote struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (c *junitCounts) add(test junitCase) {
	c.Tests, c.Time = c.Tests+1, c.Time+test.Time
	switch {
	case test.Failure != nil:
		c.Failures++
	case test.Error != nil:
		c.Errors++
	case test.Skipped != nil:
		c.Skipped++
	}
}

// WriteJUnit writes the report as JUnit XML. A suite that could not be run is a test with an error.
func (r *Report) WriteJUnit(w io.Writer) error {
	var all struct {
		XMLName xml.Name `xml:"testsuites"`
		junitCounts
		Suites []*junitSuite `xml:"testsuite"`
	}
	add := func(test junitCase) {
		i := slices.IndexFunc(all.Suites, func(s *junitSuite) bool { return s.Name == test.Class })
		if i < 0 {
			i, all.Suites = len(all.Suites), append(all.Suites, &junitSuite{Name: test.Class})
		}
		all.Suites[i].Cases = append(all.Suites[i].Cases, test)
		all.Suites[i].add(test)
		all.add(test)
	}
	for _, c := range r.Cases {
		test := junitCase{Name: c.Name, Class: c.File, File: c.File, Line: c.Line, Time: seconds(c.DurationMs / 1000)}
		if c.Runs != nil {
			test.Output = c.Runs.String()
		}
		if c.Skipped {
			test.Skipped = &junitNote{Message: c.Note.EN}
		} else if !c.Passed {
			test.Failure = &junitNote{c.Failures[0].Message.EN, c.Details()}
		}
		add(test)
	}
	for i, fault := range r.Errors {
		add(junitCase{Name: fmt.Sprint("suite error ", i+1), Class: "tct", Error: &junitNote{Message: fault.EN}})
	}
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(xml.Header) // Flush reports a failed write
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	if err := encoder.Encode(all); err != nil {
		return err
	}
	_ = out.WriteByte('\n')
	return out.Flush()
}
