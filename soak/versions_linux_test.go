package soak

import (
	"bytes"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/tasks"
	"tct/migrations"
)

var keep = flag.Bool("keep", false, "add the fixture of the current schema to testdata")

// A fixture describes the database beside it, as the version that wrote it showed it.
type fixture struct {
	Session string `json:"session"`
	// Answers holds JSON by its path. A later version may add keys.
	Answers map[string]jsontext.Value `json:"answers"`
	// Pages holds, by its path, a text that each page shows.
	Pages map[string]string `json:"pages"`
	// Keyed is the result of the call that has an idempotency key.
	Keyed jsontext.Value `json:"keyed"`
	// Pending and Running are the tasks that were active.
	Pending string `json:"pending"`
	Running string `json:"running"`
}

// Suite runs are stored by absolute path. A fixture has this folder in place of its project's.
const fixtureFolder = "/project"

var fixtureFiles = map[string]string{
	"tct.yaml": "limits: {runningTasks: 1}",
	"suites/greeting.yaml": `cases:
  - name: greets the world
    steps:
      - {tool: echo, params: {message: traced words}, expect: {result: traced words}}
`,
}

func (s *server) keyedCall() answer {
	return s.call("echo", `{"message": "只运行一次"}`, false, "Idempotency-Key", "kept")
}

func (p project) moveSuites(from, to string) {
	p.query(`UPDATE suite_runs SET suite = replace(suite, ?, ?)`, from, to)
}

// writeFixture uses the program until every table has rows, and keeps the database in dir.
func writeFixture(t *testing.T, dir string) {
	s := newProject(t, fixtureFiles).start()
	interrupted := s.sleep(600)
	s.await(interrupted, tasks.Running)
	_ = s.stop(syscall.SIGKILL)

	s = s.start()
	f := fixture{Session: s.signIn(), Keyed: jsontext.Value(s.keyedCall().body), Answers: map[string]jsontext.Value{}}
	s.call("echo", `{"message": "from a browser"}`, false, s.browser(f.Session)...)
	completed, failed := s.sleep(0.3), s.submit("testAsyncTask", `{"duration": 0.2, "shouldFail": true}`)
	s.await(failed, tasks.Failed)
	s.want("POST", "/suites/run")
	const trace = "/suites/trace?run=1&case=1"
	eventually(t, func() error {
		got := s.send("GET", trace, "")
		return unless(strings.Contains(got.body, "traced words"), "the trace is %v", got)
	})
	f.Running, f.Pending = s.sleep(600), s.submit("echo", `{"message": "still to run"}`)
	s.await(f.Running, tasks.Running)
	cancelled := s.sleep(600)
	s.want("POST", "/api/tasks/"+cancelled+"/cancel")

	f.Pages = map[string]string{
		"/sandbox/results": "from a browser", "/suites": "greeting.yaml",
		"/suites?suite=suites/greeting.yaml&case=1": "traced words",
	}
	f.Answers[trace] = jsontext.Value(s.want("GET", trace))
	for _, id := range []string{interrupted, completed, failed, cancelled} {
		f.Answers["/api/tasks/"+id], f.Pages["/tasks?task="+id] = jsontext.Value(s.want("GET", "/api/tasks/"+id)), id
	}
	s.want("GET", "/history") // waits for the calls' rows
	_ = s.stop(syscall.SIGKILL)
	keyed := s.query(`SELECT id FROM calls WHERE instr(input, '只运行一次')`)[0]
	f.Pages["/history?call="+keyed], f.Pages["/data?view=download&call="+keyed] = "只运行一次", "只运行一次"
	for _, table := range s.query(`SELECT name FROM sqlite_schema WHERE type = 'table'`) {
		if len(s.query(`SELECT 1 FROM `+table)) == 0 {
			t.Fatalf("the table %s has no rows; make writeFixture fill it", table)
		}
	}

	s.moveSuites(s.dir, fixtureFolder)
	s.query(`VACUUM`)
	database, err := os.ReadFile(s.path("data/tct.db"))
	check(t, err)
	if bytes.Contains(database, []byte(s.dir)) {
		t.Fatal("the database holds the path of its project")
	}
	described, err := json.Marshal(f, json.Deterministic(true), jsontext.WithIndent("  "))
	check(t, err)
	check(t, os.Mkdir(dir, 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "tct.db"), database, 0o644))
	check(t, os.WriteFile(filepath.Join(dir, "fixture.json"), append(described, '\n'), 0o644))
}

