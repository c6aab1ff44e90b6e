package soak

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"tct/internal/tasks"
)

const token = "a-token-for-the-soak"

var client = &http.Client{
	Timeout:       patience,
	Transport:     &http.Transport{MaxIdleConnsPerHost: 64},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// An answer has status 0, and the cause as its body, if the server did not give a whole one.
type answer struct {
	status int
	body   string
	header http.Header
}

func (a answer) String() string { return fmt.Sprintf("%d %.300s", a.status, a.body) }

// result reads the answer to a call. It is empty for any other.
func (a answer) result() (result struct {
	Success bool   `json:"success"`
	TaskID  string `json:"taskId"`
	Data    any    `json:"data"`
}) {
	_ = json.Unmarshal([]byte(a.body), &result)
	return result
}

// send makes a request with the token, unless the headers, in pairs, replace it.
func (s *server) send(method, path, body string, headers ...string) answer {
	request, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.address+path, strings.NewReader(body))
	if err != nil {
		return answer{body: err.Error()}
	}
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	if err != nil {
		return answer{body: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return answer{body: err.Error()}
	}
	return answer{response.StatusCode, string(text), response.Header}
}

// want makes a request that must succeed, and returns its body.
func (s *server) want(method, path string, headers ...string) string {
	s.t.Helper()
	got := s.send(method, path, "", headers...)
	if got.status/100 != 2 {
		s.t.Fatalf("%s %s: %v", method, path, got)
	}
	return got.body
}

func (s *server) call(name, arguments string, async bool, headers ...string) answer {
	return s.send("POST", "/api/call", fmt.Sprintf(`{"name": %q, "arguments": %s, "async": %t}`, name, arguments, async), headers...)
}

// submit returns the id of a new task.
func (s *server) submit(name, arguments string) string {
	s.t.Helper()
	got := s.call(name, arguments, true)
	if got.result().TaskID == "" {
		s.t.Fatalf("submitting %s: %v", name, got)
	}
	return got.result().TaskID
}

// sleep submits a task that reports progress for some seconds.
func (s *server) sleep(seconds float64) string {
	s.t.Helper()
	return s.submit("testAsyncTask", fmt.Sprintf(`{"duration": %g}`, seconds))
}

func (s *server) task(id string) (task tasks.Task) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(s.want("GET", "/api/tasks/"+id)), &task))
	return task
}

func (s *server) await(id string, status tasks.Status) {
	s.t.Helper()
	eventually(s.t, func() error {
		got := s.task(id).Status
		return unless(got == status, "task %s is %s, want %s", id, got, status)
	})
}

func (s *server) page(query string) (page tasks.Page) {
	s.t.Helper()
	check(s.t, json.Unmarshal([]byte(s.want("GET", "/api/tasks?"+query)), &page))
	return page
}

// settle waits until no task is active, and returns them all by id.
func (s *server) settle() map[string]tasks.Task {
	s.t.Helper()
	eventually(s.t, func() error {
		counts := s.page("limit=1").Counts
		return unless(counts.Pending+counts.Running == 0, "tasks stay active: %+v", counts)
	})
	all := map[string]tasks.Task{}
	for page := s.page("limit=1000"); ; page = s.page("limit=1000&cursor=" + page.Cursor) {
		for _, task := range page.Tasks {
			if all[task.ID] = task; task.Status.Active() {
				s.t.Errorf("task %s is stored as %s, but not counted so", task.ID, task.Status)
			}
		}
		if page.Cursor == "" {
			if page.Counts.Total != len(all) {
				s.t.Errorf("%d tasks are counted, and %d listed", page.Counts.Total, len(all))
			}
			return all
		}
	}
}

// signIn returns the value of a new session's cookie.
func (s *server) signIn() string {
	s.t.Helper()
	got := s.send("GET", "/?token="+token, "", "Authorization", "")
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	if err != nil {
		s.t.Fatalf("signing in: %v", got)
	}
	return cookie.Value
}

// browser returns the headers of a browser that holds a session.
func (s *server) browser(session string) []string {
	_, port, _ := strings.Cut(s.address, ":")
	return []string{"Authorization", "", "Cookie", "tct_session" + port + "=" + session}
}
