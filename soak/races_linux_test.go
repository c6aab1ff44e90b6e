package soak

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"tct/internal/tasks"
	"tct/internal/testenv"
)

func TestCancelRacingFinish(t *testing.T) {
	s, random := newProject(t, nil).start(), rand.New(rand.NewPCG(*seed, 1))
	watcher := s.watch()
	promised := map[string]tasks.Status{}
	won := map[tasks.Status]int{}
	// The delay follows the moment at which the task ends, however fast the machine is.
	delay := 5 * time.Millisecond
	for range size.races {
		id := s.sleep(0.005)
		time.Sleep(delay + time.Duration(random.Int64N(int64(time.Millisecond))))
		switch got := s.send("POST", "/api/tasks/"+id+"/cancel", ""); got.status {
		case http.StatusOK:
			promised[id], delay = tasks.Cancelled, delay+time.Millisecond/2
		case http.StatusConflict:
			promised[id], delay = tasks.Completed, delay-time.Millisecond/2
		default:
			t.Fatalf("cancelling: %v", got)
		}
		won[promised[id]]++
	}
	t.Logf("%d races: %v", size.races, won)
	endings := watcher.catchUp(s)
	_ = s.stop(syscall.SIGKILL)
	stored := s.start().settle()
	for id, want := range promised {
		task := stored[id]
		if task.Status != want || endings[id] != want || (task.Result.Kind() == '{') != (want == tasks.Completed) {
			t.Errorf("task %s was answered as %s, announced as %s and stored as %s with %s", id, want, endings[id], task.Status, task.Result)
		}
	}
}

func TestClearRacingProgress(t *testing.T) {
	s, random := newProject(t, nil).start(), rand.New(rand.NewPCG(*seed, 2))
	watcher := s.watch()
	const atOnce = 10
	for range size.races / atOnce {
		for range atOnce {
			s.sleep(600)
		}
		time.Sleep(time.Duration(random.Int64N(int64(220 * time.Millisecond))))
		if got := s.want("DELETE", "/api/tasks?status=all"); got != fmt.Sprintf("{\"removed\":%d}\n", atOnce) {
			t.Errorf("clearing answered %s", got)
		}
	}
	// A task that ran on would hold its worker, and these would then not all start.
	for range 32 {
		s.await(s.sleep(600), tasks.Running)
	}
	s.want("DELETE", "/api/tasks?status=all")
	watcher.catchUp(s)
	s.want("DELETE", "/api/tasks?status=all")
	check(t, s.stop(syscall.SIGTERM))
	if left := s.query(`SELECT seq FROM tasks UNION ALL SELECT seq FROM task_arguments`); len(left) > 0 {
		t.Errorf("the rows %q are left", left)
	}
}

func TestReloadRacingCalls(t *testing.T) {
	testenv.Node(t)
	handler := func(version int) string {
		return fmt.Sprintf(`module.exports = () => new Promise((done) => setTimeout(done, 10, %d));`, version)
	}
	s := newProject(t, map[string]string{
		"tools/edited/tool.json": `{"name": "version", ` + anyArguments + `}`, "tools/edited/handler.js": handler(0),
	}).start()
	var calls atomic.Int64
	var finished atomic.Bool
	var callers sync.WaitGroup
	finish := func() {
		finished.Store(true)
		callers.Wait()
	}
	defer finish()
	for range 3 {
		callers.Go(func() {
			for ; !finished.Load(); calls.Add(1) {
				if got := s.call("edited", "{}", false); !got.result().Success {
					t.Errorf("a call during a reload got %v", got)
					return
				}
			}
		})
	}
	for version := 1; version <= size.reloads; version++ {
		check(t, os.WriteFile(s.path("saved"), []byte(handler(version)), 0o600))
		check(t, os.Rename(s.path("saved"), s.path("tools/edited/handler.js")))
		s.submit("edited", "{}")
		if version%2 == 0 {
			s.want("POST", "/tools/refresh")
		}
		eventually(t, func() error {
			got := s.call("edited", "{}", false)
			return unless(got.result().Data == float64(version), "version %d was saved, and a call got %v", version, got)
		})
	}
	finish()
	for _, task := range s.settle() {
		if task.Status != tasks.Completed {
			t.Errorf("a task during a reload is %s: %s", task.Status, task.Message)
		}
	}
	t.Logf("%d calls across %d reloads", calls.Load(), size.reloads)
	check(t, s.stop(syscall.SIGTERM))
	s.wantNoProcess()
}
