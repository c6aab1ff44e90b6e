//go:build unix

package process

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"tct/internal/source/sourcetest"
)

// family prints its own id and its child's, and ignores polite signals.
const family = `trap '' TERM HUP; sleep 100 & echo $$ $!; `

// pidsOf runs start, and returns the ids that cmd prints first.
func pidsOf(t *testing.T, cmd *exec.Cmd, start func() error) []string {
	t.Helper()
	output, printed, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	cmd.Stdout = printed
	if err := start(); err != nil {
		t.Fatal(err)
	}
	printed.Close()
	line, _ := bufio.NewReader(output).ReadString('\n')
	if len(strings.Fields(line)) != 2 {
		t.Fatalf("printed %q", line)
	}
	return strings.Fields(line)
}

func TestDescendantsEndWithTheChild(t *testing.T) {
	for rest, want := range map[string]string{"wait": "signal: killed", "exit 3": "exit status 3"} {
		var p *Process
		cmd := exec.Command("sh", "-c", family+rest)
		pids := pidsOf(t, cmd, func() (err error) { p, err = Start(cmd, nil); return err })
		if rest == "wait" {
			p.Kill()
		}
		if got := p.State(); got != want {
			t.Errorf("state = %q, want %q", got, want)
		}
		sourcetest.WantEnded(t, pids[1])
	}
}

func TestNoChildOutlivesAKilledParent(t *testing.T) {
	if os.Getenv("PLAY_PARENT") != "" {
		cmd := exec.Command("sh", "-c", family+"while :; do :; done")
		cmd.Stdout = os.Stdout
		p, err := Start(cmd, nil)
		if err != nil {
			t.Fatal(err)
		}
		<-p.Done()
		return
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), "PLAY_PARENT=1")
	pids := pidsOf(t, parent, parent.Start)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	for _, pid := range pids {
		sourcetest.WantEnded(t, pid)
	}
}

func TestDefaultEnvironmentIsMinimal(t *testing.T) {
	for _, name := range []string{"TCT_TOKEN", "CLOUD_KEY", "no_proxy"} {
		t.Setenv(name, name)
	}
	var output strings.Builder
	cmd := exec.Command("sh", "-c", `echo "$TCT_TOKEN,$CLOUD_KEY,$no_proxy"`)
	cmd.Stdout = &output
	p, err := Start(cmd, nil)
	if err != nil {
		t.Fatal(err)
	}
	if <-p.Done(); output.String() != ",,no_proxy\n" {
		t.Errorf("the child saw %q", output.String())
	}
}

func TestTheRestOfAnOverlongLineIsDropped(t *testing.T) {
	var lines []string
	w := LineWriter{Log: func(line string) { lines = append(lines, line[max(0, len(line)-10):]) }}
	for _, chunk := range []string{strings.Repeat("a", maxLogLine) + "sec", "ret", "\nnext\n"} {
		_, _ = w.Write([]byte(chunk))
	}
	if got := strings.Join(lines, "|"); got != "aaaasec…|next" {
		t.Errorf("lines = %q", got)
	}
}
