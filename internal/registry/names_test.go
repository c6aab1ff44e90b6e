package registry

import (
	"strings"
	"testing"
)

func clashingSources() []*listSource {
	declared := listing("file", "get_weather", "shared", "math.sum", "math/sum", "天气", "气温", "9lives", "a", "taken_run", strings.Repeat("long", 30))
	declared.identity.Kind = declaredKind
	return []*listSource{declared, listing("a", "b_c", "shared"), listing("a_b", "c", "d"), listing("taken", "run"), listing("3d.工具", "画")}
}

func TestPortableNames(t *testing.T) {
	catalog := registryOf(t, Hooks{}, clashingSources()...).All(t.Context())
	want := map[string]string{
		"file.get_weather": "get_weather", "file.shared": "file_shared", "file.9lives": "file_9lives", "file.a": "file_a",
		"file.taken_run": "file_taken_run", "a.shared": "a_shared", "a_b.d": "a_b_d",
	}
	for _, method := range catalog.Methods() {
		name := catalog.PortableName(method)
		if plain, ok := want[method.Name]; !portable.MatchString(name) || ok && name != plain || !ok && catalog.byHashedName(name) != method {
			t.Errorf("%s is named %q", method.Name, name)
		}
		later := registryOf(t, Hooks{}, clashingSources()...).ForTool(t.Context(), name)
		if got, failure := later.ResolveParts(name, ""); failure != nil || got.Name != method.Name {
			t.Errorf("%q does not lead back to %s: %v, %v", name, method.Name, got, failure)
		}
	}
}

func TestAHashedNameGivesWayToARealOne(t *testing.T) {
	first := registryOf(t, Hooks{}, listing("math", "a.b")).All(t.Context())
	exported := first.PortableName(first.Methods()[0])
	catalog := registryOf(t, Hooks{}, listing("math", "a.b"), listing("other", exported)).All(t.Context())
	method := catalog.Tool("math").Methods[0]
	name := catalog.PortableName(method)
	if got, _ := catalog.Resolve(name); name == exported || got != method {
		t.Errorf("%q resolves to %v", name, got)
	}
}

func TestAHashedNameStartsNoOtherServer(t *testing.T) {
	first := registryOf(t, Hooks{}, listing("math", "a.b")).All(t.Context())
	server := listing("server", "run")
	server.identity.Slow = true
	name := first.PortableName(first.Methods()[0])
	if _, failure := registryOf(t, Hooks{}, listing("math", "a.b"), server).For(t.Context(), name).Resolve(name); failure != nil || server.loads.Load() != 0 {
		t.Errorf("failure %v, %d loads of the server", failure, server.loads.Load())
	}
}
