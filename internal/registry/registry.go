package registry

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tct/internal/diag"
)

// Many loads that end together make one announcement.
const announceDelay = 25 * time.Millisecond

// A Provider makes the source that Key stands for. The key tells the same source across scans.
type Provider struct {
	Key  string
	Open func() Source
}

// Hooks are how a registry reports. Any may be nil.
type Hooks struct {
	// Changed is called soon after the catalog changes.
	Changed func()
	// Secret is given each value that a source wants masked.
	Secret func(value string)
	// Mask takes those values out of what a source says.
	Mask func(text string) string
}

// A Registry owns the sources. It loads each on first need, and is safe for concurrent use.
type Registry struct {
	hooks Hooks
	ctx   context.Context
	stop  context.CancelFunc
	work  sync.WaitGroup
	// fileSlots keeps thousands of folders from being read all at once.
	fileSlots chan struct{}
	// catalog is nil when it has to be built again.
	catalog atomic.Pointer[Catalog]
	indexer indexer
	// changes wakes [Registry.KeepIndexed].
	changes chan struct{}

	mu       sync.Mutex
	entries  []*entry
	byKey    map[string]*entry
	announce *time.Timer
}

// New returns a registry with no sources.
func New(hooks Hooks) *Registry {
	if hooks.Mask == nil {
		hooks.Mask = func(text string) string { return text }
	}
	ctx, stop := context.WithCancel(context.Background())
	return &Registry{hooks: hooks, ctx: ctx, stop: stop, fileSlots: make(chan struct{}, 2*runtime.GOMAXPROCS(0)), changes: make(chan struct{}, 1)}
}

// Sync makes these the registry's sources: it opens the new ones, unloaded, and closes those that are gone.
func (r *Registry) Sync(providers []Provider) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return
	}
	gone := r.byKey
	r.entries, r.byKey = nil, make(map[string]*entry, len(providers))
	for _, provider := range providers {
		if r.byKey[provider.Key] != nil {
			continue
		}
		e := gone[provider.Key]
		if e == nil {
			e = newEntry(r, provider)
		}
		delete(gone, provider.Key)
		r.entries, r.byKey[provider.Key] = append(r.entries, e), e
	}
	for _, e := range gone {
		r.work.Go(func() { _ = e.close() })
	}
	r.changedLocked()
}

// Reload loads the sources with these keys again, in the background.
func (r *Registry) Reload(keys ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, key := range keys {
		if e := r.byKey[key]; e != nil && e.started {
			e.loadLocked()
		}
	}
}

// ReloadTool loads the sources of one tool again, in the background. With no id, it does so for all.
func (r *Registry) ReloadTool(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.entries {
		if id == "" || e.identity.ID == id {
			e.loadLocked()
		}
	}
}

// Renew loads a tool again, which gives it new processes, and waits for that.
func (r *Registry) Renew(ctx context.Context, id string) {
	var waits []chan struct{}
	r.mu.Lock()
	for _, e := range r.entries {
		if e.identity.ID == id {
			e.loadLocked()
			waits = append(waits, e.idle)
		}
	}
	r.mu.Unlock()
	for _, idle := range waits {
		select {
		case <-idle:
		case <-ctx.Done():
		}
	}
}

// Restart closes a tool's sources, which ends their calls, and then opens and loads them afresh in the background.
func (r *Registry) Restart(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, old := range r.entries {
		if old.identity.ID != id {
			continue
		}
		e := newEntry(r, old.provider)
		r.entries[i], r.byKey[old.provider.Key], e.log = e, e, slices.Clone(old.log)
		// The old one may hold a port or a lock that the new one needs.
		e.started, e.loading, e.stale, e.idle = true, true, true, make(chan struct{})
		e.loads.Go(func() {
			_ = old.close()
			e.loadWhileStale()
		})
	}
	r.changedLocked()
}

// Start begins to load every source, and does not wait.
func (r *Registry) Start() { r.start(func(Identity) bool { return true }) }

// All returns the catalog once every source has loaded, or as it stands when ctx ends.
func (r *Registry) All(ctx context.Context) *Catalog {
	return r.await(ctx, func(Identity) bool { return true })
}

