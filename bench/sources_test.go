package bench

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"tct/internal/app"
	"tct/internal/document"
	"tct/internal/sandbox"
	"tct/internal/testenv"
)

const echoed = `{"city":"北京","days":3}`

// besideDirect times an echo tool through the sandbox, in turn with direct, which makes the same call with no tester.
func besideDirect(b *testing.B, runs string, files map[string]string, direct func() (string, error)) {
	files["tool.json"] = `{"name": "mirror", ` + runs + ` "parameters": {"type": "object", "required": ["city"],
		"properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}}`
	d := start(b, app.Config{Tools: []string{testenv.WriteFiles(b, b.TempDir(), files)}})
	arguments, _ := document.ParseJSON(echoed)
	var through, alone time.Duration
	both := func() {
		began := time.Now()
		result, err := d.Sandbox.Run(b.Context(), sandbox.Request{Name: "mirror", Arguments: arguments})
		between := time.Now()
		answer, directErr := direct()
		through, alone = through+between.Sub(began), alone+time.Since(between)
		if err != nil || directErr != nil || string(result.Data) != echoed || strings.TrimSpace(answer) != echoed {
			b.Fatalf("through the sandbox: %+v, %v; directly: %q, %v", result, err, answer, directErr)
		}
	}
	both()
	through, alone = 0, 0
	for b.Loop() {
		both()
	}
	b.ReportMetric(0, "ns/op")
	for unit, total := range map[string]time.Duration{"sandbox-ms": through, "direct-ms": alone, "added-ms": through - alone} {
		b.ReportMetric(total.Seconds()*1000/float64(b.N), unit)
	}
}

func BenchmarkSourceHandler(b *testing.B) {
	const handler = `async (args) => args`
	node := exec.CommandContext(b.Context(), testenv.Node(b), "-e", `const handler = `+handler+`;
		require("readline").createInterface({input: process.stdin})
			.on("line", async (line) => console.log(JSON.stringify(await handler(JSON.parse(line)))))`)
	in, _ := node.StdinPipe()
	out, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = node.Wait() })
	lines := bufio.NewReader(out)
	besideDirect(b, "", map[string]string{"handler.js": "module.exports = " + handler}, func() (string, error) {
		fmt.Fprintln(in, echoed)
		return lines.ReadString('\n')
	})
}

func BenchmarkSourceCommand(b *testing.B) {
	besideDirect(b, `"command": ["cat"],`, map[string]string{}, func() (string, error) {
		cat := exec.Command("cat")
		cat.Stdin = strings.NewReader(echoed)
		answer, err := cat.Output()
		return string(answer), err
	})
}

func BenchmarkSourceURL(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = w.Write(body)
	}))
	defer server.Close()
	besideDirect(b, `"url": "`+server.URL+`",`, map[string]string{}, func() (string, error) {
		response, err := server.Client().Post(server.URL, "application/json", strings.NewReader(echoed))
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		answer, err := io.ReadAll(response.Body)
		return string(answer), err
	})
}
