// Package process runs child processes with a minimal environment, and ends them with their descendants.
package process

import (
	"os/exec"
	"sync"
	"time"
)

// A descendant that left the group may hold the child's pipes open for ever.
const pipeGrace = 200 * time.Millisecond

// A Process is a running child and all that it starts. None of them outlives the child or this program.
type Process struct {
	cmd   *exec.Cmd
	group *group
	kill  sync.Once
	done  chan struct{}
}

// Start runs cmd in a group of its own. A nil cmd.Env means [BaseEnv], never this program's environment.
func Start(cmd *exec.Cmd) (*Process, error) {
	if cmd.Env == nil {
		cmd.Env = BaseEnv().List()
	}
	cmd.WaitDelay = pipeGrace
	group, err := startInGroup(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, group: group, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // State tells how it ended
		p.kill.Do(group.end)
		close(p.done)
	}()
	return p, nil
}

// Done is closed once the child has been reaped and its descendants killed.
func (p *Process) Done() <-chan struct{} { return p.done }

// Kill ends the child and its descendants, and waits until Done. It may be called at any time, and again.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // it may have ended, or left its group
	p.kill.Do(p.group.end)
	<-p.done
}

// State waits until Done and says how the child ended, such as "exit status 3".
func (p *Process) State() string {
	<-p.done
	return p.cmd.ProcessState.String()
}