// Local is [Registry.All] that does not wait for processes and connections.
func (r *Registry) Local(ctx context.Context) *Catalog {
	return r.await(ctx, func(identity Identity) bool { return !identity.Slow })
}

// For returns a catalog in which name resolves as it would with every source loaded,
// having started no more sources than that takes.
func (r *Registry) For(ctx context.Context, name string) *Catalog {
	catalog := r.Catalog()
	if catalog.loading == 0 {
		return catalog
	}
	owners := map[string]bool{}
	for _, tool := range catalog.owners(name) {
		owners[tool.ID] = true
	}
	catalog = r.await(ctx, func(identity Identity) bool { return owners[identity.ID] })
	if methods, down := catalog.qualified(name, '.'); len(methods) > 0 || down != nil {
		return catalog
	}
	if methods, _ := catalog.qualified(name, '_'); len(methods) > 0 || catalog.byHashedName(name) != nil {
		return r.Local(ctx)
	}
	return r.All(ctx)
}

// ForTool is [Registry.For] for a call that names its tool apart from its method.
func (r *Registry) ForTool(ctx context.Context, id string) *Catalog {
	if tool := r.Catalog().Tool(id); tool != nil {
		return r.await(ctx, func(identity Identity) bool { return identity.ID == tool.ID })
	}
	return r.For(ctx, id)
}

func (r *Registry) await(ctx context.Context, wanted func(Identity) bool) *Catalog {
	if catalog := r.catalog.Load(); catalog != nil && catalog.loading == 0 {
		return catalog
	}
	for _, e := range r.start(wanted) {
		select {
		case <-e.loaded:
		case <-ctx.Done():
		case <-e.ctx.Done():
		}
	}
	return r.Catalog()
}

func (r *Registry) start(wanted func(Identity) bool) (pending []*entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.entries {
		if e.tool.Loading && wanted(e.identity) {
			if !e.started {
				e.loadLocked()
			}
			pending = append(pending, e)
		}
	}
	return pending
}

// Catalog returns the tools as they stand now, loaded or not.
func (r *Registry) Catalog() *Catalog {
	if catalog := r.catalog.Load(); catalog != nil {
		return catalog
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.catalog.Load() == nil {
		r.catalog.Store(newCatalog(r.toolsLocked(), &r.indexer))
	}
	return r.catalog.Load()
}

func (r *Registry) toolsLocked() []*Tool {
	tools := make([]*Tool, 0, len(r.entries))
	place := make(map[string]int, len(r.entries))
	for _, e := range r.entries {
		first, taken := place[e.identity.ID]
		if !taken {
			place[e.identity.ID] = len(tools)
			tools = append(tools, e.tool)
			continue
		}
		if e.identity.Disabled {
			continue
		}
		if tools[first].Disabled {
			tools[first] = e.tool
			continue
		}
		tools[first] = &Tool{Identity: tools[first].Identity, Title: e.identity.ID, Broken: true, Clash: true, Unavailable: diag.T(
			"Two sources have the tool id %q: %s and %s. Rename one of them.", "有两个来源使用了工具 ID %q：%s 和 %s。请重命名其中一个。",
			e.identity.ID, tools[first].where(), e.identity.where())}
	}
	return tools
}

func (i Identity) where() diag.Text {
	if i.Origin == "" {
		return diag.T("the %s tool", "%s 工具", i.Kind)
	}
	return diag.Plain(i.Origin)
}

func (r *Registry) changedLocked() {
	r.catalog.Store(nil)
	select {
	case r.changes <- struct{}{}:
	default:
	}
	if r.hooks.Changed == nil || r.announce != nil {
		return
	}
	r.announce = time.AfterFunc(announceDelay, func() {
		r.mu.Lock()
		r.announce = nil
		r.mu.Unlock()
		r.hooks.Changed()
	})
}

// Close ends every source and waits for them.
func (r *Registry) Close() error {
	r.mu.Lock()
	r.stop()
	entries := r.entries
	r.entries, r.byKey = nil, nil
	r.mu.Unlock()
	failures := make([]error, len(entries))
	for i, e := range entries {
		r.work.Go(func() { failures[i] = e.close() })
	}
	r.work.Wait()
	return errors.Join(failures...)
}
