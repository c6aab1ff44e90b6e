//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// The guard's input ends when this program does, however it dies, and the guard then kills its group.
// Unlike a parent-death signal this reaches descendants, and works beyond Linux.
const guardScript = `trap '' HUP INT TERM; read _; kill -9 0`

// A group is a process group. Its guard leads it, which also keeps its id from being reused.
type group struct {
	id    int
	guard *exec.Cmd
}

func startInGroup(cmd *exec.Cmd, launch func() error) (*group, error) {
	g := &group{}
	// An image with no shell gets no guard; there the container ends with this program.
	if guard, err := startGuard(); err == nil {
		g.guard, g.id = guard, guard.Process.Pid
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := launch(); err != nil {
		if g.guard != nil {
			g.end()
		}
		return nil, err
	}
	if g.guard == nil {
		g.id = cmd.Process.Pid
	}
	return g, nil
}

func startGuard() (*exec.Cmd, error) {
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.Env = []string{}
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The Cmd holds the pipe open until Wait.
	if _, err := guard.StdinPipe(); err != nil {
		return nil, err
	}
	return guard, guard.Start()
}

func (g *group) end() {
	_ = syscall.Kill(-g.id, syscall.SIGKILL) // the group may be empty
	if g.guard != nil {
		_ = g.guard.Wait() // it was killed
	}
}
