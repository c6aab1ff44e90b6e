package suite_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"tct/internal/app"
	"tct/internal/suite"
	"tct/internal/testenv"
)

const definitions = `[
  {"name": "weather", "parameters": {"type": "object", "required": ["city"], "properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}},
  {"name": "clock", "parameters": {"type": "object"}},
  {"name": "delete_user", "parameters": {"type": "object"}}]`

// playSuite runs a suite's text with the definitions above, and any further files under tools/.
func playSuite(t *testing.T, text string, files map[string]string) ([]*suite.CaseResult, error) {
	t.Helper()
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"s.yaml": text, "api.json": definitions})
	testenv.WriteFiles(t, dir, files)
	config, err := app.LoadConfig("", app.Config{Tools: []string{filepath.Join(dir, "api.json")}})
	if err != nil {
		t.Fatal(err)
	}
	s, err := suite.Load(filepath.Join(dir, "s.yaml"))
	if err != nil {
		return nil, err
	}
	return s.Run(t.Context(), config.SuiteOptions("test"))
}

// failuresOf returns every failure as "LINE: message", with runs of white space as one space.
func failuresOf(t *testing.T, text string, files map[string]string) string {
	t.Helper()
	results, err := playSuite(t, text, files)
	if err != nil || len(results) == 0 {
		t.Fatalf("%d cases ran: %v", len(results), err)
	}
	var all []string
	for _, result := range results {
		for _, failure := range result.Failures {
			all = append(all, fmt.Sprintf("%d: %s", failure.Line, strings.Join(strings.Fields(failure.Message.EN), " ")))
		}
	}
	return strings.Join(all, "\n")
}

func mustPass(t *testing.T, text string, files map[string]string) {
	t.Helper()
	if failures := failuresOf(t, text, files); failures != "" {
		t.Error(failures)
	}
}

func mustFail(t *testing.T, text, start string) {
	t.Helper()
	if failures := failuresOf(t, text, nil); !strings.HasPrefix(failures, start) {
		t.Errorf("got  %s\nwant %s", failures, start)
	}
}
