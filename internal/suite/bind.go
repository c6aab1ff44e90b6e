package suite

import (
	"context"
	"maps"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

// A scope is a set of tool ids and methods' full names.
type scope map[string]*document.Value

// find returns the place in the file that puts a method in the scope, or nil.
func (s scope) find(name string) *document.Value {
	if at := s[name]; at != nil {
		return at
	}
	id, _, _ := strings.Cut(name, ".")
	return s[id]
}

// A binding is a setting whose names have been resolved.
type binding struct {
	// mocks are by full name. The first list that has an answer for a call gives it.
	mocks       map[string][][]*Mock
	real, never scope
}

// A binder resolves a suite's names, so that a wrong one stops it before any case runs.
type binder struct {
	ctx      context.Context
	file     *document.File
	registry *registry.Registry
}

func (b binder) resolve(name string) (*registry.Method, *registry.Failure) {
	return b.registry.For(b.ctx, name).Resolve(name)
}

// scope adds the names in a list of the file to a wider scope.
func (b binder) scope(wider scope, list *document.Value) (scope, error) {
	if list.Type() <= document.Null {
		return wider, nil
	}
	items, names := list.Items, scope{}
	if list.Kind != document.Array {
		items = []*document.Value{list}
	}
	maps.Copy(names, wider)
	for _, item := range items {
		method, failure := b.resolve(item.Text)
		switch tool := b.registry.Catalog().Tool(item.Text); {
		case failure == nil && (tool == nil || len(tool.Methods) == 1):
			names[method.Name] = item
		case tool != nil && (failure == nil || failure.Code != registry.CodeUnknownTool):
			names[tool.ID] = item
		case failure.Code == registry.CodeUnavailable: // its calls will say so
			names[item.Text] = item
		default:
			return nil, b.file.Error(item, failure.Message)
		}
	}
	return names, nil
}

// overlay puts mocks ahead of those that a binding has.
func (b binding) overlay(mocks map[string][]*Mock) binding {
	if len(mocks) == 0 {
		return b
	}
	layered := make(map[string][][]*Mock, len(b.mocks)+len(mocks))
	maps.Copy(layered, b.mocks)
	for name, list := range mocks {
		layered[name] = slices.Concat([][]*Mock{list}, layered[name])
	}
	b.mocks = layered
	return b
}

func (b binder) setting(wider binding, s *Setting) (bound binding, err error) {
	mocks := make(map[string][]*Mock, len(s.Mocks))
	for _, member := range s.At.Get("mocks").Fields() {
		method, failure := b.resolve(member.Key)
		if failure != nil {
			return bound, b.file.ErrorAt(member.KeySpan.Start, failure.Message)
		}
		if mocks[method.Name] != nil {
			return bound, b.file.ErrorAt(member.KeySpan.Start, diag.T("%s is mocked twice, under two names", "%s 以两个名称被模拟了两次", method.Name))
		}
		mocks[method.Name] = s.Mocks[member.Key]
	}
	bound = wider.overlay(mocks)
	bound.real, err = b.scope(wider.real, s.At.Get("real"))
	return bound, err
}

func (b binder) bindCase(wider binding, c *Case) (bound binding, err error) {
	if bound, err = b.setting(wider, &c.Setting); err != nil || c.Expect == nil {
		return bound, err
	}
	// An expected name may be unknown on purpose: the model's call to it is what is tested.
	for _, call := range c.Expect.Calls {
		if method, _ := b.registry.For(b.ctx, call.Name).Terse().Resolve(call.Name); method != nil {
			call.method = method.Name
		}
	}
	bound.never, err = b.scope(nil, c.Expect.At.Get("never"))
	return bound, err
}
