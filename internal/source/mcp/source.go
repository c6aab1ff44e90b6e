package mcp

import (
	"context"
	"errors"
	"sync"
	"time"

	"tct/internal/diag"
	"tct/internal/process"
	"tct/internal/registry"
)

const (
	// changeDelay gathers a burst of list changes into one load.
	changeDelay = 20 * time.Millisecond
	firstRetry  = 500 * time.Millisecond
	lastRetry   = 30 * time.Second
	// maxRestarts is how often in a row a failing program is started unasked. A URL is tried for ever.
	maxRestarts = 8
)

var errClosed = diag.T("The connection to the MCP server was closed.", "与 MCP 服务器的连接已关闭。")

// A source is one server. It keeps a session open, and opens another when that one has ended.
type source struct {
	server      *settings
	options     Options
	identity    registry.Identity
	confinement *process.Confinement
	ctx         context.Context
	stop        context.CancelCauseFunc
	sessions    sync.WaitGroup
	// listed is the last list that the server gave. Only Load uses it.
	listed *listing

	mu      sync.Mutex
	host    registry.Host
	current *session
	// failures counts the sessions in a row that did not last.
	failures int
	timer    *time.Timer
	// asked means that the next Load is one that the source asked for.
	asked bool
}

func newSource(server *settings, o Options) *source {
	s := &source{server: server, options: o, identity: registry.NewIdentity(server.name, Kind, server.origin)}
	s.identity.Slow = true
	if o.Confine != nil && server.transport == stdio {
		s.confinement = o.Confine(s.identity.ID)
	}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	return s
}

func (s *source) Identity() registry.Identity { return s.identity }

// Load lists the tools. A load that the source did not ask for is a reconnect, and opens a new session.
func (s *source) Load(ctx context.Context, host registry.Host) (*registry.Tool, error) {
	for _, secret := range s.server.secrets() {
		host.Secret(secret)
	}
	if s.server.fault != nil {
		return nil, s.server.fault
	}
	s.mu.Lock()
	if old := s.current; old != nil && !s.asked {
		s.current, s.failures = nil, 0
		s.retireLocked(old)
	}
	s.host, s.asked = host, false
	s.mu.Unlock()

	var listed *listing
	err := s.use(ctx, func(c *session) (err error) {
		c.used.Store(true)
		listed, err = c.list(ctx)
		return err
	})
	switch {
	case err == nil:
		s.listed = listed
		for _, warning := range listed.warnings {
			host.Warn(warning)
		}
	case s.listed == nil:
		s.retry()
		return nil, err
	default:
		// The methods stay callable, so that the first call after the server's return succeeds.
		host.Warn(err)
	}
	tool := s.listed.tool()
	tool.Isolation = diag.T("A remote server: the tester does not isolate it.", "远程服务器：测试器不对其进行隔离。")
	if s.server.transport == stdio {
		tool.Isolation, tool.Confined = s.confinement.Describe()
	}
	return tool, nil
}

func (s *source) Call(ctx context.Context, call registry.Call) registry.Output {
	var x *exchange
	var startup time.Duration
	began := time.Now()
	err := s.use(ctx, func(c *session) error {
		startup, x = max(0, c.connected.Sub(began)), &exchange{progress: call.Progress}
		if c.used.CompareAndSwap(false, true) {
			s.changed() // a server that came back may have other tools
		}
		return c.call(ctx, x, call)
	})
	var output registry.Output
	if err == nil {
		output = x.output(call)
	} else {
		output.Failure = failure(ctx, err, call)
	}
	if f := output.Failure; f != nil {
		f.Message = f.Message.Then(s.confinement.Explain(f.Message.EN))
	}
	if output.Startup = startup; x != nil {
		output.Messages = x.messages
	}
	return output
}

func (s *source) Close() error {
	s.mu.Lock()
	s.stop(errClosed)
	if s.timer != nil {
		s.timer.Stop()
	}
	s.mu.Unlock()
	s.sessions.Wait()
	return nil
}

// use runs work on a live session. If the session turns out to have ended before the server
// took the request, it runs once more on a new one.
func (s *source) use(ctx context.Context, work func(*session) error) error {
	err := s.useOnce(ctx, work)
	if errors.Is(err, errStale) {
		err = s.useOnce(ctx, work)
	}
	return err
}

func (s *source) useOnce(ctx context.Context, work func(*session) error) error {
	s.mu.Lock()
	if s.ctx.Err() != nil {
		s.mu.Unlock()
		return errClosed
	}
	if s.current == nil || s.current.ctx.Err() != nil {
		s.current = s.openLocked()
	}
	c := s.current
	c.users++
	s.mu.Unlock()

	var err error
	select {
	case <-ctx.Done():
		err = ctx.Err()
	case <-c.ready:
		if err = c.fault; err == nil {
			err = work(c)
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if c.users--; s.current == c && errors.Is(err, errStale) {
		s.current = nil
	}
	if s.current != c {
		s.retireLocked(c)
	}
	return err
}

// retireLocked ends a session that is no longer the current one, unless a call still runs on it.
func (s *source) retireLocked(c *session) {
	if c.users == 0 {
		c.end(errClosed)
	}
}

func (s *source) openLocked() *session {
	c := newSession(s, s.host.Log)
	s.sessions.Go(func() {
		c.open()
		c.wait()
		if cause := context.Cause(c.ctx); !errors.Is(cause, errClosed) {
			c.log(cause.Error())
			s.lost(c)
		}
	})
	return c
}

func (s *source) lost(c *session) {
	s.mu.Lock()
	if c.fault == nil && time.Since(c.connected) > lastRetry {
		s.failures = 0
	}
	s.mu.Unlock()
	s.retry()
}

// retry asks for a load after a wait that doubles with each failure.
func (s *source) retry() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer == nil && (s.failures < maxRestarts || s.server.transport != stdio) {
		s.askLocked(min(firstRetry<<min(s.failures, maxRestarts), lastRetry))
		s.failures++
	}
}

// changed asks for a load soon.
func (s *source) changed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.timer == nil || s.timer.Stop() {
		s.askLocked(changeDelay)
	}
}

func (s *source) askLocked(wait time.Duration) {
	s.timer = time.AfterFunc(wait, func() {
		s.mu.Lock()
		due, host := !s.asked && s.ctx.Err() == nil, s.host
		s.timer, s.asked = nil, true
		s.mu.Unlock()
		if due {
			host.Changed()
		}
	})
}
