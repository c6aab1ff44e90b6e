package server_test

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"tct/internal/app"
	"tct/internal/testenv"
)

func TestALivePageFetchesALargeResultApart(t *testing.T) {
	s := launch(t, testToken, app.Config{})
	await := s.watch()
	loaded := regexp.MustCompile(`data-load data-src="([^"]+)"`)
	for _, words := range []int{1, 10_000} {
		call := `{"name":"echo","arguments":{"message":"` + strings.Repeat("word ", words) + `"}`
		id := s.expect("POST /api/call", call+`}`, 200, "word").field("id")
		task := s.expect("POST /api/call", call+`,"async":true}`, 200, "taskId").field("taskId")
		await(task, "completed")
		for _, page := range []string{"GET /history?call=" + id, "GET /tasks?task=" + task} {
			body := s.expect(page, "", 200, "echo.echo").body
			inline, source := strings.Contains(body, "view=download"), loaded.FindStringSubmatch(body)
			if small := words == 1; inline != small || (source == nil) != small {
				t.Errorf("%s of %d words: inline %t, fetched from %q", page, words, inline, source)
			} else if !small {
				s.expect("GET "+html.UnescapeString(source[1]), "", 200, "word word")
			}
		}
	}
}

// eventually waits for a route's answer to hold a text.
func (s *running) eventually(route, holds string) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(s.send(route, "", bearer...).body, holds); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("%s never held %s", route, holds)
		}
	}
}

func TestALargeToolIsLintedBehindThePageAndListedAfreshAfterAChange(t *testing.T) {
	dir := t.TempDir()
	write := func(prefix string) {
		methods := make([]string, 600)
		for i := range methods {
			methods[i] = fmt.Sprintf(`{"name": "%s%d", "description": "A method.", "parameters": {"properties": {"n": {"type": "integer", "default": "x"}}}}`, prefix, i)
		}
		testenv.WriteFiles(t, dir, map[string]string{"large.json": "[" + strings.Join(methods, ",") + "]"})
	}
	write("early")
	s := launch(t, testToken, app.Config{Tools: []string{filepath.Join(dir, "large.json")}})
	s.eventually("GET /tools?tool=large", "The default breaks its own schema.")
	listings := []string{"GET /api/tools", "GET /api/export"}
	for _, route := range listings {
		s.expect(route, "", 200, "early599")
	}
	write("later")
	s.expect("POST /tools/refresh", "", 204, "")
	for _, route := range listings {
		s.eventually(route, "later599")
	}
}
