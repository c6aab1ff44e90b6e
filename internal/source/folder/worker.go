package folder

import (
	"bufio"
	"context"
	"crypto/rand"
	_ "embed"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tct/internal/diag"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/source/outcome"
)

//go:embed worker.cjs
var workerScript string

const (
	// abortGrace is how long a handler has between its signal and its end.
	abortGrace = 300 * time.Millisecond
	// logGrace bounds the wait for output that a handler may have closed, or a stray process may hold open.
	logGrace = 200 * time.Millisecond
	// maxLine bounds a message's header; a longer log line is split.
	maxLine = 64 << 10
)

// A worker is one Node process, which runs one call at a time.
type worker struct {
	program *program
	env     process.Env
	process *process.Process
	channel net.Conn
	// output carries all that the process and its children print.
	output *os.File
	// mark is text that no tool holds. It ends a call's output, and tags big integers.
	mark string

	// replies has the answer to start-up or to a call, and is closed when the worker has ended.
	replies chan reply
	// logged tells that a call's output has all been read.
	logged chan struct{}
	// spoiled is set once the worker must serve no further call.
	spoiled atomic.Bool

	// These belong to whoever holds the worker. started is zero once the handler has loaded.
	started   time.Time
	idleTimer *time.Timer

	mu   sync.Mutex
	call *registry.Call
}

func startWorker(p *program) (*worker, error) {
	w := &worker{program: p, mark: rand.Text(), started: time.Now(), replies: make(chan reply, 1), logged: make(chan struct{}, 1)}
	var err error
	if w.env, err = p.environment(); err != nil {
		return nil, err
	}
	output, printed, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer printed.Close()
	cmd := exec.Command(p.node, "-", p.handler, w.mark)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = filepath.Dir(p.handler), w.env.List(), printed, printed
	// The function keeps the script's names out of the handler's global scope.
	cmd.Stdin = strings.NewReader("(function (require) {" + workerScript + "})(require)")
	if w.process, w.channel, err = process.StartWithChannel(cmd, p.confinement); err != nil {
		output.Close()
		return nil, err
	}
	w.output = output
	return w, nil
}

// serve reads from the worker until it ends, which it does at the latest with ctx.
func (w *worker) serve(ctx context.Context) {
	defer close(w.replies)
	defer context.AfterFunc(ctx, w.process.Kill)()
	var reading sync.WaitGroup
	reading.Go(w.readOutput)
	w.readMessages()
	w.spoiled.Store(true)
	// An exiting process closes the channel first, and killing it then would hide its exit status.
	select {
	case <-w.process.Done():
	case <-time.After(logGrace):
	}
	w.process.Kill()
	giveUp := time.AfterFunc(logGrace, func() { w.output.Close() })
	reading.Wait()
	giveUp.Stop()
	w.output.Close()
	w.channel.Close()
}

// run makes the call that the worker is attached to, and detaches it.
func (w *worker) run(ctx context.Context, call registry.Call) registry.Output {
	defer w.attach(nil)
	finished := make(chan struct{})
	stopWatching := context.AfterFunc(ctx, func() { w.abort(ctx, finished) })
	out := w.exchange(ctx, call)
	close(finished)
	if !stopWatching() {
		w.spoiled.Store(true) // what the call started must end with it
		out.Data, out.Failure = nil, outcome.Stopped(ctx).Failure
	}
	return out
}

func (w *worker) abort(ctx context.Context, finished <-chan struct{}) {
	// The timer comes first, because a write to a stuck worker may block.
	defer time.AfterFunc(abortGrace, w.process.Kill).Stop()
	w.send(request{Type: "abort", Code: outcome.Stopped(ctx).Failure.Code})
	<-finished
}

func (w *worker) exchange(ctx context.Context, call registry.Call) registry.Output {
	var startup time.Duration
	if !w.started.IsZero() {
		ready := w.await(call)
		startup, w.started = time.Since(w.started), time.Time{}
		if ready.Failure != nil || ctx.Err() != nil {
			ready.Startup = startup
			return ready
		}
	}
	w.send(callRequest(call, w.mark))
	out := w.await(call)
	out.Startup = startup
	return out
}

// await returns the next reply, once all that was printed before it has been logged.
func (w *worker) await(call registry.Call) registry.Output {
	handler := filepath.Base(w.program.handler)
	r, alive := <-w.replies
	if !alive {
		return registry.Fail(registry.CodeToolError, diag.T("%s ended its process before it returned (%s).",
			"%s 在返回之前结束了进程（%s）。", handler, w.process.State()))
	}
	select {
	case <-w.logged:
	case <-time.After(logGrace):
		w.spoiled.Store(true)
	}
	out := r.output(handler, call)
	if f := out.Failure; f != nil {
		f.Message = f.Message.Then(w.program.confinement.Explain(f.Message.EN))
	}
	return out
}

// attach says which call gets the worker's progress and log. Between calls the log is the host's.
func (w *worker) attach(call *registry.Call) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.call = call
}

func (w *worker) log(line string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.call != nil {
		w.call.Log(line)
	} else {
		w.program.host.Log(line)
	}
}

func (w *worker) progress(percent float64, message string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.call != nil {
		w.call.Progress(percent, message)
	}
}

func (w *worker) readOutput() {
	lines := bufio.NewReaderSize(w.output, maxLine)
	for {
		line, _, err := lines.ReadLine()
		switch {
		case err != nil:
			return
		case string(line) == w.mark:
			select {
			case w.logged <- struct{}{}:
			default:
			}
		case len(line) > 0:
			w.log(strings.ToValidUTF8(string(line), "\uFFFD"))
		}
	}
}

// secret answers secrets.get. The host learns of the value before the handler can print it.
func (w *worker) secret(name string) request {
	answer := request{Type: "secret"}
	if value, found := w.env.Lookup(name); !found {
		w.log(fmt.Sprintf(`secrets.get: %q is not set. Put it in the tool's .env, or export it and list it under "env" in tool.json.`, name))
	} else {
		if process.Maskable(value) {
			w.program.host.Secret(value)
		}
		answer.Value = &value
	}
	return answer
}
