package cli

import (
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// served is tct serve, run in this process.
type served struct {
	Listen string `json:"listen"`
	log    strings.Builder
	stop   func()
}

func serveFrom(t *testing.T, data string) *served {
	ctx, cancel := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	s, done := &served{}, make(chan struct{})
	go func() {
		defer close(done)
		defer stdout.Close()
		Run(ctx, []string{"--listen=127.0.0.1:0", "--token=for-tests", "--json", "--log-format=json", "--data", data}, nil, stdout, &s.log)
	}()
	if err := json.UnmarshalDecode(jsontext.NewDecoder(printed), s); err != nil {
		t.Fatal(err)
	}
	s.stop = func() {
		cancel()
		_, _ = io.Copy(io.Discard, printed)
		<-done
	}
	t.Cleanup(s.stop)
	return s
}

func (s *served) expect(t *testing.T, method, path, body, want string) {
	t.Helper()
	request, _ := http.NewRequest(method, "http://"+s.Listen+path, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer for-tests")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); !strings.Contains(string(got), want) {
		t.Errorf("%s = %.600s, want %s", path, got, want)
	}
}

func TestOperatingAServer(t *testing.T) {
	t.Chdir(t.TempDir())
	exit := func(want int, args ...string) {
		t.Helper()
		if got := Run(t.Context(), args, nil, t.Output(), t.Output()); got != want {
			t.Errorf("tct %v exited %d, want %d", args, got, want)
		}
	}
	exit(exitUsage, "backup", "early.db", "--data", "live")
	s := serveFrom(t, "live")
	exit(exitOK, "health", "--listen", s.Listen)
	s.expect(t, "POST", "/api/call", `{"name":"generateTree","arguments":{"path":"/private-folder"}}`, `"denied"`)
	s.expect(t, "POST", "/api/call", `{"name":"testAsyncTask","arguments":{"duration":0.1}}`, "taskId")
	s.expect(t, "GET", "/metrics", "", `tct_calls_total{status="denied"} 1`)
	s.expect(t, "GET", "/metrics", "", `tct_tools{state="available"} 5`)

	if err := os.Mkdir("restored", 0o700); err != nil {
		t.Fatal(err)
	}
	exit(exitOK, "backup", "restored/tct.db", "--data", "live")
	exit(exitUsage, "backup", "restored/tct.db", "--data", "live")
	s.stop()
	exit(exitFailed, "health", "--listen", s.Listen)
	if log := s.log.String(); !strings.Contains(log, `"msg":"call","name":"directory-tree.generateTree","status":"denied"`) ||
		strings.Contains(log, "private-folder") || strings.Contains(log, "for-tests") {
		t.Errorf("log = %s", log)
	}
	serveFrom(t, "restored").expect(t, "GET", "/api/tasks", "", "testAsyncTask")
}

func TestVersion(t *testing.T) {
	version = "1.2.3"
	defer func() { version = "" }()
	var out strings.Builder
	if code := Run(t.Context(), []string{"--version"}, nil, &out, t.Output()); code != exitOK || out.String() != "tct 1.2.3\n" {
		t.Errorf("printed %q, and exited %d", out.String(), code)
	}
}
