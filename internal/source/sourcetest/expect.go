package sourcetest

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"tct/internal/registry"
)

// patience is how long a test waits for what should take a moment.
const patience = 15 * time.Second

// WantData checks that a call succeeded with exactly this JSON.
func WantData(t testing.TB, out registry.Output, want string) {
	t.Helper()
	if out.Failure != nil || string(out.Data) != want {
		t.Errorf("data = %.300s, failure = %+v; want %.300s", out.Data, out.Failure, want)
	}
}

// WantFailure checks that a call failed with this code, and a message that holds part.
func WantFailure(t testing.TB, out registry.Output, code, part string) {
	t.Helper()
	if f := out.Failure; f == nil || f.Code != code || !strings.Contains(f.Message.EN, part) {
		t.Errorf("failure = %+v, data = %.300s; want %s with %q", f, out.Data, code, part)
	}
}

// Eventually waits until holds is true.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Await returns the output of a call made by [Probe.Start].
func Await(t testing.TB, running <-chan registry.Output) registry.Output {
	t.Helper()
	Eventually(t, "the call returns", func() bool { return len(running) > 0 })
	return <-running
}

// WantEnded waits until the process with this id, in decimal, no longer runs.
func WantEnded(t testing.TB, pid string) {
	t.Helper()
	id, err := strconv.Atoi(pid)
	if err != nil {
		t.Fatalf("%q is no process id", pid)
	}
	Eventually(t, "process "+pid+" ends", func() bool {
		// An orphan stays a zombie in a container whose first process reaps nothing.
		if stat, _ := os.ReadFile("/proc/" + pid + "/stat"); strings.Contains(string(stat), ") Z ") {
			return true
		}
		process, err := os.FindProcess(id)
		return err != nil || process.Signal(syscall.Signal(0)) != nil
	})
}
