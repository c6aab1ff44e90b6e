package soak

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"tct/internal/tasks"
	"tct/internal/testenv"
)

const anyArguments = `"description": "A tool under test.", "parameters": {"type": "object"}`

// markers has two tools, a Node handler and a command, which append their arguments to a ledger as they start.
// With "linger" they wait for a child that takes ten minutes.
func markers(t *testing.T, config string) project {
	testenv.Node(t)
	return newProject(t, map[string]string{
		"tct.yaml":             "tools: [tools]\n" + config,
		"tools/node/tool.json": `{"name": "mark", ` + anyArguments + `}`,
		"tools/node/handler.js": `module.exports = async (args) => {
			require("fs").appendFileSync(__dirname + "/ledger", JSON.stringify(args) + "\n");
			if (args.linger) require("child_process").spawnSync("sleep", ["600"]);
			await new Promise((done) => setTimeout(done, 5));
			return args;
		};`,
		"tools/shell/tool.json": `{"name": "mark", "command": ["sh", "mark.sh"], ` + anyArguments + `}`,
		"tools/shell/mark.sh":   `read -r args; echo "$args" >>ledger; case $args in *linger*) trap '' TERM; sleep 600;; esac; echo "$args"`,
	})
}

var markerTools = []string{"node", "shell"}

func markIn(arguments []byte) string {
	var value map[string]string
	_ = json.Unmarshal(arguments, &value) // a tool that was killed early had no input
	return value["mark"]
}

// runs counts how often each mark reached a tool.
func (p project) runs() map[string]int {
	runs := map[string]int{}
	for _, tool := range markerTools {
		ledger, err := os.ReadFile(p.path("tools/" + tool + "/ledger"))
		check(p.t, err)
		for line := range strings.Lines(string(ledger)) {
			runs[markIn([]byte(line))]++
		}
	}
	delete(runs, "")
	return runs
}

// An attempt is a call with a mark of its own, and the answer that it got.
type attempt struct {
	tool, mark   string
	async, keyed bool
	answer       answer
}

func (a attempt) send(s *server) answer {
	var headers []string
	if a.keyed {
		headers = []string{"Idempotency-Key", a.mark}
	}
	return s.call(a.tool+".mark", fmt.Sprintf(`{"mark": %q}`, a.mark), a.async, headers...)
}

// loadUntilKilled makes calls of every kind from several clients, and kills the server after a delay.
func loadUntilKilled(s *server, round int, delay time.Duration) []attempt {
	const clients, callsEach = 8, 200
	made := make([][]attempt, clients)
	if round%2 == 0 { // the other kills come while the tools and the backlog start
		if got := s.call("node.mark", "{}", false); !got.result().Success {
			s.t.Errorf("a call after a restart got %v", got)
		}
	}
	var load sync.WaitGroup
	for c := range clients {
		load.Go(func() {
			for n := range callsEach {
				a := attempt{tool: markerTools[c%2], mark: fmt.Sprintf("%d-%d-%d", round, c, n), async: n%8 != 7, keyed: n%2 == 1}
				a.answer = a.send(s)
				if made[c] = append(made[c], a); a.answer.status == 0 {
					return
				}
			}
		})
	}
	time.Sleep(delay)
	_ = s.stop(syscall.SIGKILL)
	if status := s.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signal() != syscall.SIGKILL {
		s.t.Errorf("the server ended by itself: %v", s.cmd.ProcessState)
	}
	load.Wait()
	return slices.Concat(made...)
}

func TestKillLosesNothingAndRepeatsNothing(t *testing.T) {
	p, random := markers(t, "limits: {runningTasks: 8, workers: 2}"), rand.New(rand.NewPCG(*seed, 0))
	var attempts []attempt
	for round := range size.kills {
		attempts = append(attempts, loadUntilKilled(p.start(), round, time.Duration(random.Int64N(int64(600*time.Millisecond))))...)
		p.wantNoProcess()
		p.wantIntact()
	}

	s := p.start()
	var acknowledged []string
	var replayed, cutShort int
	for _, a := range attempts {
		if a.answer.status != 0 && !a.answer.result().Success {
			t.Errorf("%s was answered %v", a.mark, a.answer)
		}
		if id := a.answer.result().TaskID; id != "" {
			acknowledged = append(acknowledged, id)
		}
		if !a.keyed {
			continue
		}
		switch again := a.send(s); {
		case a.answer.status != 0:
			if replayed++; again.body != a.answer.body {
				t.Errorf("the key %s was answered %v, and later %v", a.mark, a.answer, again)
			}
		case again.status == http.StatusConflict:
			cutShort++
		case !again.result().Success:
			t.Errorf("the unanswered key %s got %v", a.mark, again)
		}
	}
	stored, runs := s.settle(), p.runs()
	for _, id := range acknowledged {
		if _, ok := stored[id]; !ok {
			t.Errorf("task %s was acknowledged and is lost", id)
		}
	}
	for mark, n := range runs {
		if n > 1 {
			t.Errorf("%s ran %d times", mark, n)
		}
	}
	for _, task := range stored {
		if n := runs[markIn(task.Arguments)]; task.Status != tasks.Interrupted && (task.Status != tasks.Completed || n != 1) {
			t.Errorf("task %s is %s after %d runs: %s", task.ID, task.Status, n, task.Message)
		}
	}
	counts := s.page("limit=1").Counts
	if counts.Completed == 0 || counts.Interrupted == 0 || replayed == 0 {
		t.Error("the kills did not meet the load")
	}
	t.Logf("%d kills (seed %d): %d tasks acknowledged; %d completed, %d interrupted; %d tool runs; %d keys replayed, %d cut short",
		size.kills, *seed, len(acknowledged), counts.Completed, counts.Interrupted, len(runs), replayed, cutShort)
	check(t, s.stop(syscall.SIGTERM))
	p.wantIntact()
}

// linger starts a task on each tool, and waits until both have a child.
func (s *server) linger() (ids []string) {
	for _, tool := range markerTools {
		ids = append(ids, s.submit(tool+".mark", `{"linger": "yes"}`))
	}
	eventually(s.t, func() error {
		return unless(strings.Count(fmt.Sprint(s.processes()), "sleep") == len(ids), "the tools have not started: %q", s.processes())
	})
	return ids
}

func TestKillEndsTheChildrenOfTools(t *testing.T) {
	s := markers(t, "").start()
	s.linger()
	_ = s.stop(syscall.SIGKILL)
	s.wantNoProcess()
}

func TestTerminationDrainsAndLeavesNoChild(t *testing.T) {
	s := markers(t, "limits: {runningTasks: 3}").start()
	lingering := s.linger()
	s.connect("") // a websocket that never reads must not hold the exit up
	brief, waiting := s.sleep(1), s.sleep(0)
	s.await(brief, tasks.Running)
	asked := time.Now()
	check(t, s.stop(syscall.SIGTERM))
	t.Logf("exited %.1f s after SIGTERM", time.Since(asked).Seconds())
	if left := s.processes(); len(left) > 0 {
		t.Errorf("processes are left: %q", left)
	}
	for id, want := range map[string]string{lingering[0]: "interrupted", lingering[1]: "interrupted", brief: "completed", waiting: "pending"} {
		if got := s.query(`SELECT status FROM tasks WHERE id = ?`, id); !slices.Equal(got, []string{want}) {
			t.Errorf("task %s is stored as %q, want %s", id, got, want)
		}
	}
	s.start().await(waiting, tasks.Completed)
}
