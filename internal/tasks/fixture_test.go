package tasks

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/events"
	"tct/internal/store"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q that mentions %q", err, kind, words)
	}
}

// A fixture is a queue on a real database, whose tasks do what their names say.
type fixture struct {
	*Queue
	t testing.TB
	// A task named "block" sends its context to blocked, and waits for that to end or for proceed.
	blocked chan context.Context
	proceed chan struct{}
}

func newFixture(t testing.TB, limits Limits) *fixture {
	db, err := store.Open(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	f := &fixture{t: t, blocked: make(chan context.Context, 10), proceed: make(chan struct{})}
	f.Queue, err = Open(t.Context(), db, events.NewBus(), f.perform, limits)
	check(t, err)
	return f
}

func (f *fixture) perform(ctx context.Context, task Task, progress func(float64, string)) Outcome {
	switch task.Name {
	case "fail":
		return Outcome{Failed: true, Message: "no luck", Result: task.Arguments}
	case "panic":
		panic("oops")
	case "garble":
		return Outcome{Result: jsontext.Value("{")}
	case "block":
		progress(40, "waiting")
		f.blocked <- ctx
		select {
		case <-ctx.Done():
		case <-f.proceed:
		}
	}
	return Outcome{Result: task.Arguments}
}

// restart opens the database anew, as the next process would.
func (f *fixture) restart() {
	q, err := Open(f.t.Context(), f.db, f.bus, f.perform, f.limits)
	check(f.t, err)
	f.Queue = q
}

// serve runs the queue until the returned function is called or the test ends.
func (f *fixture) serve() (stop func()) {
	ctx, cancel := context.WithCancel(f.t.Context())
	var group sync.WaitGroup
	q := f.Queue
	group.Go(func() { q.Run(ctx) })
	stop = func() { cancel(); group.Wait() }
	f.t.Cleanup(stop)
	return stop
}

func (f *fixture) must(task Task, err error) Task {
	f.t.Helper()
	check(f.t, err)
	return task
}

func (f *fixture) add(name string) string {
	return f.must(f.Submit(f.t.Context(), Submission{Name: name})).ID
}

func (f *fixture) get(id string) Task  { return f.must(f.Get(f.t.Context(), id)) }
func (f *fixture) wait(id string) Task { return f.must(f.Wait(f.t.Context(), id, nil)) }

func (f *fixture) list(query Query) Page {
	page, err := f.List(f.t.Context(), query)
	check(f.t, err)
	return page
}

func (f *fixture) exec(statement string) {
	check(f.t, f.db.Write(f.t.Context(), store.Change{Apply: func(tx *store.Tx) error {
		_, err := tx.Exec(statement)
		return err
	}}))
}

// checkCounts compares the counts in memory with those that the database gives a new queue.
func (f *fixture) checkCounts() {
	f.t.Helper()
	before := f.Counts()
	if f.restart(); f.Counts() != before {
		f.t.Errorf("memory had %+v, the database has %+v", before, f.Counts())
	}
}

func (f *fixture) take(subscription *events.Subscription) []*events.Message {
	f.t.Helper()
	messages, err := subscription.Take(f.t.Context())
	if err != nil {
		f.t.Fatal(err)
	}
	return messages
}
