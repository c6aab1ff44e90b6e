package store

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"tct/internal/diag"
)

const (
	// queueBytes bounds the memory that queued changes hold.
	queueBytes = 32 << 20
	// changeBytes is charged for every change, which also bounds their number.
	changeBytes = 16 << 10
	// linger is how long changes that nobody waits for gather before they are committed.
	linger = 10 * time.Millisecond
)

// ErrClosed is returned for a write after [DB.Close].
var ErrClosed = diag.T("the database is closed", "数据库已关闭")

// A Change is one atomic write. Its functions run on the writer's goroutine, one change after
// another in the order queued, so they must not call the [DB] or wait for anyone who does.
type Change struct {
	// Apply makes the change, and an error undoes it. It runs again if another change of its
	// transaction fails, so only its last run counts.
	Apply func(*Tx) error
	// Done, if set, is told the outcome once the transaction has ended, before the next begins.
	Done func(error)
	// Size is about how many bytes the change holds on to while it is queued.
	Size int
}

func (c Change) weight() int64 { return min(int64(c.Size)+changeBytes, queueBytes) }

// Write returns once the change is committed or has failed. ctx limits only the wait for
// room in the queue, so an error always means that nothing was written.
func (db *DB) Write(ctx context.Context, change Change) error {
	outcome := make(chan error, 1)
	if err := db.writer.add(ctx, queued{change, outcome}); err != nil {
		return err
	}
	return <-outcome
}

// Enqueue queues a change without waiting for its commit. It blocks while the queue is full.
func (db *DB) Enqueue(ctx context.Context, change Change) error {
	return db.writer.add(ctx, queued{Change: change})
}

// Flush returns once every change queued before it is done, whether or not they succeeded.
func (db *DB) Flush(ctx context.Context) error {
	return db.Write(ctx, Change{})
}

type queued struct {
	Change
	outcome chan<- error // nil if nobody waits
}

// The writer commits all that is queued in one transaction, so that one sync serves many changes.
type writer struct {
	room    *semaphore.Weighted
	arrived chan struct{} // the queue is no longer empty
	hurry   chan struct{} // someone waits for the queue
	stopped chan struct{}

	mu     sync.Mutex
	queue  []queued
	closed bool

	txMu sync.Mutex // held during a transaction
	tx   Tx
}

func startWriter(conn *sql.Conn) *writer {
	w := &writer{
		room:    semaphore.NewWeighted(queueBytes),
		arrived: make(chan struct{}, 1),
		hurry:   make(chan struct{}, 1),
		stopped: make(chan struct{}),
		tx:      newTx(conn),
	}
	go w.run()
	return w
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (w *writer) add(ctx context.Context, change queued) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if !w.room.TryAcquire(change.weight()) {
		signal(w.hurry)
		if err := w.room.Acquire(ctx, change.weight()); err != nil {
			return err
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		w.room.Release(change.weight())
		return ErrClosed
	}
	w.queue = append(w.queue, change)
	signal(w.arrived)
	if change.outcome != nil {
		signal(w.hurry)
	}
	return nil
}

// Close waits for the queued changes and closes the connection.
func (w *writer) Close() error {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	signal(w.arrived)
	signal(w.hurry)
	<-w.stopped
	w.txMu.Lock()
	defer w.txMu.Unlock()
	return w.tx.close()
}

func (w *writer) run() {
	defer close(w.stopped)
	var batch []queued
	for closed := false; !closed; {
		<-w.arrived
		select {
		case <-w.hurry:
		case <-time.After(linger):
		}
		w.mu.Lock()
		batch, w.queue, closed = w.queue, batch[:0], w.closed
		w.mu.Unlock()
		if len(batch) > 0 {
			w.commit(batch)
		}
		clear(batch)
	}
}

// commit ends every change of a batch. When one of them fails, the halves are tried apart,
// which singles it out and spares the usual case a savepoint for each change.
func (w *writer) commit(batch []queued) {
	w.txMu.Lock()
	changeFailed, err := w.tx.run(batch)
	w.txMu.Unlock()
	if changeFailed && len(batch) > 1 {
		w.commit(batch[:len(batch)/2])
		w.commit(batch[len(batch)/2:])
		return
	}
	err = explain(err)
	for _, change := range batch {
		outcome := err
		if change.Apply == nil {
			outcome = nil
		}
		if change.Done != nil {
			change.Done(outcome)
		}
		if change.outcome != nil {
			change.outcome <- outcome
		}
		w.room.Release(change.weight())
	}
}