// restore makes a project whose data is a copy of the fixture in dir.
func restore(t *testing.T, dir string) (p project, f fixture) {
	p = newProject(t, fixtureFiles)
	check(t, os.CopyFS(p.path("data"), os.DirFS(dir)))
	described, err := os.ReadFile(p.path("data/fixture.json"))
	check(t, err)
	check(t, json.Unmarshal(described, &f))
	p.moveSuites(fixtureFolder, p.dir)
	p.query(`UPDATE idempotency_keys SET created_at = unixepoch() * 1000000`) // a key lasts a day
	return p, f
}

// holds reports whether got has all that want has.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, ok := got.(map[string]any)
		for key, value := range want {
			ok = ok && holds(got[key], value)
		}
		return ok
	case []any:
		got, ok := got.([]any)
		ok = ok && len(got) == len(want)
		for i, value := range want {
			ok = ok && holds(got[i], value)
		}
		return ok
	}
	return got == want
}

func wantHeld(t *testing.T, what, text string, kept jsontext.Value) {
	t.Helper()
	var got, want any
	check(t, json.Unmarshal([]byte(text), &got))
	check(t, json.Unmarshal(kept, &want))
	if !holds(got, want) {
		t.Errorf("%s is %s, and was %s", what, text, kept)
	}
}

func currentFixture(t *testing.T) string {
	steps, err := fs.Glob(migrations.Files, "*.sql")
	check(t, err)
	return fmt.Sprintf("testdata/schema-%d", len(steps))
}

func TestEarlierDatabasesOpenWhole(t *testing.T) {
	if *keep {
		writeFixture(t, currentFixture(t))
	}
	if _, err := os.Stat(currentFixture(t)); err != nil {
		t.Errorf("%v; add it with: go test ./soak -run EarlierDatabases -keep", err)
	}
	dirs, err := filepath.Glob("testdata/schema-*")
	check(t, err)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			p, f := restore(t, dir)
			s := p.start()
			for path, kept := range f.Answers {
				wantHeld(t, path, s.want("GET", path), kept)
			}
			for path, text := range f.Pages {
				if !strings.Contains(s.want("GET", path, s.browser(f.Session)...), text) {
					t.Errorf("%s does not show %q", path, text)
				}
			}
			wantHeld(t, "the keyed result", s.keyedCall().body, f.Keyed)
			s.await(f.Running, tasks.Interrupted)
			s.await(f.Pending, tasks.Completed)
			s.await(s.sleep(0), tasks.Completed)
			check(t, s.stop(syscall.SIGTERM))
			p.wantIntact()
		})
	}
}

func TestANewerDatabaseIsRefusedUntouched(t *testing.T) {
	for name, signal := range map[string]syscall.Signal{"closed": syscall.SIGTERM, "with the log of a crash": syscall.SIGKILL} {
		t.Run(name, func(t *testing.T) {
			p, _ := restore(t, currentFixture(t))
			s := p.start()
			s.settle()
			p.query(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)
			_ = s.stop(signal)
			// tct.db-shm is left out: it is an index of the log, which every reader builds anew.
			read := func() (database, log []byte, hasLog bool) {
				database, err := os.ReadFile(p.path("data/tct.db"))
				check(t, err)
				log, err = os.ReadFile(p.path("data/tct.db-wal"))
				return database, log, err == nil
			}
			database, log, hadLog := read()
			if hadLog != (signal == syscall.SIGKILL) {
				t.Fatalf("a log is left: %t", hadLog)
			}
			wantRefusal(t, p.command(), "a newer tct wrote its database (schema 9999")
			if after, logAfter, hasLog := read(); !bytes.Equal(database, after) || !bytes.Equal(log, logAfter) || hasLog != hadLog {
				t.Error("the files changed")
			}
		})
	}
}
