package process

import (
	"bytes"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// Process ids cannot come full circle within wrapTime.
	wrapTime = time.Second
	// maxSweeps bounds the chase of strays that keep starting others.
	maxSweeps = 20
)

// endStrays kills the descendants that left the group. They are known by the mark in their environment.
func (p *Process) endStrays() {
	for sweep := 0; sweep < maxSweeps && p.sweep(); sweep++ {
		time.Sleep(time.Millisecond)
	}
}

// sweep reports whether it is worth looking again.
func (p *Process) sweep() (again bool) {
	proc, err := os.Open("/proc")
	if err != nil {
		return false
	}
	names, _ := proc.Readdirnames(0) // those that were read are still swept
	proc.Close()
	first, last := p.cmd.Process.Pid, newestPID()
	anyAge := last < first || time.Since(p.started) > wrapTime
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || !anyAge && (pid <= first || pid > last) {
			continue
		}
		environment, err := os.ReadFile("/proc/" + name + "/environ")
		if bytes.Contains(environment, []byte(p.mark)) {
			_ = unix.Kill(pid, unix.SIGKILL) // it may have ended
			again = true
		} else if err == nil && len(environment) == 0 && midExec(name) {
			again = true
		}
	}
	return again
}

// midExec reports whether a process has a program but no arguments yet, and so no environment to read.
func midExec(pid string) bool {
	arguments, _ := os.ReadFile("/proc/" + pid + "/cmdline")
	environment, _ := os.ReadFile("/proc/" + pid + "/environ")
	return len(environment) > 0 || len(arguments) == 0 && exists("/proc/"+pid+"/exe")
}

// newestPID returns the id that was given out last, or 0.
func newestPID() int {
	load, _ := os.ReadFile("/proc/loadavg")
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(load[bytes.LastIndexByte(load, ' ')+1:])))
	return pid
}
