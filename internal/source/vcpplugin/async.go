package vcpplugin

import (
	"bytes"
	"context"
	"io"
	"maps"
	"sync"
	"time"

	"tct/internal/diag"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/source/outcome"
)

// exitGrace is how long a plugin that has called back may take to tidy up.
const exitGrace = time.Second

// A task is one run of an asynchronous plugin.
type task struct {
	*program
	call     registry.Call
	callback *callback
	child    *process.Process
	// first gets the first reply, or nil if stdout ends or passes its limit without one.
	first chan *reply
}

func (p *program) runAsync(ctx context.Context, call registry.Call, job process.Job) registry.Output {
	callback, err := listenForCallback(p.name, job.MaxOutput)
	if err != nil {
		return cannotStart(err)
	}
	defer callback.close()
	env := maps.Clone(p.env)
	callback.announce(env)
	stdout, stdoutWriter := io.Pipe()
	cmd, stderr := process.Shell(p.dir, p.line, env), &process.LineWriter{Log: job.Log}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(job.Input), stdoutWriter, stderr
	began := time.Now()
	child, err := process.Start(cmd, job.Confinement)
	if err != nil {
		return cannotStart(err)
	}
	ended := process.Result{Startup: time.Since(began)}
	t := &task{program: p, call: call, callback: callback, child: child, first: make(chan *reply, 1)}

	var watchers sync.WaitGroup
	watchers.Go(func() {
		<-child.Done()
		stdoutWriter.Close()
	})
	watchers.Go(func() {
		var r *reply
		r, ended.Stdout = firstReply(io.LimitReader(stdout, int64(job.MaxOutput)))
		t.first <- r
		later := &process.LineWriter{Log: job.Log}
		_, _ = io.Copy(later, stdout) // neither side can fail
		later.Flush()
	})
	out, replied := t.await(ctx)
	child.Kill()
	watchers.Wait()
	stderr.Flush()

	ended.Stderr, ended.State = stderr.Tail(), child.State()
	if !replied && len(ended.Stdout) == job.MaxOutput {
		return registry.TooLarge(job.MaxOutput)
	} else if !replied {
		out = p.noReply(ended)
	}
	return p.finish(out, ended)
}

// await returns the task's outcome, or false if the plugin has given none and never will.
func (t *task) await(ctx context.Context) (out registry.Output, settled bool) {
	limit := time.NewTimer(t.timeout)
	defer limit.Stop()
	var exited <-chan struct{} // watched once the first reply is known
	for {
		select {
		case <-ctx.Done():
			return outcome.Stopped(ctx), true
		case <-t.callback.arrived:
			return t.calledBack(ctx), true
		case <-limit.C:
			return registry.Fail(registry.CodeTimeout, diag.T("The plugin gave no first reply within %s (communication.timeout), and was stopped.",
				"插件未在 %s 内给出首次回复（communication.timeout），已被终止。", t.timeout)), true
		case r := <-t.first:
			if r == nil {
				t.letExit(ctx)
				return t.orCallback(ctx, out, false)
			}
			if out = r.output(); out.Failure != nil {
				return out, true
			}
			limit.Stop()
			exited = t.child.Done()
			t.call.Progress(0, outcome.Excerpt(inspect(out.Data).Plain()))
		case <-exited:
			return t.orCallback(ctx, out, true)
		}
	}
}

// orCallback prefers a callback that came just before the plugin's exit.
func (t *task) orCallback(ctx context.Context, out registry.Output, settled bool) (registry.Output, bool) {
	select {
	case <-t.callback.arrived:
		return t.calledBack(ctx), true
	default:
		return out, settled
	}
}

func (t *task) calledBack(ctx context.Context) registry.Output {
	if t.callback.body == nil {
		return registry.TooLarge(t.callback.limit)
	}
	t.letExit(ctx)
	received := registry.Message{Text: string(bytes.ToValidUTF8(t.callback.body, []byte("\ufffd")))}
	out := callbackOutput(t.callback.body)
	out.Messages = append(out.Messages, received)
	return out
}

func (t *task) letExit(ctx context.Context) {
	select {
	case <-t.child.Done():
	case <-ctx.Done():
	case <-time.After(exitGrace):
	}
}
