package soak

import (
	"bufio"
	"database/sql"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	_ "modernc.org/sqlite" // the driver

	"tct/internal/testenv"
)

type counts struct{ kills, races, reloads, sockets, tasks int }

// patience bounds every wait. It is long, since only a hang should reach it.
const patience = 90 * time.Second

var (
	seed    = flag.Uint64("seed", 1, "chooses the moments of kills and races")
	program string
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "tct-soak")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	program = filepath.Join(dir, "tct")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", program, "tct/cmd/server").CombinedOutput(); err != nil {
		log.Panicf("building the program: %v\n%s", err, output)
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until fault returns nil.
func eventually(t *testing.T, fault func() error) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		err := fault()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// A project is a folder that the program runs in.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T, files map[string]string) project {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return project{t, testenv.WriteFiles(t, dir, files)}
}

func (p project) path(name string) string { return filepath.Join(p.dir, name) }

func (p project) command() *exec.Cmd {
	cmd := exec.CommandContext(p.t.Context(), program, "serve", "--json", "--listen", "127.0.0.1:0", "--token", token, "--data", "data")
	cmd.Dir = p.dir
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "TCT_") })
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// A server is one run of the program, which ends with the test at the latest.
type server struct {
	project
	cmd     *exec.Cmd
	address string
}

func (p project) start() *server {
	p.t.Helper()
	s := &server{project: p, cmd: p.command()}
	var logged strings.Builder
	s.cmd.Stderr = &logged
	stdout, err := s.cmd.StdoutPipe()
	check(p.t, err)
	check(p.t, s.cmd.Start())
	p.t.Cleanup(func() {
		_ = s.stop(syscall.SIGKILL)
		if p.t.Failed() && logged.Len() > 0 {
			p.t.Logf("the server logged:\n%.2000s", &logged)
		}
	})
	var printed struct {
		Listen string `json:"listen"`
	}
	announcement, err := bufio.NewReader(stdout).ReadString('}')
	check(p.t, err)
	check(p.t, json.Unmarshal([]byte(announcement), &printed))
	s.address = printed.Listen
	return s
}

// stop signals the server, and returns how it exited. One that hangs is killed.
func (s *server) stop(signal syscall.Signal) error {
	defer time.AfterFunc(patience, func() { _ = s.cmd.Process.Kill() }).Stop()
	defer client.CloseIdleConnections()
	_ = s.cmd.Process.Signal(signal) // Wait tells if it had ended already
	return s.cmd.Wait()
}

// wantRefusal runs a server that must not start.
func wantRefusal(t *testing.T, cmd *exec.Cmd, cause string) {
	t.Helper()
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	check(t, cmd.Start())
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err == nil || !strings.Contains(output.String(), cause) {
		t.Errorf("the server ended with %v and said %q, want %q", err, &output, cause)
	}
}

// processes lists the commands that work in the project's folder: the server and all it started.
func (p project) processes() (commands []string) {
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir+"/", p.dir+"/") {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "comm"))
			commands = append(commands, strings.TrimSpace(string(command)))
		}
	}
	return commands
}

func (p project) wantNoProcess() {
	p.t.Helper()
	eventually(p.t, func() error { return unless(len(p.processes()) == 0, "processes are left: %q", p.processes()) })
}

func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

// query returns a statement's one column, from the database of a stopped server.
func (p project) query(statement string, args ...any) []string {
	p.t.Helper()
	return queryFile(p.t, p.path("data/tct.db"), statement, args...)
}

func queryFile(t *testing.T, path, statement string, args ...any) (column []string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	check(t, err)
	defer db.Close()
	rows, err := db.QueryContext(t.Context(), statement, args...)
	check(t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		check(t, rows.Scan(&value))
		column = append(column, value)
	}
	check(t, rows.Err())
	return column
}

// wantIntact checks a copy of the database, so that recovery from a crash is left to the next server.
func (p project) wantIntact() {
	p.t.Helper()
	dir := p.t.TempDir()
	defer os.RemoveAll(dir)
	check(p.t, os.CopyFS(dir, os.DirFS(p.path("data"))))
	if got := queryFile(p.t, filepath.Join(dir, "tct.db"), `PRAGMA integrity_check`); !slices.Equal(got, []string{"ok"}) {
		p.t.Fatalf("the integrity check says %q", got)
	}
}
