// Package process runs child processes with a minimal environment and confined writes, and ends them with their descendants.
package process

import (
	"crypto/rand"
	"os"
	"os/exec"
	"sync"
	"time"
)

// A descendant that left the group may hold the child's pipes open for ever.
const pipeGrace = 200 * time.Millisecond

// markVariable holds a value that only one child and its descendants have.
const markVariable = "SANDBOX_RUN_ID"

// A Process is a running child and all that it starts. None of them outlives the child or this program.
type Process struct {
	cmd     *exec.Cmd
	group   *group
	mark    string
	started time.Time
	// temp is the private temp folder of a confined child.
	temp string
	kill sync.Once
	done chan struct{}
}

// Start runs cmd in a group of its own, confined unless c is nil.
// A nil cmd.Env means [BaseEnv], never this program's environment.
func Start(cmd *exec.Cmd, c *Confinement) (*Process, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	if cmd.Env == nil {
		cmd.Env = BaseEnv().List()
	}
	p := &Process{cmd: cmd, mark: markVariable + "=" + rand.Text(), started: time.Now(), done: make(chan struct{})}
	cmd.Env, cmd.WaitDelay = append(cmd.Env, p.mark), pipeGrace
	var err error
	if c != nil {
		if p.temp, err = os.MkdirTemp("", "tct-tool-"); err != nil {
			return nil, err
		}
		cmd.Env = append(cmd.Env, "TMPDIR="+p.temp, "TMP="+p.temp, "TEMP="+p.temp)
	}
	if p.group, err = startInGroup(cmd, func() error { return c.launch(cmd, p.temp) }); err != nil {
		p.removeTemp()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // State tells how it ended
		p.kill.Do(p.endDescendants)
		p.removeTemp()
		close(p.done)
	}()
	return p, nil
}

func (p *Process) endDescendants() {
	p.group.end()
	p.endStrays()
}

// removeTemp leaves to the system's own cleaning what the child made unremovable.
func (p *Process) removeTemp() { _ = os.RemoveAll(p.temp) }

// Done is closed once the child has been reaped and its descendants killed.
func (p *Process) Done() <-chan struct{} { return p.done }

// Kill ends the child and its descendants, and waits until Done. It may be called at any time, and again.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended, or left its group
	p.kill.Do(p.endDescendants)
	<-p.done
}

// State waits until Done and says how the child ended, such as "exit status 3".
func (p *Process) State() string {
	<-p.done
	return p.cmd.ProcessState.String()
}
