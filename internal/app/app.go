// Package app reads the configuration, and is the one place where the parts are wired together.
package app

import (
	"context"
	"errors"
	"slices"
	"sync"

	"tct/internal/document"
	"tct/internal/events"
	"tct/internal/gateway"
	"tct/internal/registry"
	"tct/internal/sandbox"
	"tct/internal/source"
	"tct/internal/source/builtin"
	"tct/internal/source/mcp"
	"tct/internal/store"
	"tct/internal/tasks"
)

// An App is a registry and a sandbox over the configured sources. Until [App.Listen] it writes nothing to disk.
type App struct {
	Config   Config
	Registry *registry.Registry
	Sandbox  *sandbox.Sandbox

	bus      *events.Bus
	gateway  *gateway.Gateway
	builtins []registry.Provider

	mu        sync.Mutex
	db        *store.DB
	queue     *tasks.Queue
	stopQueue func()
}

// New finds the configured sources, and starts none of them.
func New(config Config) (*App, error) {
	a := &App{Config: config, bus: events.NewBus()}
	secrets := &sandbox.Secrets{}
	a.Registry = registry.New(registry.Hooks{
		Secret: secrets.Add,
		Mask:   secrets.Mask,
		Changed: func() {
			a.bus.Publish(events.Event{Type: "registry"})
			a.gateway.Changed()
		},
	})
	a.Registry.ExtendGlossary(config.Glossary)
	limits := config.Limits
	a.Sandbox = &sandbox.Sandbox{
		Registry: a.Registry, Secrets: secrets, Tasks: a.tasks, Policy: config.policy(),
		Limits: sandbox.Limits{
			Values:      document.Limits{Depth: limits.Nesting, Digits: limits.Digits, Count: limits.Values},
			ResultBytes: int(limits.Result), CallTimeout: limits.CallTimeout, TaskTimeout: limits.TaskTimeout,
		},
	}
	a.gateway = gateway.New(gateway.Options{Sandbox: a.Sandbox, ExposeAll: config.Expose == "all", BodyBytes: int64(limits.Body)})
	for _, tool := range builtin.Sources(builtin.Options{Roots: config.Root, Tasks: a.tasks}) {
		a.builtins = append(a.builtins, registry.Provider{Key: "builtin " + tool.Identity().ID, Open: func() registry.Source { return tool }})
	}
	if err := errors.Join(a.scan(), config.checkPolicy(a.Registry.Catalog())); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// scan makes the registry's sources those that the configured paths hold now.
func (a *App) scan() error {
	config := &a.Config
	found, err := source.Scan(config.Tools, source.Options{
		Workers: config.Limits.Workers, WorkerIdle: config.Limits.WorkerIdle, Write: config.writable, Protect: config.protected(),
	})
	servers, serversErr := mcp.Scan(config.MCP, mcp.Options{MaxResult: int(config.Limits.Result), Confine: config.confineServer})
	a.Registry.Sync(slices.Concat(a.builtins, servers, found))
	return errors.Join(err, serversErr)
}

// tasks returns the running queue. With no database open, it starts one in memory.
func (a *App) tasks(ctx context.Context) (queue *tasks.Queue, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.queue != nil {
		return a.queue, nil
	}
	if a.db == nil {
		if a.db, err = store.OpenMemory(ctx); err != nil {
			return nil, err
		}
	}
	limits := a.Config.Limits
	queue, err = tasks.Open(ctx, a.db, a.bus, a.Sandbox.RunTask,
		tasks.Limits{Running: limits.RunningTasks, Pending: limits.PendingTasks, ProgressLines: limits.ProgressLines})
	if err != nil {
		return nil, err
	}
	a.queue, a.stopQueue = queue, background(queue.Run)
	return queue, nil
}

// background runs work until the returned function is called, which waits for it.
func background(work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// Close stops running tasks, ends every source and closes the database.
func (a *App) Close() error {
	a.gateway.Close()
	a.mu.Lock()
	stopQueue, db := a.stopQueue, a.db
	a.mu.Unlock()
	if stopQueue != nil {
		stopQueue()
	}
	err := a.Registry.Close()
	if db != nil {
		err = errors.Join(err, db.Close())
	}
	return err
}
