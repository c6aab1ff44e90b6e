package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"tct/internal/history"
	"tct/internal/runs"
	"tct/internal/server"
	"tct/internal/source"
	"tct/internal/store"
)

// Shorter than the ten seconds that Docker waits before it kills.
const drainTime = 5 * time.Second

// A Dashboard is an app that has its database and its port.
type Dashboard struct {
	app      *App
	server   *server.Server
	listener net.Listener
	log      *slog.Logger
	observer *observer
	// requests ends when the last calls are to be cancelled.
	requests       context.Context
	cancelRequests context.CancelFunc
}

// Listen opens the database and the port. An empty token means a random one.
func (a *App) Listen(ctx context.Context, token string, log *slog.Logger) (_ *Dashboard, err error) {
	d := &Dashboard{app: a, log: log, observer: newObserver(a, log)}
	a.Sandbox.Observe = d.observer.call
	if d.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", a.Config.Listen); err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer func() {
		if err != nil {
			_ = d.listener.Close()
		}
	}()
	access, err := server.NewAccess(token, a.Config.Listen, d.listener.Addr(), a.Config.PublicURL)
	if err != nil {
		return nil, err
	}
	a.Registry.Start()
	if a.db, err = store.Open(ctx, a.Config.Data); err != nil {
		return nil, err
	}
	limits := a.Config.Limits
	a.Sandbox.History, err = history.Open(ctx, a.db, a.bus, history.Limits{Calls: limits.HistoryCalls, Bytes: int64(limits.HistorySize)})
	if err != nil {
		return nil, err
	}
	queue, err := a.tasks(ctx)
	if err != nil {
		return nil, err
	}
	suites, err := runs.Open(ctx, runs.Options{DB: a.db, Bus: a.bus, Log: log, Paths: a.Config.Suites, Suite: a.Config.SuiteOptions("page")})
	if err != nil {
		return nil, err
	}
	d.requests, d.cancelRequests = context.WithCancel(context.WithoutCancel(ctx))
	d.server = server.New(server.Options{
		Life: d.requests, Gateway: a.gateway, Metrics: d.observer,
		Access: access, Sandbox: a.Sandbox, Tasks: queue, Suites: suites, DB: a.db, Bus: a.bus, Log: log,
		SuitePaths: a.Config.Suites, BodyBytes: int64(limits.Body), PreviewBytes: int(limits.Preview),
		Refresh: func() {
			a.rescan(nil, log)
			a.Registry.ReloadTool("")
		},
	})
	return d, nil
}

// URL returns the address that signs a browser in.
func (d *Dashboard) URL() string { return d.server.Access.SignInURL() }

// Addr returns the address that is listened on.
func (d *Dashboard) Addr() net.Addr { return d.listener.Addr() }

func (a *App) rescan(changed []string, log *slog.Logger) {
	if err := a.scan(); err != nil {
		log.Warn("scanning for tools", "error", err)
	}
	a.Registry.Reload(changed...)
	a.Registry.Start()
}

// watch makes the registry follow the configured files, until the returned function is called.
func (a *App) watch(log *slog.Logger) (stop func()) {
	return background(func(ctx context.Context) {
		rescan := func(changed []string) { a.rescan(changed, log) }
		warn := func(err error) { log.Warn("watching tools", "error", err) }
		if err := source.Watch(ctx, a.Config.Tools, a.Config.mcpFiles(), rescan, warn); err != nil && ctx.Err() == nil {
			warn(err)
		}
	})
}

// Serve answers requests until ctx ends, then lets calls and tasks finish for a bounded time.
func (d *Dashboard) Serve(ctx context.Context) error {
	defer d.app.watch(d.log)()
	defer background(d.server.Suites.Run)()
	defer background(d.app.Registry.KeepIndexed)()
	defer background(d.observer.logSources)()
	defer d.cancelRequests()
	httpServer := &http.Server{
		Handler: d.server, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return d.requests },
		ErrorLog:    slog.NewLogLogger(d.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- httpServer.Serve(d.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, stopDraining := context.WithTimeout(d.requests, drainTime)
	defer stopDraining()
	var drained sync.WaitGroup
	drained.Go(func() { d.server.Tasks.Drain(draining) })
	d.app.gateway.EndStreams()
	_ = httpServer.Shutdown(draining) // what outlasts the drain is cancelled below
	drained.Wait()
	d.cancelRequests()
	d.app.gateway.Close()
	d.server.Wait(time.Second)
	if err := errors.Join(httpServer.Close(), <-failed); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
