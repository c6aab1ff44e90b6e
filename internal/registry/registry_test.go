package registry

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// listSource has the methods that it lists. One whose name ends in Async is asynchronous.
type listSource struct {
	identity Identity
	methods  []string
	before   func(context.Context) error
	loads    atomic.Int32
	closed   atomic.Bool
}

func listing(name string, methods ...string) *listSource {
	return &listSource{identity: NewIdentity(name, "folder", "tools/"+name), methods: methods}
}

func (s *listSource) Identity() Identity { return s.identity }

func (s *listSource) Load(ctx context.Context, _ Host) (*Tool, error) {
	s.loads.Add(1)
	if s.before != nil {
		if err := s.before(ctx); err != nil {
			return nil, err
		}
	}
	tool := &Tool{}
	for _, name := range s.methods {
		tool.Methods = append(tool.Methods, &Method{Method: name, Description: "关于 " + name, Async: strings.HasSuffix(name, "Async")})
	}
	return tool, nil
}

func (s *listSource) Call(context.Context, Call) Output { return Output{} }

func (s *listSource) Close() error {
	s.closed.Store(true)
	return nil
}

func providersOf(sources ...*listSource) (providers []Provider) {
	for _, s := range sources {
		providers = append(providers, Provider{Key: s.identity.Origin, Open: func() Source { return s }})
	}
	return providers
}

func registryOf(t *testing.T, hooks Hooks, sources ...*listSource) *Registry {
	r := New(hooks)
	t.Cleanup(func() { _ = r.Close() })
	r.Sync(providersOf(sources...))
	return r
}

func answer(method *Method, failure *Failure) string {
	if failure != nil {
		return failure.Code + ": " + failure.Message.EN
	}
	return method.Name
}

func namedSources() []*listSource {
	broken, panicking := listing("broken"), listing("panicking")
	broken.before = func(context.Context) error { return errors.New("bad manifest") }
	panicking.before = func(context.Context) error { panic("oops") }
	return []*listSource{
		listing("files", "read", "write", "v1.stat", "list_all"), listing("mail", "read", "send"), listing("weather", "forecast"),
		listing("acme.crm", "find", "add"), listing("echo", "echo"), listing("files_list", "all", "some"),
		listing("a.b", "x"), listing("a-b", "y"), broken, panicking,
	}
}

func TestResolve(t *testing.T) {
	for name, want := range map[string]string{
		"files.read": "files.read", "files_write": "files.write", "send": "mail.send", "weather": "weather.forecast", "echo": "echo.echo",
		"files.v1.stat": "files.v1.stat", "v1.stat": "files.v1.stat",
		"acme-crm.find": "acme-crm.find", "acme.crm.find": "acme-crm.find", "acme.crm_add": "acme-crm.add",
		"read":           `unknown_tool: The name "read" is ambiguous. Use "files.read" or "mail.read".`,
		"files_list_all": `unknown_tool: The name "files_list_all" is ambiguous. Use "files.list_all" or "files_list.all".`,
		"mail":           `unknown_method: The tool "mail" has 2 methods, so the call must name one. Its methods are "read", "send".`,
		"mail.sned":      `unknown_method: The tool "mail" has no method "sned". Did you mean "send"?`,
		"wether":         `unknown_tool: There is no tool or method named "wether". Did you mean "weather.forecast"?`,
		"broken":         `unavailable: The tool "broken" is unavailable: bad manifest`,
		"broken_run":     `unavailable: The tool "broken" is unavailable: bad manifest`,
		"panicking.run":  `unavailable: The tool "panicking" is unavailable: loading panicked: oops`,
		"a-b.x":          `unavailable: The tool "a-b" is unavailable: Two sources have the tool id "a-b": tools/a.b and tools/a-b. Rename one of them.`,
	} {
		r := registryOf(t, Hooks{}, namedSources()...)
		lazy, whole := answer(r.For(t.Context(), name).Resolve(name)), answer(r.All(t.Context()).Resolve(name))
		if lazy != want || whole != want {
			t.Errorf("%s:\n lazy %s\nwhole %s\n want %s", name, lazy, whole, want)
		}
	}
}

