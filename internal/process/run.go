package process

import (
	"bytes"
	"context"
	"os/exec"
	"strings"
	"time"
)

const (
	// maxLogLine is the length at which a log line is split.
	maxLogLine = 64 << 10
	tailSize   = 2000
)

// A Job is what one run of a child is given.
type Job struct {
	// Input is the whole of standard input.
	Input []byte
	// MaxOutput is the size of standard output past which the child is ended. Zero means no limit.
	MaxOutput int
	// Log gets each line of standard error, until [Run] returns. It may be nil.
	Log         func(line string)
	Confinement *Confinement
}

// A Result is what became of a [Job].
type Result struct {
	Stdout []byte
	// Stderr is the last lines of standard error.
	Stderr string
	// Success means exit status 0, and State says how the child ended, such as "exit status 3".
	Success bool
	State   string
	// TooLarge means that the child was ended for passing MaxOutput.
	TooLarge bool
	// Startup is the time that it took to start the child.
	Startup time.Duration
}

// Run runs a child to its end, and leaves none of its descendants. The error is
// ctx's own if ctx ended first, and otherwise says why the child could not start.
func Run(ctx context.Context, cmd *exec.Cmd, job Job) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	stdout, stderr := &cappedBuffer{limit: job.MaxOutput, full: make(chan struct{})}, &LineWriter{Log: job.Log}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(job.Input), stdout, stderr
	began := time.Now()
	p, err := Start(cmd, job.Confinement)
	if err != nil {
		return Result{}, err
	}
	startup := time.Since(began)
	select {
	case <-p.Done():
	case <-stdout.full:
		p.Kill()
	case <-ctx.Done():
		p.Kill()
		err = ctx.Err()
	}
	stderr.Flush()
	return Result{
		Stdout: stdout.data, Stderr: stderr.Tail(), TooLarge: stdout.overflowed,
		Success: cmd.ProcessState.Success(), State: p.State(), Startup: startup,
	}, err
}

// A cappedBuffer closes full when it is given more than limit, and drops the rest.
type cappedBuffer struct {
	data       []byte
	limit      int
	overflowed bool
	full       chan struct{}
}

func (b *cappedBuffer) Write(chunk []byte) (int, error) {
	switch {
	case b.overflowed:
	case b.limit > 0 && len(b.data)+len(chunk) > b.limit:
		b.overflowed = true
		close(b.full)
	default:
		b.data = append(b.data, chunk...)
	}
	return len(chunk), nil
}

// A LineWriter turns what a child prints into log lines, and keeps the last of them. It is for one goroutine at a time.
type LineWriter struct {
	// Log may be nil.
	Log     func(line string)
	partial []byte
	// overlong means that the rest of this line is dropped. Logged by itself, it could start inside a secret.
	overlong bool
	tail     []string
	size     int
}

// Write logs each line that is complete and not blank.
func (w *LineWriter) Write(chunk []byte) (int, error) {
	for piece := range bytes.Lines(chunk) {
		ends := piece[len(piece)-1] == '\n'
		if w.overlong {
			w.overlong = !ends
			continue
		}
		if w.partial = append(w.partial, piece...); ends {
			w.Flush()
		} else if w.overlong = len(w.partial) >= maxLogLine; w.overlong {
			w.partial = append(w.partial, "…"...)
			w.Flush()
		}
	}
	return len(chunk), nil
}

// Flush logs a last line that has no line break.
func (w *LineWriter) Flush() {
	line := strings.ToValidUTF8(string(bytes.TrimRight(w.partial, " \r\n")), "\uFFFD")
	w.partial = w.partial[:0]
	if line == "" {
		return
	}
	if w.Log != nil {
		w.Log(line)
	}
	// Lines are dropped whole, since a secret that was cut in two would not be masked.
	w.tail, w.size = append(w.tail, line), w.size+len(line)
	for w.size > tailSize && len(w.tail) > 1 {
		w.tail, w.size = w.tail[1:], w.size-len(w.tail[0])
	}
}

// Tail returns the last lines.
func (w *LineWriter) Tail() string { return strings.Join(w.tail, "\n") }
