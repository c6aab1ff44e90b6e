package server_test

import (
	"context"
	"html"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"tct/internal/app"
	"tct/internal/document"
	"tct/internal/testenv"
)

const longTask = `{"name":"testAsyncTask","arguments":{"duration":600}}`

func TestRoutes(t *testing.T) {
	s := launch(t, testToken, app.Config{})
	for _, c := range []struct {
		route, body string
		status      int
		holds       string
	}{
		{"GET /", "", 303, "/tools"},
		{"GET /api/tools", "", 200, `"name":"echo.echo"`},
		{"POST /api/call", `{"name":"echo","arguments":{"message":"北京"}}`, 200, `"data":"北京"`},
		{"POST /api/call", `{"name":"echo","arguments":{"message":"a"},"dryRun":true}`, 200, `"data":null,"error":null`},
		{"POST /api/call", `{"name":"echo","raw":true,"dryRun":true}`, 200, `"success":true`},
		{"POST /api/call", `{"name":"echo"}`, 200, `"problems":[{"path":"/message"`},
		{"POST /api/call", `{"name":"echo","async":true}`, 200, `"code":"invalid_arguments"`},
		{"POST /api/call", `{"name":"nothing"}`, 200, `"code":"unknown_tool"`},
		{"POST /api/call", `{"name":"directory-tree","arguments":{"path":".."}}`, 200, `"status":"denied"`},
		{"POST /api/call", `{"name":"echo","arguments":{"a":` + strings.Repeat("[", 9998) + strings.Repeat("]", 9998) + `}}`, 200, "limits.nesting"},
		{"POST /api/call", "/**/" + strings.Repeat("[", 1<<20), 400, "nested more than"},
		{"POST /api/call", ``, 400, `needs \"name\"`},
		{"POST /api/call", `{"name":`, 400, `"code":"bad_request"`},
		{"POST /api/call", `{"name":"echo","dry_run":true}`, 400, `Did you mean \"dryRun\"`},
		{"POST /api/call", "\xff", 400, "not UTF-8"},
		{"POST /api/parse", `{"text":"<<<[TOOL_REQUEST]>>>\ntool_name:「始」echo「末」,\nmessage:「始」a「末」\n<<<[END_TOOL_REQUEST]>>>"}`, 200, `"status":"ready"`},
		{"POST /api/parse", `{"text":""}`, 200, `{"calls":[],"diagnostics":[]}`},
		{"POST /api/parse", `{}`, 400, `needs \"text\"`},
		{"POST /api/search", `{"queries":["zzqqxx","echo"],"limit":1}`, 200, `[{"query":"zzqqxx","matches":[]},{"query":"echo","matches":[{"name":"echo.echo"`},
		{"POST /api/search", `{}`, 400, `needs \"queries\"`},
		{"POST /api/search", `{"queries":["a"],"limit":0}`, 400, "from 1 to"},
		{"POST /api/search", `{"queries":[` + strings.Repeat(`"a",`, 1000) + `"a"]}`, 400, "at most 1000"},
		{"GET /api/tasks", "", 200, `"tasks":[]`},
		{"GET /api/tasks?status=done", "", 400, "done"},
		{"GET /api/tasks?limit=0", "", 400, "limit"},
		{"GET /api/tasks?cursor=!", "", 400, "cursor"},
		{"DELETE /api/tasks", "", 400, "status="},
		{"GET /api/tasks/x", "", 404, `"code":"not_found"`},
		{"DELETE /api/tasks/x", "", 404, `"code":"not_found"`},
		{"POST /api/tasks/x/cancel", "", 404, `"code":"not_found"`},
		{"POST /api/tasks/x/retry", "", 404, `"code":"not_found"`},
		{"GET /api/events", "", 426, "websocket"},
		{"GET /api/call", "", 405, `"code":"method_not_allowed"`},
		{"GET /api/nowhere", "", 404, `"code":"not_found"`},
	} {
		s.expect(c.route, c.body, c.status, c.holds)
	}
	for _, tab := range []string{"/tools", "/sandbox", "/parser", "/tasks"} {
		got := s.expect("GET "+tab, "", 200, `lang="zh-CN"`, "Accept-Language", "zh-CN,zh;q=0.9")
		if !strings.HasPrefix(got.header.Get("Content-Security-Policy"), "default-src 'none'") {
			t.Errorf("%s has the headers %v", tab, got.header)
		}
	}
}