func TestResolveParts(t *testing.T) {
	for parts, want := range map[[2]string]string{
		{"acme.crm", "find"}: "acme-crm.find", {"weather", ""}: "weather.forecast", {"mail_send", ""}: "mail.send",
		{"weather", "other"}: `unknown_method: The tool "weather" has no method "other". Its methods are "forecast".`,
		{"post", "send"}:     `unknown_tool: There is no tool named "post". Did you mean "mail"?`,
	} {
		catalog := registryOf(t, Hooks{}, namedSources()...).All(t.Context())
		if got := answer(catalog.ResolveParts(parts[0], parts[1])); got != want {
			t.Errorf("%q = %s, want %s", parts, got, want)
		}
	}
}

func TestAHangingSourceHarmsOnlyItself(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow, other := listing("slow", "run"), listing("other", "run")
		slow.identity.Slow = true
		slow.before = func(ctx context.Context) error {
			<-ctx.Done()
			return ctx.Err()
		}
		r := registryOf(t, Hooks{}, slow, other, listing("files", "read"))
		if r.For(t.Context(), "files.read"); other.loads.Load() != 0 {
			t.Error("a full name started another source")
		}
		if r.For(t.Context(), "files_read"); slow.loads.Load() != 0 {
			t.Error("tool_method started a slow source")
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if catalog := r.All(ctx); !catalog.Tool("slow").Loading || catalog.Tool("other").Method("run") == nil {
			t.Errorf("catalog = %+v", catalog.Describe())
		}
	})
}

func TestReloadAndSync(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var announced atomic.Int32
		kept, dropped := listing("kept", "old"), listing("dropped", "run")
		r := registryOf(t, Hooks{Changed: func() { announced.Add(1) }}, kept, dropped)
		before := r.All(t.Context())
		time.Sleep(time.Second)
		kept.methods = []string{"new"}
		r.Sync(providersOf(kept))
		r.Reload("tools/kept")
		time.Sleep(time.Second)
		if after := r.Catalog(); after.Tool("kept").Method("new") == nil || after.Tool("dropped") != nil {
			t.Errorf("after = %+v", after.Describe())
		}
		if before.Tool("kept").Method("old") == nil {
			t.Error("the earlier catalog changed")
		}
		if !dropped.closed.Load() || kept.closed.Load() || announced.Load() != 2 {
			t.Errorf("dropped closed: %v, kept closed: %v, announcements: %d", dropped.closed.Load(), kept.closed.Load(), announced.Load())
		}
	})
}

func TestList(t *testing.T) {
	mail := listing("mail", "read", "sendAsync")
	mail.identity.Kind = "declared"
	catalog := registryOf(t, Hooks{}, mail, listing("Zip", "pack", "read", "test"), listing("empty")).All(t.Context())
	for filter, want := range map[Filter]string{
		{}:                     "empty: mail:read,sendAsync Zip:pack,read,test",
		{Order: ByMethodCount}: "Zip:pack,read,test mail:read,sendAsync empty:",
		{Query: "zip READ"}:    "Zip:read",
		{Query: "关于 pack"}:     "Zip:pack",
		{Exclude: "read zip"}:  "empty: mail:sendAsync",
		{Mode: Async}:          "mail:sendAsync",
		{Kind: "declared"}:     "mail:read,sendAsync",
		{Query: "nothing"}:     "",
	} {
		var got []string
		for _, l := range catalog.List(filter) {
			got = append(got, l.Tool.ID+":"+strings.ReplaceAll(strings.Join(fullNames(l.Methods), ","), l.Tool.ID+".", ""))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%+v = %v, want %s", filter, got, want)
		}
	}
}
