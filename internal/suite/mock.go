package suite

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

// A stage is one case's mocks and what it may really run. It is that case's [sandbox.Stage].
type stage struct {
	binding
	// forPeople lets whatever has no mocks run, as a chain's steps do.
	forPeople bool
	stepAside func()

	mu sync.Mutex
	// used counts the answers given by the sequence that starts with a mock.
	used map[*Mock]int
}

// sequence returns the mocks that answer these arguments in turn: those with the first `when` that matches,
// or else those with none.
func (s *stage) sequence(name string, arguments *document.Value) []*Mock {
	for _, mocks := range s.mocks[name] {
		var when *document.Value
		if i := slices.IndexFunc(mocks, func(m *Mock) bool { return m.When != nil && m.when.MatchesAsText(arguments) }); i >= 0 {
			when = mocks[i].When
		}
		if sequence := slices.DeleteFunc(slices.Clone(mocks), func(m *Mock) bool { return !m.When.Equal(when) }); len(sequence) > 0 {
			return sequence
		}
	}
	return nil
}

func (s *stage) mayRun(name string) bool {
	return s.real.find(name) != nil || s.forPeople && s.mocks[name] == nil
}

// mayReach reports whether some call of a method would go to the real tool.
func (s *stage) mayReach(name string) bool {
	catchAll := func(m *Mock) bool { return m.When == nil }
	return s.mayRun(name) && !slices.ContainsFunc(s.mocks[name], func(mocks []*Mock) bool { return slices.ContainsFunc(mocks, catchAll) })
}

func (s *stage) Route(method *registry.Method, arguments *document.Value) (mocked bool, refusal *registry.Failure) {
	if mocked = s.sequence(method.Name, arguments) != nil; mocked || s.mayRun(method.Name) {
		return mocked, nil
	}
	message := diag.T("%s is neither mocked nor listed under real:, so the suite did not run it.", "%s 既没有被模拟，也不在 real: 之下，因此测试套件没有运行它。", method.Name)
	if s.mocks[method.Name] != nil {
		message = diag.T("No mock of %s has a when: that matches these arguments, so the suite did not run it.", "%s 的模拟中没有与这些参数匹配的 when:，因此测试套件没有运行它。", method.Name)
	}
	return false, &registry.Failure{Code: registry.CodeDenied, Message: message}
}

func (s *stage) next(call registry.Call) *Mock {
	sequence := s.sequence(call.Method.Name, call.Arguments)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.used == nil {
		s.used = map[*Mock]int{}
	}
	s.used[sequence[0]]++
	return sequence[min(s.used[sequence[0]], len(sequence))-1]
}

// picked is the key of a context's function that is told when its call has taken its mock.
type picked struct{}

func (s *stage) Call(ctx context.Context, call registry.Call) registry.Output {
	mock := s.next(call)
	if tell, ok := ctx.Value(picked{}).(func()); ok {
		tell()
	}
	if mock.Hang || mock.Delay > 0 || mock.Retryable { // a policy may pause before a retry
		s.stepAside()
	}
	if mock.Hang {
		<-ctx.Done()
	} else if mock.Delay > 0 {
		select {
		case <-time.After(mock.Delay):
		case <-ctx.Done():
		}
	}
	if mock.Fail == "" {
		return registry.Output{Data: mock.Return.JSON()}
	}
	output := registry.Fail(cmp.Or(mock.Code, registry.CodeToolError), diag.Plain(mock.Fail))
	if output.Failure.Retryable = mock.Retryable; mock.Return != nil { // a replayed failure had data too
		output.Data = mock.Return.JSON()
	}
	return output
}
