package suite

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tct/internal/document"
)

func TestAddCaseDisturbsNothing(t *testing.T) {
	const item, first = "- name: new\n  steps: [{tool: echo}]\n", "- {name: old, steps: [{tool: echo}]}"
	indented := "  - name: new\n    steps: [{tool: echo}]\n"
	for name, c := range map[string]struct{ before, after string }{
		"a new file":        {"", "tools: [\"../t\"]\ncases:\n" + indented},
		"comments are kept": {"# top\ncases:\n  " + first + " # why", "# top\ncases:\n  " + first + " # why\n\n" + indented},
		"no indentation":    {"cases:\n" + first + "\n", "cases:\n" + first + "\n\n" + item},
		"a key follows":     {"cases:\n  " + first + "\n\n# about real\nreal: [echo]\n", "cases:\n  " + first + "\n\n" + indented + "\n# about real\nreal: [echo]\n"},
		"an empty list":     {"cases: [] # none\n", "cases:  # none\n" + indented},
		"an empty key":      {"cases:\nreal: [echo]\n", "cases:\n" + indented + "real: [echo]\n"},
		"BOM and CRLF":      {"\uFEFFcases:\r\n" + first + "\r\n", "\uFEFFcases:\r\n" + first + "\r\n\r\n" + strings.ReplaceAll(item, "\n", "\r\n")},
		"a list on a line":  {"cases: [{name: old, steps: [{tool: echo}]}]\n", ""},
		"the name is taken": {"cases:\n" + item, ""},
		"a broken file":     {"cases: [", ""},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "s.yaml")
			if c.before != "" {
				if err := os.WriteFile(path, []byte(c.before), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			err := AddCase(path, item, document.NewObject(document.Pair("tools", document.NewArray(document.NewString("../t")))))
			if refused := c.after == ""; refused != errors.Is(err, ErrNotWritten) {
				t.Errorf("error = %v", err)
			} else if refused {
				c.after = c.before
			}
			if got, _ := os.ReadFile(path); string(got) != c.after {
				t.Errorf("file = %q, want %q", got, c.after)
			}
		})
	}
}

func TestAddCaseRefusesABadCase(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s.yaml")
	err := AddCase(path, "- name: x\n  step: []\n", nil)
	if _, statErr := os.Stat(path); err == nil || errors.Is(err, ErrNotWritten) || !strings.Contains(err.Error(), ":2:3:") || statErr == nil {
		t.Errorf("error = %v, and the file's = %v", err, statErr)
	}
}
