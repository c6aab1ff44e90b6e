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

	"tct/internal/app"
	"tct/internal/testenv"
)

const echoed = `{"city":"北京","days":3}`

// besideDirect times an echo tool through the sandbox, in turn with direct, which makes the same call with no tester.
func besideDirect(b *testing.B, runs string, files map[string]string, direct func() (string, error)) {
	files["tool.json"] = `{"name": "mirror", ` + runs + ` "parameters": {"type": "object", "required": ["city"],
		"properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}}`
	besideFolder(b, testenv.WriteFiles(b, b.TempDir(), files), echoed, direct)
}

// besideFolder is besideDirect for any folder that holds a tool named mirror.
func besideFolder(b *testing.B, dir, arguments string, direct func() (string, error)) {
	a := start(b, app.Config{Tools: []string{dir}}).App
	beside(b, func() {
		if data := run(b, a, "mirror", arguments).Data; string(data) != arguments {
			b.Fatalf("through the sandbox: %s", data)
		}
	}, func() {
		if answer, err := direct(); err != nil || !strings.Contains(answer, arguments) {
			b.Fatalf("directly: %q, %v", answer, err)
		}
	})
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
