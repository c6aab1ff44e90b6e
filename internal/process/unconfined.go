//go:build !linux

package process

import "os/exec"

func landlockVersion() int { return 0 }

func (*Confinement) launch(cmd *exec.Cmd, _ string) error { return cmd.Start() }

// endStrays has nothing to do on Windows, where none can leave the job, and no means on other systems.
func (*Process) endStrays() {}
