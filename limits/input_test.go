package limits

import (
	"net/http"
	"strings"
	"testing"

	"tct/internal/document"
)

// nearlyABody leaves room under the default limit for what surrounds a filling.
const nearlyABody = 16<<20 - 200

func nested(opener, core, closer string, levels int) string {
	return strings.Repeat(opener, levels) + core + strings.Repeat(closer, levels)
}

func fill(unit string) string { return strings.Repeat(unit, nearlyABody/len(unit)) }

func echoOf(value string) string { return `{"message": "hi", "x": ` + value + `}` }

func replyWith(value string) string {
	return `<tool_call>{"name": "echo", "arguments": ` + echoOf(value) + `}</tool_call>`
}

func TestEndlessInputIsRefused(t *testing.T) {
	p := newProject(t)
	s := p.serve()
	for _, path := range []string{"/api/call", "/api/parse", "/api/search", "/parser/check", "/sandbox/run", "/save", "/save/reply", "/mcp"} {
		if status, answer := s.send("POST "+path, endless{}); status != http.StatusRequestEntityTooLarge || !strings.Contains(answer, "limits.body") {
			t.Errorf("%s: %d %.200s", path, status, answer)
		}
	}
	for _, line := range []string{"parse", "parse /dev/zero", "call echo --args @-"} {
		p.run(line, 2, "limits.body")
	}
}

func TestAnEndlessFileIsRefused(t *testing.T) {
	p := newProject(t)
	for _, line := range []string{"list --config /dev/zero", "list --mcp /dev/zero"} {
		p.run(line, 2, "larger than")
	}
}

func TestDeepAndHugeValuesAreRefused(t *testing.T) {
	s := newProject(t).serve()
	for value, limit := range map[string]string{
		nested("[", "", "]", 200):         "limits.nesting",
		nested(`{"a":`, "1", "}", 9000):   "limits.nesting",
		"1e999999999":                     "limits.digits",
		"1e-1001":                         "limits.digits",
		strings.Repeat("9", 1001):         "limits.digits",
		"0." + strings.Repeat("9", 1<<20): "limits.digits",
	} {
		s.call("echo", echoOf(value), limit)
		s.expect("POST /parser/check", replyWith(value), http.StatusOK, limit)
	}
	s.call("echo", echoOf(nested("[", "1e1000", "]", 199)), `"success":true`)
	s.expect("POST /api/call", nested("[", "", "]", 1_000_000), http.StatusBadRequest, "10000 levels")
	s.expect("POST /parser/check", replyWith(nested("[", "", "]", 1_000_000)), http.StatusOK, "malformed")
}

func TestDeepFilesAreRefused(t *testing.T) {
	deepSchema := nested(`{"type": "object", "properties": {"a": `, "{}", "}}", 4000)
	bottomless := nested("[", "", "]", 1_000_000)
	p := newProject(t, files{
		"schema.json":    `{"name": "deep", "parameters": ` + deepSchema + `}`,
		"deep/tool.json": `{"name": "deep", "parameters": ` + bottomless + `}`,
		"flow.yaml":      "cases: " + bottomless,
		"block.yaml":     "cases:\n" + strings.Repeat("- ", 1_000_000) + "x",
		"params.yaml":    "cases: [{name: deep, steps: [{tool: echo, params: " + echoOf(nested("[", "", "]", 5000)) + "}]}]",
	})
	p.run("call --tools schema.json deep --dry-run", 1, "levels deep")
	p.run("call --tools deep deep", 2, "10000 levels")
	p.run("test flow.yaml", 2, "10000")
	p.run("test block.yaml", 2, "10000")
	p.run("test params.yaml", 1, "limits.nesting")
}

func TestABodyOfTinyValuesIsRefused(t *testing.T) {
	s := newProject(t).serve()
	zeros := "[" + fill("0,") + "0]"
	s.expect("POST /api/call", `{"name": "echo", "arguments": `+echoOf(zeros)+`}`, http.StatusRequestEntityTooLarge, "limits.values")
	s.expect("POST /sandbox/run", "method=echo&mode=json&json="+zeros, http.StatusRequestEntityTooLarge, "limits.values")
	s.expect("POST /mcp", `{"jsonrpc": "2.0", "id": 1, "method": "ping", "params": `+echoOf(zeros)+`}`, http.StatusRequestEntityTooLarge, "limits.values")
	s.expect("POST /parser/check", replyWith(zeros), http.StatusOK, "limits.values")
	s.expect("POST /api/call", `{"name": "echo", "dryRun": true, "arguments": {"message": "`+zeros+`"}}`, http.StatusOK, `"success":true`)
	s.call("echo", echoOf("["+strings.Repeat("0,", 1_900_000)+"0]"), `"success":true`)
}

func TestAReplyOfCountlessCallsIsRefused(t *testing.T) {
	s := newProject(t).serve()
	for _, reply := range []string{
		`{"role": "assistant", "tool_calls": [` + strings.Repeat("{},", 999_000) + "{}]}",
		"[TOOL_CALLS][" + strings.Repeat(`{"name":"f"},`, 110_000) + "{}]",
		"<|python_tag|>[" + strings.Repeat("f(),", 110_000) + "f()]",
		strings.Repeat("<tool_call>{}</tool_call>\n", 110_000),
		strings.Repeat("<<<[TOOL_REQUEST]>>>\n", 750_000),
	} {
		s.expect("POST /api/parse", `{"text": `+document.NewString(reply).String()+`}`, http.StatusOK, "more than 100000 calls")
	}
}

func TestInputLimitsCanBeSet(t *testing.T) {
	p := newProject(t, files{"tct.yaml": "limits: {body: 1KiB, nesting: 3, digits: 5, values: 20}"})
	s := p.serve()
	s.call("echo", echoOf("[[12345]]"), `"success":true`)
	s.call("echo", echoOf("[[[1]]]"), "3 levels deep (limits.nesting)")
	s.call("echo", echoOf("123456"), "5 digits")
	s.expect("POST /api/call", "["+strings.Repeat("0,", 20)+"0]", http.StatusRequestEntityTooLarge, "20 values (limits.values)")
	s.expect("POST /api/call", strings.Repeat(" ", 1025), http.StatusRequestEntityTooLarge, "1024 bytes (limits.body)")
	p.run("parse", 2, "1024 bytes (limits.body)")
}