// watch opens the websocket, and returns a function that reads on until a task has a status.
func (s *running) watch() (await func(id, status string) reply) {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	s.t.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, "ws://"+s.addr+"/api/events", &websocket.DialOptions{HTTPHeader: http.Header{bearer[0]: bearer[1:]}}) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = conn.CloseNow() })
	return func(id, status string) reply {
		s.t.Helper()
		for {
			_, data, err := conn.Read(ctx)
			if err != nil {
				s.t.Fatalf("waiting for %s to be %s: %v", id, status, err)
			}
			if event := (reply{body: string(data)}); event.field("type") == "task" && event.field("task", "id") == id && event.field("task", "status") == status {
				return event
			}
		}
	}
}

func TestLifeOfTasks(t *testing.T) {
	s := launch(t, testToken, app.Config{})
	await := s.watch()
	quick := s.expect("POST /api/call", `{"name":"echo","arguments":{"message":"hi"},"async":true}`, 200, `"type":"async_task"`).field("taskId")
	if event := await(quick, "completed"); event.field("task", "result", "data") != "hi" {
		t.Errorf("event = %s", event.body)
	}
	s.expect("POST /api/tasks/"+quick+"/cancel", "", 409, `"code":"conflict"`)
	s.expect("POST /api/tasks/"+quick+"/retry", "", 409, `"code":"conflict"`)

	long := s.expect("POST /api/call", longTask, 200, `"taskId"`).field("taskId")
	await(long, "running")
	s.expect("POST /api/tasks/"+long+"/cancel", "", 200, `"status":"cancelled"`)
	again := s.expect("POST /api/tasks/"+long+"/retry", "", 200, `"retriedFrom":"`+long+`"`).field("id")
	await(again, "running")

	page := s.expect("GET /api/tasks?limit=2", "", 200, `"tasks":[{"id":"`+again)
	s.expect("GET /api/tasks?limit=2&cursor="+url.QueryEscape(page.field("cursor")), "", 200, `"tasks":[{"id":"`+quick)
	s.expect("GET /api/tasks?status=cancelled", "", 200, `"tasks":[{"id":"`+long)
	s.expect("GET /api/tasks?q=echo", "", 200, `"tasks":[{"id":"`+quick)
	s.expect("DELETE /api/tasks/"+long, "", 200, `"id":"`+long)
	s.expect("GET /api/tasks/"+long, "", 404, "not_found")
	s.expect("DELETE /api/tasks?status=completed", "", 200, `"removed":1`)
	s.expect("DELETE /api/tasks?status=all", "", 200, `"removed":1`)
	s.expect("GET /api/tasks", "", 200, `"total":0`)
}

func TestLimitsAreNamed(t *testing.T) {
	limits := app.DefaultLimits()
	limits.Body, limits.RunningTasks, limits.PendingTasks = 100, 1, 1
	s := launch(t, testToken, app.Config{Limits: limits})
	large := `{"text":"` + strings.Repeat("x", 100) + `"}`
	s.expect("POST /api/parse", large, 413, "limits.body")
	s.expect("POST /api/parse", large, 413, "limits.body", "Transfer-Encoding", "chunked")
	await := s.watch()
	await(s.expect("POST /api/call", longTask, 200, `"taskId"`).field("taskId"), "running")
	s.expect("POST /api/call", longTask, 200, `"taskId"`)
	s.expect("POST /api/call", longTask, 429, "limits.pendingTasks")
	s.expect("DELETE /api/tasks?status=all", "", 200, `"removed":2`)
}

func TestTheCopiedCurlCommandRuns(t *testing.T) {
	shell := testenv.Program(t, "sh")
	testenv.Program(t, "curl")
	s := launch(t, testToken, app.Config{})
	const message = "it's \"$HOME\" `pwd` \\n\n<b>北京</b> & !"
	form := url.Values{"method": {"echo"}, "mode": {"json"}, "as": {"curl"}, "json": {`{"message":` + document.NewString(message).String() + `}`}}
	sheet := s.expect("POST /sandbox/copy", form.Encode(), 200, "$TCT_TOKEN").body
	command := exec.CommandContext(t.Context(), shell, "-c", html.UnescapeString(regexp.MustCompile(`curl -sS[^<]*`).FindString(sheet)))
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "TCT_TOKEN=" + testToken}
	out, err := command.CombinedOutput()
	if got := (reply{body: string(out)}).field("data"); err != nil || got != message || strings.Contains(sheet, testToken) {
		t.Errorf("%s\nprinted %s, %v", command, out, err)
	}
}
