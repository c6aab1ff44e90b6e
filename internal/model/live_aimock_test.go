package model_test

import (
	"bufio"
	"io"
	"os"
	"strings"
	"testing"

	"tct/internal/document"
	"tct/internal/model"
	"tct/internal/parser"
	"tct/internal/process"
	"tct/internal/testenv"
)

// The answer is given only for a result under the call's id.
const aimockProgram = `
const mock = new (require(process.argv[1]).LLMock)({ port: 0, host: "127.0.0.1" });
mock.addFixture({ match: { toolCallId: "call_w" }, response: { content: "It is sunny." } });
mock.addFixture({ match: { toolName: "weather" }, response: { toolCalls: [{ id: "call_w", name: "weather", arguments: '{"city":"北京"}' }] } });
mock.start().then(console.log);`

func startAimock(t *testing.T) (url string) {
	t.Helper()
	cmd := process.Command(t.TempDir(), []string{testenv.Node(t), "-e", aimockProgram, testenv.Package(t, "@copilotkit/aimock")}, nil)
	output, input, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = output.Close() })
	cmd.Stdout, cmd.Stderr = input, os.Stderr
	child, err := process.Start(cmd, nil)
	_ = input.Close()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(child.Kill)
	if url, err = bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(url)
}

func TestLiveClientAgainstAimock(t *testing.T) {
	url := startAimock(t)
	wantCall := func(t *testing.T, reply string) parser.Call {
		t.Helper()
		calls := parser.Read(reply, parser.Options{}).Calls
		if len(calls) != 1 || calls[0].Tool != "weather" || calls[0].Raw.String() != `{"city":"北京"}` {
			t.Fatalf("no call of weather in %s", reply)
		}
		return calls[0]
	}
	for format, row := range map[string]struct {
		api        model.API
		definition string
	}{
		"openai":    {model.Chat, `{"type":"function","function":{"name":"weather","parameters":{"type":"object"}}}`},
		"anthropic": {model.Anthropic, `{"name":"weather","input_schema":{"type":"object"}}`},
	} {
		t.Run(format+" tool loop", func(t *testing.T) {
			definition, _ := document.ParseJSON(row.definition)
			c := liveAt(t, url, "api: "+format).Start("be brief", "weather?", []*document.Value{definition})
			c.Answer([]model.Result{{ID: wantCall(t, mustAsk(t, c)).ID, Name: "weather", Text: "sunny"}})
			if reply := mustAsk(t, c); parser.Read(reply, parser.Options{}).Answer != "It is sunny." {
				t.Error(reply)
			}
		})
		t.Run(format+" forwarded stream", func(t *testing.T) {
			request := `{"stream":true,"max_tokens":9,"messages":[{"role":"user","content":"weather?"}],"tools":[` + row.definition + "]}"
			_, reply := forwarded(t, liveAt(t, url, "api: "+format), row.api, request)
			stream, _ := io.ReadAll(reply)
			wantCall(t, string(stream))
		})
	}
}
