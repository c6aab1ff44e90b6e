package e2e

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"tct/internal/app"
	"tct/internal/testenv"
)

const token = "token-of-the-browser-tests"

// files are contents by slash-separated path. Tools go under tools/, and tct.yaml is read if it is there.
type files = map[string]string

// A server is the program, serving a temporary folder on a loopback port.
type server struct {
	t         *testing.T
	dir, addr string
	token     string
	signInURL string
	stop      func()
}

func serve(t *testing.T, sets ...files) *server {
	t.Helper()
	testenv.Chromium(t)
	s := &server{t: t, dir: t.TempDir(), token: token}
	s.write(files{"tct.yaml": "tools: [tools]\n", "tools/.keep": ""})
	for _, set := range sets {
		s.write(set)
	}
	s.start("127.0.0.1:0")
	return s
}

func (s *server) write(set files) {
	s.t.Helper()
	for name := range set {
		if strings.HasSuffix(name, ".js") {
			testenv.Node(s.t)
		}
	}
	testenv.WriteFiles(s.t, s.dir, set)
}

// start serves the same folder and database as any earlier start, until stop or the end of the test.
func (s *server) start(addr string) {
	s.t.Helper()
	config, err := app.LoadConfig(filepath.Join(s.dir, "tct.yaml"),
		app.Config{Listen: addr, Root: []string{s.dir}, Data: filepath.Join(s.dir, "data")})
	must(s.t, err)
	program, err := app.New(config)
	must(s.t, err)
	dashboard, err := program.Listen(s.t.Context(), s.token, slog.New(slog.NewTextHandler(s.t.Output(), nil)))
	must(s.t, err)
	s.addr, s.signInURL = dashboard.Addr().String(), dashboard.URL()

	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- dashboard.Serve(ctx) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		must(s.t, <-served)
		must(s.t, program.Close())
	})
	s.t.Cleanup(s.stop)
}

// restartWithToken signs every browser out.
func (s *server) restartWithToken(token string) {
	s.t.Helper()
	s.stop()
	s.token = token
	s.start(s.addr)
}

// post uses the HTTP API, as a client other than the browser.
func (s *server) post(path, body string) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, "http://"+s.addr+path, strings.NewReader(body))
	must(s.t, err)
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(response.Body)
	must(s.t, err)
	if response.StatusCode >= http.StatusBadRequest {
		s.t.Fatalf("POST %s: %s: %s", path, response.Status, answer)
	}
}

func (s *server) submit(method, arguments string) {
	s.t.Helper()
	s.post("/api/call", `{"async": true, "name": "`+method+`", "arguments": `+arguments+`}`)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awaitFile waits for a tool to write a file into the server's folder.
func (s *server) awaitFile(name string) {
	s.t.Helper()
	deadline := time.Now().Add(patience)
	for now := range time.Tick(pollInterval) {
		if _, err := os.Stat(filepath.Join(s.dir, name)); err == nil {
			return
		} else if now.After(deadline) {
			s.t.Fatal(err)
		}
	}
}
