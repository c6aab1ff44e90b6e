package bench

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"tct/internal/app"
	"tct/internal/testenv"
)

const (
	token       = "bench-token"
	connections = 32
)

// A dashboard is the real server on a loopback port.
type dashboard struct {
	*app.App
	url    string
	client *http.Client
}

func newApp(b *testing.B, config app.Config) *app.App {
	b.Helper()
	config.Data, config.Listen = b.TempDir(), "127.0.0.1:0"
	config, err := app.LoadConfig("", config)
	if err != nil {
		b.Fatal(err)
	}
	config.Limits.PendingTasks = 1 << 30
	a, err := app.New(config)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = a.Close() })
	return a
}

func start(b *testing.B, config app.Config) *dashboard {
	b.Helper()
	a := newApp(b, config)
	listening, err := a.Listen(b.Context(), token, slog.New(slog.DiscardHandler))
	if err != nil {
		b.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = listening.Serve(ctx) })
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	b.Cleanup(func() {
		client.CloseIdleConnections()
		stop()
		serving.Wait()
	})
	a.Registry.All(b.Context())
	return &dashboard{a, "http://" + listening.Addr().String(), client}
}

// do sends "METHOD /path", checks that the answer is 200 and holds want, and returns it.
func (d *dashboard) do(b *testing.B, route, body, want string) string {
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequest(method, d.url+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	if path == "/mcp" {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "application/json, text/event-stream")
	}
	response, err := d.client.Do(request)
	if err != nil {
		b.Error(err)
		return ""
	}
	defer response.Body.Close()
	var answer strings.Builder
	answer.Grow(max(int(response.ContentLength), 0))
	_, _ = io.Copy(&answer, response.Body)
	if response.StatusCode >= 300 || !strings.Contains(answer.String(), want) {
		b.Errorf("%s: %s, without %q: %.300s", route, response.Status, want, answer.String())
	}
	return answer.String()
}

func (d *dashboard) awaitTasks(b *testing.B, completed int) {
	queue, _ := d.Sandbox.Tasks(b.Context())
	for queue.Counts().Completed < completed && !b.Failed() {
		if queue.Counts().Failed > 0 {
			b.Fatal("a task failed")
		}
		time.Sleep(10 * time.Millisecond)
	}
}

var (
	verbs = strings.Fields("get list create update delete search send convert export merge schedule cancel approve measure translate")
	nouns = strings.Fields("invoice file user branch ticket flight recipe photo contact order playlist sensor payment report domain " +
		"calendar message vehicle patient course warehouse contract survey portfolio forecast")
)

// definition makes up the i-th tool of a catalog.
func definition(i int) string {
	random := rand.New(rand.NewPCG(1, uint64(i)))
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	verb, noun := pick(verbs), pick(nouns)
	return fmt.Sprintf(`{"name": "%s_%s_%d", "description": "%s the %s of a %s, and %s each %s that it has.",
		"parameters": {"type": "object", "required": ["id"], "properties": {
			"id": {"type": "string", "description": "Which %s"}, "limit": {"type": "integer", "minimum": 1, "default": 10},
			"%s": {"enum": ["open", "closed"]}}}}`,
		verb, noun, i, verb, noun, pick(nouns), pick(verbs), pick(nouns), noun, pick(nouns))
}

// toolFolders writes n tools of one method each.
func toolFolders(b *testing.B, n int) []string {
	files := make(map[string]string, n)
	for i := range n {
		files[fmt.Sprintf("tool-%d/tool.json", i)] = definition(i)
	}
	return []string{testenv.WriteFiles(b, b.TempDir(), files)}
}

// oneFile writes a file and returns its path.
func oneFile(b *testing.B, name, content string) string {
	return filepath.Join(testenv.WriteFiles(b, b.TempDir(), map[string]string{name: content}), name)
}

// repeated joins n made-up parts.
func repeated(n int, separator string, part func(i int) string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, separator)
}
