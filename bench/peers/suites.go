//go:build unix

package main

import (
	"fmt"
	"strings"
)

const (
	promptfoo   = "promptfoo"
	weatherTool = `{"name": "get_weather", "parameters": {"type": "object", "required": ["city"], "properties": {"city": {"type": "string"}}}}`

	// Each case checks a call's name and one argument. promptfoo is handed the reply, and gets its cheapest assertions.
	ourCase = `  - name: case %[1]d
    model: [{calls: [{name: get_weather, arguments: {city: City%[1]d}}]}]
    expect: {calls: [{name: get_weather, arguments: {city: City%[1]d}}]}
`
	theirCase = `{"description": "case %[1]d", "providerOutput": "{\"name\": \"get_weather\", \"arguments\": {\"city\": \"City%[1]d\"}}",
		"assert": [{"type": "contains", "value": "get_weather"}, {"type": "contains", "value": "City%[1]d"}]}`
	theirSuite = `{"providers": ["echo"], "prompts": ["What is the weather?"], "tests": [%s]}`
)

func (l *lab) runCases(n, rounds int, rows ...row) ([]row, error) {
	ours, theirs := make([]string, n), make([]string, n)
	for i := range n {
		ours[i], theirs[i] = fmt.Sprintf(ourCase, i), fmt.Sprintf(theirCase, i)
	}
	if err := l.write(map[string]string{
		"weather.json":   weatherTool,
		"suite.yaml":     "tools: [weather.json]\nmocks: {get_weather: {return: sunny}}\ncases:\n" + strings.Join(ours, ""),
		"promptfoo.json": fmt.Sprintf(theirSuite, strings.Join(theirs, ",")),
	}); err != nil {
		return nil, err
	}
	passed := strings.Replace(fmt.Sprintf(`\b%d passed`, n), "000 ", ",?000 ", 1)
	// By default promptfoo compiles a template for each prompt and assertion, and takes a stack trace for each debug message.
	return sideBySide(rounds, l.timed(passed, l.tct, "test", "suite.yaml"),
		l.timed(passed, "PROMPTFOO_DISABLE_TEMPLATING=1", "NODE_OPTIONS=--stack-trace-limit=0",
			l.peer(promptfoo, promptfoo), "eval", "-c", "promptfoo.json", "--no-cache", "--no-table", "--no-progress-bar", "--no-write"), rows...)
}

func oneCaseRows(l *lab) ([]row, error) {
	return l.runCases(1, 7, row{work: "1 case", against: promptfoo, unit: "ms", goal: 50})
}

func manyCasesRows(l *lab) ([]row, error) {
	return l.runCases(10_000, 3,
		row{work: "10,000 cases", against: promptfoo, unit: "ms", goal: 20},
		row{work: "10,000 cases, peak memory", against: promptfoo, unit: "MiB", goal: 6})
}
