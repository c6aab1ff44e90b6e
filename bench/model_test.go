package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"tct/internal/cli"
	"tct/internal/testenv"
)

const (
	weatherRequest = `{"model":"gpt-4o","stream":%t,"messages":[{"role":"user","content":"What is the weather in Oslo?"}%s],"tools":[{"type":"function",` +
		`"function":{"name":"get_weather","parameters":{"type":"object","required":["city"],"properties":{"city":{"type":"string"}}}}}]}`
	weatherResult = `,{"role":"assistant","tool_calls":[{"id":"call_1","type":"function","function":{"name":"get_weather","arguments":"{\"city\":\"Oslo\"}"}}]},` +
		`{"role":"tool","tool_call_id":"call_1","content":"sunny"}`
	weatherScript   = `turns: [{calls: [{name: get_weather, id: call_1, arguments: {city: Oslo}}]}, {say: Sunny.}]`
	weatherFixtures = `{"fixtures": [{"match": {"toolCallId": "call_1"}, "response": {"content": "Sunny."}},
		{"match": {"userMessage": "weather"}, "response": {"toolCalls": [{"name": "get_weather", "arguments": "{\"city\":\"Oslo\"}"}]}}]}`
)

// printedURL waits for a server to print where it listens, and discards the rest.
func printedURL(b *testing.B, output io.Reader) string {
	pattern := regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if url := pattern.FindString(lines.Text()); url != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return url
		}
	}
	b.Fatal("the server printed no URL")
	return ""
}

func startScriptedModel(b *testing.B) string {
	args := []string{"model", oneFile(b, "script.yaml", weatherScript), "--listen", "127.0.0.1:0"}
	printed, stdout := io.Pipe()
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer stdout.Close()
		cli.Run(b.Context(), args, nil, stdout, b.Output())
	}()
	b.Cleanup(func() { <-ended })
	return printedURL(b, printed)
}

func startAimock(b *testing.B) string {
	command := exec.CommandContext(b.Context(), testenv.Node(b), filepath.Join(testenv.Package(b, "@copilotkit/aimock"), "dist", "cli.js"),
		"--port", "0", "--fixtures", oneFile(b, "fixtures.json", weatherFixtures))
	printed, err := command.StdoutPipe()
	if err != nil {
		b.Fatal(err)
	}
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = command.Wait() })
	return printedURL(b, printed)
}

// BenchmarkScriptedModel sends tct model and aimock the same requests, one server after the other.
func BenchmarkScriptedModel(b *testing.B) {
	const route = "POST /v1/chat/completions"
	ours := &dashboard{url: startScriptedModel(b), client: http.DefaultClient}
	theirs := &dashboard{url: startAimock(b), client: http.DefaultClient}
	for _, turn := range []struct{ name, history, want string }{{"call", "", "get_weather"}, {"answer", weatherResult, `"stop"`}} {
		for _, stream := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/stream=%t", turn.name, stream), func(b *testing.B) {
				body := fmt.Sprintf(weatherRequest, stream, turn.history)
				tct, aimock := ours.rate(b, route, body, turn.want), theirs.rate(b, route, body, turn.want)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(tct, "tct-req/s")
				b.ReportMetric(aimock, "aimock-req/s")
				b.ReportMetric(tct/aimock, "times")
			})
		}
	}
}
