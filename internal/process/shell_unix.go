//go:build unix

package process

import "os/exec"

// Shell prepares a command line for the system's shell. The line must come from a file, never from a call.
func Shell(dir, line string, env Env) *exec.Cmd {
	return prepare(dir, []string{"/bin/sh", "-c", line}, env)
}

// adaptScript has nothing to do where the system runs scripts itself.
func adaptScript(*exec.Cmd) {}
