package suite_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tct/internal/app"
	"tct/internal/suite"
	"tct/internal/testenv"
)

func TestSuitesInTestdataPass(t *testing.T) {
	for _, name := range []string{"mocks", "replies", "chains"} {
		t.Run(name, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
			if err != nil {
				t.Fatal(err)
			}
			mustPass(t, string(text), nil)
		})
	}
}

func TestExamplesPass(t *testing.T) {
	testenv.Node(t)
	t.Chdir("../..")
	config, err := app.LoadConfig("", app.Config{})
	suites, faults := suite.LoadAll([]string{"examples/suites"})
	if err != nil || faults != nil || len(suites) < 4 {
		t.Fatal(len(suites), faults, err)
	}
	for _, s := range suites {
		results, err := s.Run(t.Context(), config.SuiteOptions("test"))
		if err != nil || len(results) == 0 {
			t.Fatal(s.Path(), err)
		}
		for _, result := range results {
			if !result.Passed {
				t.Error(result.Details())
			}
		}
	}
}

func TestATurnsCallsOverlapOnlyWhenParallel(t *testing.T) {
	for _, parallel := range []bool{false, true} {
		results, err := playSuite(t, fmt.Sprintf(`mocks: {clock: [{return: slow, delay: 300ms}, {return: quick}]}
cases:
  - parallel: %v
    model: [{calls: [{name: clock, id: a}, {name: clock, id: b}]}]
    expect: {count: 2}`, parallel), nil)
		if err != nil {
			t.Fatal(err)
		}
		calls := results[0].Trace.Calls()
		if got := calls[0].ID + calls[0].Text() + calls[1].ID + calls[1].Text(); got != "aslowbquick" {
			t.Errorf("the ids and results are %s", got)
		}
		if overlap := calls[1].StartMs < calls[0].StartMs+300; overlap != parallel {
			t.Errorf("with parallel: %v, the second call started at %v ms", parallel, calls[1].StartMs)
		}
	}
}

func TestMockedCasesRunSideBySide(t *testing.T) {
	results, err := playSuite(t, "mocks: {clock: {return: 1, delay: 500ms}}\ncases:\n"+strings.Repeat("  - steps: [{tool: clock}]\n", 40), nil)
	if err != nil {
		t.Fatal(err)
	}
	if lag := results[39].Trace.StartedAt.Sub(results[0].Trace.StartedAt); lag >= 499*time.Millisecond {
		t.Errorf("the last case started %v after the first", lag)
	}
}

func TestMoreCasesWaitThanThereArePlaces(t *testing.T) {
	mustPass(t, "cases:\n"+strings.Repeat("  - steps: [{tool: echo, params: {message: a}}]\n", 1000), nil)
}

func TestRealToolsRunOneCaseAtATimeAndAfresh(t *testing.T) {
	testenv.Node(t)
	text := "tools: [counter]\nreal: [counter]\ncases:\n"
	for i := range 3 {
		text += fmt.Sprintf(`  - model: [{calls: [{name: counter}]}, {calls: [{name: counter}]}]
    expect: {calls: [{name: counter, result: [1, %d]}, {name: counter, result: [2, %d]}]}
  - {mocks: {counter: {return: mock}}, steps: [{tool: counter, expect: {result: mock}}]}
`, 2*i+1, 2*i+2)
	}
	mustPass(t, text, map[string]string{
		"counter/tool.json": `{"name": "count", "parameters": {"type": "object"}}`,
		"counter/handler.js": `const fs = require("fs"), log = __dirname + "/log";
			let inMemory = 0;
			module.exports = async () => { fs.appendFileSync(log, "x"); return [++inMemory, fs.statSync(log).size]; };`,
	})
}

func TestAnUnavailableToolFailsTheCaseUnlessExpected(t *testing.T) {
	files := map[string]string{"gone/tool.json": `{"name": "go", "parameters": {"type": "object"}, "command": ["./absent"]}`}
	const text = "tools: [gone]\nreal: [gone]\ncases: [{model: [{calls: [{name: gone}]}], expect: {calls: [{name: gone, %s}]}}]"
	mustPass(t, fmt.Sprintf(text, "code: unavailable"), files)
	if got := failuresOf(t, fmt.Sprintf(text, "status: error"), files); !strings.HasPrefix(got, "3: call 1 ended unavailable") {
		t.Errorf("got %q", got)
	}
}

func TestAReplayRefusesWhatWasRefused(t *testing.T) {
	const expect = "expect: {calls: [{name: weather, code: denied}, {name: weather, result: cold}]}"
	results, err := playSuite(t, `cases:
  - mocks: {weather: {when: {city: Oslo}, return: cold}}
    model: [{calls: [{name: weather, arguments: {city: Rome}}]}, {calls: [{name: weather, arguments: {city: Oslo}}]}]
    `+expect, nil)
	if err != nil {
		t.Fatal(err)
	}
	mustPass(t, "cases: [{model: {replay: t.json}, "+expect+"}]", map[string]string{"t.json": string(results[0].Trace.Export())})
}
