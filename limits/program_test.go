package limits

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	_ "tct/internal/cli" // so that a change to the program outdates a cached result
	"tct/internal/document"
	"tct/internal/testenv"
)

const (
	token = "token-of-the-limit-tests"
	// memoryCapKiB bounds the data of the program, and of each child.
	memoryCapKiB = 1 << 20
	// patience is spent only by a test that fails.
	patience = 20 * time.Second
)

// program is built without the race detector, whose own memory would not fit under the cap.
var program string

func TestMain(m *testing.M) {
	if runtime.GOOS != "linux" {
		fmt.Println("skipped: only Linux enforces the cap on memory")
		return
	}
	dir, err := os.MkdirTemp("", "tct-limits")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "tct")
	if out, err := exec.Command("go", "build", "-o", program, "tct/cmd/server").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	m.Run()
}

// files are contents by slash-separated path.
type files = map[string]string

// A project is a folder that the program runs in.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T, sets ...files) project {
	t.Parallel()
	p := project{t, t.TempDir()}
	for _, set := range sets {
		for name := range set {
			if strings.HasSuffix(name, "js") {
				testenv.Node(t)
			}
		}
		testenv.WriteFiles(t, p.dir, set)
	}
	return p
}

func (p project) command(args ...string) *exec.Cmd {
	capped := fmt.Sprintf(`ulimit -d %d && exec "$0" "$@"`, memoryCapKiB)
	command := exec.CommandContext(p.t.Context(), "sh", append([]string{"-c", capped, program}, args...)...)
	command.Dir = p.dir
	return command
}

// run checks a command's exit status and that it prints want, and returns all that it printed.
func (p project) run(line string, status int, want string) string {
	p.t.Helper()
	command := p.command(strings.Fields(line)...)
	command.Stdin = endless{}
	out, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != status || !strings.Contains(string(out), want) {
		p.t.Errorf("tct %s: want status %d and %q, got %d: %.600s", line, status, want, got, out)
	}
	return string(out)
}

// endless reads as spaces for ever.
type endless struct{}

func (endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = ' '
	}
	return len(buffer), nil
}

var logLine = regexp.MustCompile(`(?m)^time=.*\n`)

// A server is the dashboard of a project.
type server struct {
	project
	url string
	// stop ends the server, and returns its log.
	stop func() string
}

func (p project) serve() *server {
	p.t.Helper()
	var log strings.Builder
	command := p.command("serve", "--listen", "127.0.0.1:0", "--token", token)
	command.Stderr, command.WaitDelay = &log, patience
	command.Cancel = func() error { return nil } // stop ends it
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		p.t.Fatal(err)
	}
	s := &server{project: p, stop: sync.OnceValue(func() string {
		http.DefaultClient.CloseIdleConnections()
		_ = command.Process.Signal(os.Interrupt)
		if _ = command.Wait(); !command.ProcessState.Success() {
			p.t.Errorf("the server ended with %s: %.3000s", command.ProcessState, logLine.ReplaceAllString(log.String(), ""))
		}
		return log.String()
	})}
	p.t.Cleanup(func() { s.stop() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if s.url = regexp.MustCompile(`http://[\d.:]+`).FindString(line); s.url == "" {
		p.t.Fatalf("the server printed %q", line)
	}
	return s
}

// send makes the request "METHOD /path".
func (s *server) send(route string, body io.Reader) (status int, answer string) {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+path, body)
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatalf("%s: %v", route, err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body) // a short answer fails the caller's check
	return response.StatusCode, string(text)
}

func (s *server) expect(route, body string, status int, want string) string {
	s.t.Helper()
	got, answer := s.send(route, strings.NewReader(body))
	if got != status || !strings.Contains(answer, want) {
		s.t.Errorf("%s %.80s: want %d and %q, got %d: %.400s", route, body, status, want, got, answer)
	}
	return answer
}

// await asks until the answer holds want.
func (s *server) await(route, want string) (answer string) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, answer = s.send(route, nil); strings.Contains(answer, want) {
			return answer
		}
	}
	s.t.Fatalf("%s: want %q, got %.3000s", route, want, answer)
	return ""
}

func (s *server) call(name, arguments, want string) string {
	s.t.Helper()
	return s.expect("POST /api/call", `{"name": "`+name+`", "arguments": `+arguments+`}`, http.StatusOK, want)
}

// submit starts a task and returns its id.
func (s *server) submit(name, arguments string) string {
	s.t.Helper()
	return field(s.expect("POST /api/call", `{"async": true, "name": "`+name+`", "arguments": `+arguments+`}`, http.StatusOK, "taskId"), "taskId")
}

// recentCalls returns the ids in the history, once the call that holds last has reached it.
func (s *server) recentCalls(last string) (ids []string) {
	s.t.Helper()
	for _, match := range regexp.MustCompile(`href="/history\?call=([^"]+)"`).FindAllStringSubmatch(s.await("GET /history", last), -1) {
		ids = append(ids, match[1])
	}
	return ids
}

func field(text string, keys ...string) string {
	value, _ := document.ParseJSON(text)
	return value.Get(keys...).Plain()
}

// nodeTool is a tool whose one method, named as it is, has this body.
func nodeTool(name, body string) files {
	return files{
		"tools/" + name + "/tool.json":  `{"name": "` + name + `", "parameters": {"type": "object"}}`,
		"tools/" + name + "/handler.js": "module.exports = async (args, { progress }) => {" + body + "};",
	}
}
