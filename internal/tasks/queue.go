// Package tasks is the durable queue of calls that run in the background.
//
// Every change of state is a guarded statement on the store's writer, so SQLite settles races.
// Memory mirrors the active tasks and follows in each change's Done, which runs in commit order.
// Done takes the queue's mutex, so nothing may call the store while holding it.
package tasks

import (
	"cmp"
	"container/list"
	"context"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/events"
	"tct/internal/store"
)

// smallValue is the size up to which arguments and results travel in events and wait in memory.
const smallValue = 2 << 10

// Limits bound a [Queue]. Zero means the default.
type Limits struct {
	Running       int // 32
	Pending       int // 100,000
	ProgressLines int // 200 for each task
}

// A Queue stores tasks and runs them in the order submitted. It may be used concurrently.
type Queue struct {
	db     *store.DB
	bus    *events.Bus
	runner Runner
	limits Limits

	// lastSeq belongs to the store's writer.
	lastSeq int64
	// stopping ends when nothing new may start.
	stopping context.Context
	stop     context.CancelFunc
	// startable is nudged when a task or a worker's place becomes free.
	startable            nudge
	toAnnounce, toRecord nudge

	mu     sync.Mutex
	counts map[Status]int
	// live holds the tasks that the database has as active, and running those of them that have started.
	live, running map[string]*entry
	waiting       list.List // of *entry, oldest first
	submitting    int       // submissions that hold a place in the queue and await their commit
	secrets       map[string]secret
	workers       int
	idle          chan struct{} // closed when the last worker ends
}

// An entry is an active task in memory. The queue's mutex guards all but seq, id and masked.
type entry struct {
	seq    int64
	id     string
	masked bool
	// task has no Arguments unless they are small.
	task    Task
	place   *list.Element
	cancel  context.CancelFunc
	changed chan struct{} // made by a waiter, and closed at the next change
	removed bool
	series  *events.Series
	// unsaved is how the task ended, while the database cannot be told.
	unsaved *ending
	// Whether there is progress that no event, or no write, has carried yet.
	unannounced, unrecorded bool
}

// A secret is a task's unmasked arguments, kept for as long as it may run or be retried.
type secret struct {
	arguments jsontext.Value
	status    Status
}

// Open loads the queue in db. Tasks that were left running become interrupted, and pending
// ones wait for [Queue.Run]. A database has one queue at a time.
func Open(ctx context.Context, db *store.DB, bus *events.Bus, run Runner, limits Limits) (*Queue, error) {
	q := &Queue{
		db: db, bus: bus, runner: run,
		limits:    Limits{cmp.Or(limits.Running, 32), cmp.Or(limits.Pending, 100_000), cmp.Or(limits.ProgressLines, 200)},
		startable: newNudge(), toAnnounce: newNudge(), toRecord: newNudge(),
		counts: map[Status]int{}, live: map[string]*entry{}, running: map[string]*entry{}, secrets: map[string]secret{},
	}
	q.stopping, q.stop = context.WithCancel(context.Background())
	if err := q.load(ctx); err != nil {
		return nil, err
	}
	return q, nil
}

func (q *Queue) load(ctx context.Context) error {
	err := q.db.Write(ctx, store.Change{Apply: func(tx *store.Tx) error {
		_, err := tx.Exec(`UPDATE tasks SET status = 'interrupted', message = ?, completed_at = ? WHERE status = 'running'`,
			textInterrupted.EN, now().UnixMicro())
		return err
	}})
	if err != nil {
		return err
	}
	err = q.db.Read(ctx, func(row store.Row) error {
		var status Status
		var count int
		err := row.Scan(&status, &count, &q.lastSeq)
		q.counts[status] = count
		return err
	}, `SELECT status, count(*), (SELECT max(seq) FROM tasks) FROM tasks GROUP BY status`)
	if err != nil {
		return err
	}
	return q.db.Read(ctx, func(row store.Row) error {
		e, err := scan(row)
		if err == nil {
			q.admit(e)
		}
		return err
	}, selectTasks(`CASE WHEN length(arguments) <= ? THEN arguments END, NULL, NULL`)+` WHERE status = 'pending' ORDER BY seq`, smallValue)
}

// A transition is a change to the database and what memory does about it.
type transition struct {
	size int
	// apply reports whether the change took effect.
	apply func(*store.Tx) (bool, error)
	// committed follows a change that took effect, and failed, which may be nil, one that could
	// not be stored. Both are called with the mutex held.
	committed func()
	failed    func(error)
}

// commit waits for a transition and reports whether it took effect.
func (q *Queue) commit(ctx context.Context, t transition) (bool, error) {
	var applied, done bool
	follow := func(err error) {
		q.mu.Lock()
		defer q.mu.Unlock()
		done = true
		if err == nil && applied {
			t.committed()
		} else if err != nil && t.failed != nil {
			t.failed(err)
		}
	}
	err := q.db.Write(ctx, store.Change{Size: t.size, Done: follow, Apply: func(tx *store.Tx) (err error) {
		applied, err = t.apply(tx)
		return err
	}})
	if !done { // it was never queued
		follow(err)
	}
	return applied && err == nil, err
}

// The methods from here on keep memory in step, and are called with the mutex held.

func (q *Queue) admit(e *entry) {
	q.live[e.id], e.series = e, &events.Series{}
	e.place = q.waiting.PushBack(e)
	q.startable.send()
}

func (q *Queue) setStatus(e *entry, status Status) {
	q.counts[e.task.Status]--
	q.counts[status]++
	e.task.Status = status
	if kept, ok := q.secrets[e.id]; ok {
		q.secrets[e.id] = secret{kept.arguments, status}
	}
	if status == Completed {
		delete(q.secrets, e.id)
	}
}

// retire stops a task's work and lets go of it.
func (q *Queue) retire(e *entry) {
	delete(q.live, e.id)
	delete(q.running, e.id)
	q.waiting.Remove(e.place)
	if e.cancel != nil {
		e.cancel()
	}
}

func (q *Queue) announce(e *entry) {
	e.unannounced = false
	e.wake()
	task := e.task
	task.Log = nil
	if len(task.Result) > smallValue {
		task.Result, task.Partial = nil, true
	}
	task.Partial = task.Partial || task.Arguments == nil
	q.bus.Publish(events.Event{Type: "task", Task: task, Series: e.series})
}

func (e *entry) wake() {
	if e.changed != nil {
		close(e.changed)
		e.changed = nil
	}
}

// A nudge wakes one goroutine, and never blocks the sender.
type nudge chan struct{}

func newNudge() nudge { return make(nudge, 1) }

func (n nudge) send() {
	select {
	case n <- struct{}{}:
	default:
	}
}
