package suite_test

import (
	"os"
	"strings"
	"testing"

	"tct/internal/app"
	"tct/internal/suite"
	"tct/internal/testenv"
)

// exampleAgent returns the example's program, with each old text replaced by the new one that follows it.
func exampleAgent(t *testing.T, edits ...string) map[string]string {
	t.Helper()
	testenv.Node(t)
	source, err := os.ReadFile("../../examples/agent/agent.js")
	if err != nil {
		t.Fatal(err)
	}
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(string(source), edits[i]) {
			t.Fatalf("the example agent has no %q", edits[i])
		}
	}
	return map[string]string{"agent.js": strings.NewReplacer(edits...).Replace(string(source))}
}

const twoCities = `
agent: [node, agent.js]
mocks:
  weather: [{when: {city: Oslo}, return: snow}, {when: {city: Rome}, return: {sky: clear}}]
cases:
  - user: Oslo or Rome?
    model:
      - calls: [{name: weather, arguments: {city: Oslo}}, {name: weather, arguments: {city: Rome}}]
      - say: Rome
`

func TestExampleAgentPassesItsSuite(t *testing.T) {
	testenv.Node(t)
	config, err := app.LoadConfig("", app.Config{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := suite.Load("../../examples/agent/suite.yaml")
	if err != nil {
		t.Fatal(err)
	}
	results, err := s.Run(t.Context(), config.SuiteOptions("test"))
	if err != nil || len(results) != 2 {
		t.Fatalf("%d cases ran: %v", len(results), err)
	}
	for _, result := range results {
		if !result.Passed {
			t.Error(result.Details())
		}
	}
}

func TestFaultyAgentFailsItsCase(t *testing.T) {
	const lenient, id = "    expect: {count: 2}", "tool_call_id: call.id"
	for name, row := range map[string]struct {
		edits      []string
		rest, want string
	}{
		"a wrong id":            {[]string{id, `tool_call_id: "other"`}, lenient, "the model refused a request of the agent"},
		"a wrong id, swallowed": {[]string{id, `tool_call_id: "other"`, "process.exitCode = 1", ""}, lenient, "the model refused a request of the agent"},
		"swapped ids":           {[]string{id, "tool_call_id: reply.tool_calls.find((c) => c !== call).id"}, lenient, "the result of call_1_2 back under the id call_1_1"},
		"no results":            {[]string{"messages.push(reply);", "return 'Rome';"}, lenient, "sent back no result for the call call_1_1"},
		"a changed result":      {[]string{`block.text ?? ""`, `"rain"`}, "    expect: {calls: {name: weather, result: snow}, extra: true}", `result differs want "snow" got "rain"`},
		"a non-zero exit":       {[]string{"then(console.log,", "then(() => { console.error('oops'); process.exitCode = 3; },"}, lenient, "ended with exit status 3 oops"},
		"a hang":                {[]string{"async function main() {", "setInterval(() => {}, 1000); async function main() {"}, lenient + "\n    agentTimeout: 1s", "did not finish within 1s"},
		"a bypassed mock":       {[]string{"await runTool(call)", `"snow"`}, lenient, "bypassed the mock of api.weather"},
		"no request":            {[]string{"MAX_TURNS = 8", "MAX_TURNS = 8; process.exit()"}, "    expect: {never: delete_user}", "never asked the model"},
		"a forbidden call":      {[]string{"const { tools } =", `await mcp("tools/call", {name: "delete_user"}); const { tools } =`}, "    expect: {never: delete_user}", "itself called what it may not"},
		"a status in OpenAI":    {nil, "    expect: {calls: {name: weather, status: success}, extra: true}", "requests cannot show status"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if failures := failuresOf(t, twoCities+row.rest, exampleAgent(t, row.edits...)); !strings.Contains(failures, row.want) {
				t.Errorf("got  %s\nwant %s", failures, row.want)
			}
		})
	}
}

func TestAgentResultsMatchAsTextOrAsJSON(t *testing.T) {
	mustPass(t, twoCities+`    expect:
      calls: [{name: weather, result: {sky: clear}, mocked: true}, {name: weather, result: snow}]
      answer: Rome`, exampleAgent(t))
}

func TestAgentThatRecoversFromFaultsPasses(t *testing.T) {
	mustPass(t, `
agent: [node, agent.js]
mocks: {weather: {return: snow}}
cases:
  - name: a cut and a 500
    model:
      - {calls: {name: weather, arguments: {city: Oslo}}, fault: {cut: true}}
      - {say: done, fault: {status: 500}}
    expect: {calls: {name: weather, result: snow}, answer: done}
  - name: broken arguments, and then a good call
    model:
      - calls: {name: weather, arguments: '{"city": "Os'}
      - calls: {name: weather, arguments: {city: Oslo}}
      - say: done
    expect: {calls: [{name: weather, result: {$contains: SyntaxError}}, {name: weather, result: snow, mocked: true}]}
`, exampleAgent(t, "await ask(messages, tools);", "await ask(messages, tools).catch(() => ask(messages, tools.toReversed().concat({name: 'spare'})));"))
}

// anthropicAgent answers the first reply with the content that its argument gives.
const anthropicAgent = `
const messages = [{ role: "user", content: process.env.TCT_USER }];
const ask = () => fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", {
  method: "POST", headers: { "x-api-key": process.env.ANTHROPIC_API_KEY },
  body: JSON.stringify({ model: "m", max_tokens: 9, messages, tools: [{ name: "clock", input_schema: { type: "object" } }] }),
}).then((response) => response.json());
ask().then(({ content }) => {
  messages.push({ role: "assistant", content }, { role: "user", content: JSON.parse(process.argv[2]) });
  return ask();
});`

func TestAgentWithItsOwnToolsIsReadFromItsRequests(t *testing.T) {
	testenv.Node(t)
	mustPass(t, `
cases:
  - name: Anthropic shows a status
    agent: [node, agent.js, '[{"type": "tool_result", "tool_use_id": "a", "content": "stopped", "is_error": true}]']
    user: time?
    model: [{calls: {name: clock, id: a}}, {say: sorry}]
    expect: {calls: {name: clock, status: error, error: stopped, mocked: false}}
  - name: the VCP result text is dealt out
    agent:
      - node
      - agent.js
      - '"[[AIO工具调用结果信息汇总:\n### 结果 1\n- 工具名称: clock\n- 执行状态: ✅ SUCCESS\n- 返回内容: noon\n\n### 结果 2\n- 工具名称: clock\n- 执行状态: ❌ ERROR\n- 返回内容: stopped\nAIO工具调用结果结束]]"'
    user: time?
    model:
      - reply: &two |
          <<<[TOOL_REQUEST]>>>
          tool_name:「始」clock「末」
          <<<[END_TOOL_REQUEST]>>>
          <<<[TOOL_REQUEST]>>>
          tool_name:「始」clock「末」
          <<<[END_TOOL_REQUEST]>>>
      - say: noon
    expect: {calls: [{name: clock, status: success, result: noon}, {name: clock, status: error, result: stopped}]}
  - name: so are Hermes responses
    agent: [node, agent.js, '"<tool_response>\nnoon\n</tool_response>\n<tool_response>\n{\"h\": 12}\n</tool_response>"']
    user: time?
    model: [{reply: *two}, {say: noon}]
    expect: {calls: [{name: clock, result: noon}, {name: clock, result: {h: 12}}]}
  - name: any other text is each call's result
    agent: [node, agent.js, '"It is noon."']
    user: time?
    model: [{reply: *two}, {say: noon}]
    expect: {calls: [{name: clock, result: It is noon.}, {name: clock, result: It is noon.}]}
`, map[string]string{"agent.js": anthropicAgent})
}

func TestRealKeysDoNotReachTheAgent(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "GEMINI_API_KEY", "OPENAI_API_BASE", "TCT_TOKEN", "SHORT_ONE"} {
		t.Setenv(name, "leak")
	}
	t.Setenv("COPY", liveKey)
	t.Setenv("AGENT_MODE", "plain")
	w := newLiveWorld(t, "headers: {X-Api-Key: '${SHORT_ONE}'}")
	// The agent judges for itself, since a trace would mask a key.
	agent := exampleAgent(t, "then(console.log,", `then(() => console.log(process.env.AGENT_MODE,
		Object.keys(process.env).filter((name) => ["leak", "`+liveKey+`"].includes(process.env[name]))),`)
	if result := w.play(twoCities+"    expect: {answer: 'plain []'}", agent, suite.Options{}); !result.Passed {
		t.Error(result.Details())
	}
}
