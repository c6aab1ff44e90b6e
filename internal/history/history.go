// Package history keeps the most recent calls, within a number and a size.
package history

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"log/slog"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/events"
	"tct/internal/store"
)

// eventPause is the least time between two events.
const eventPause = 100 * time.Millisecond

// An Entry is one call that was made.
type Entry struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Status string `json:"status"`
	// Origin is the door that the call came through.
	Origin string `json:"origin"`
	// Browser identifies the browser whose own list holds the call, if any.
	Browser string `json:"-"`
	Raw     bool   `json:"raw"`
	// Input is the arguments as they were given.
	Input     jsontext.Value `json:"input"`
	Result    jsontext.Value `json:"result"`
	CreatedAt time.Time      `json:"createdAt"`
	// Size is the length of Result, also where that was left out. [Log.Add] works it out.
	Size int `json:"size"`
}

// NewID returns an id for an entry. Ids start with the time, so their index grows at its end.
func NewID() string {
	var id [16]byte
	binary.BigEndian.PutUint64(id[:], uint64(time.Now().UnixNano()))
	binary.BigEndian.PutUint64(id[8:], rand.Uint64())
	return hex.EncodeToString(id[:])
}

// Limits bound the history; the oldest calls go first, and the newest always stays.
type Limits struct {
	Calls int   // 10,000 if zero
	Bytes int64 // of inputs and results; 1 GiB if zero
}

// A Log is the history of calls. It may be used concurrently, and reads see every earlier [Log.Add].
type Log struct {
	db     *store.DB
	bus    *events.Bus
	limits Limits
	queued atomic.Int64 // entries that are added and not yet committed

	mu       sync.Mutex
	pausing  bool
	heldBack string // the newest id that was committed during the pause
	failing  bool
}

// Open returns the history in db, pruned to limits.
func Open(ctx context.Context, db *store.DB, bus *events.Bus, limits Limits) (*Log, error) {
	limits = Limits{Calls: cmp.Or(limits.Calls, 10_000), Bytes: cmp.Or(limits.Bytes, 1<<30)}
	l := &Log{db: db, bus: bus, limits: limits}
	if err := db.Write(ctx, store.Change{Apply: l.prune}); err != nil {
		return nil, err
	}
	return l, nil
}

// Add records a call without waiting for its row, and keeps e's Input and Result until then.
// It blocks only while the database's queue is full. A failure to store is logged.
func (l *Log) Add(e Entry) {
	if e.CreatedAt.IsZero() {
		e.CreatedAt = time.Now()
	}
	search := store.SearchKey(e.ID, e.Name)
	done := func(err error) {
		l.queued.Add(-1)
		l.report(e.ID, err)
	}
	l.queued.Add(1)
	err := l.db.Enqueue(context.Background(), store.Change{
		Size: len(e.Input) + len(e.Result),
		Done: done,
		Apply: func(tx *store.Tx) error {
			tx.Finally("prune the history", l.prune)
			return insert(tx, &e, search)
		},
	})
	if err != nil {
		done(err)
	}
}

func insert(tx *store.Tx, e *Entry, search []byte) error {
	const bytesSoFar = `coalesce((SELECT bytes_to FROM calls ORDER BY seq DESC LIMIT 1), 0)`
	_, err := tx.Exec(`INSERT INTO calls (bytes_from, bytes_to, status, search, id, name, origin, raw, created_at, size, input, result)
		VALUES (`+bytesSoFar+`, `+bytesSoFar+` + ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		int64(len(e.Input)+len(e.Result)), e.Status, search, e.ID, e.Name, e.Origin, e.Raw,
		e.CreatedAt.UnixMicro(), int64(len(e.Result)), []byte(e.Input), []byte(e.Result))
	if err == nil && e.Browser != "" {
		_, err = tx.Exec(`INSERT INTO browser_calls (seq, browser) VALUES (last_insert_rowid(), ?)`, e.Browser)
	}
	return err
}

// prune walks from the oldest call to the first that may stay, so it costs only what it removes.
func (l *Log) prune(tx *store.Tx) error {
	removed, err := tx.Exec(`DELETE FROM calls WHERE seq < coalesce(
		(SELECT seq FROM calls
			WHERE seq > (SELECT max(seq) FROM calls) - ?
			AND bytes_from >= (SELECT bytes_to FROM calls ORDER BY seq DESC LIMIT 1) - ?
			ORDER BY seq LIMIT 1),
		(SELECT max(seq) FROM calls))`, l.limits.Calls, l.limits.Bytes)
	if removed > 0 {
		_, err = tx.Exec(`DELETE FROM browser_calls WHERE seq < (SELECT min(seq) FROM calls)`)
	}
	return err
}

// report announces a stored call, or logs the first of a run of failures.
func (l *Log) report(id string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case err != nil:
		if !l.failing {
			slog.Error("calls are not being recorded in the history", "error", err)
		}
	case l.pausing:
		l.heldBack = id
	default:
		l.announce(id)
	}
	l.failing = err != nil
}

// announce publishes an event and starts the pause, at whose end the newest call is announced. l.mu is held.
func (l *Log) announce(id string) {
	l.bus.Publish(events.Event{Type: "call", ID: id})
	l.pausing, l.heldBack = true, ""
	time.AfterFunc(eventPause, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.pausing = false
		if l.heldBack != "" {
			l.announce(l.heldBack)
		}
	})
}

// Forget empties a browser's own list. The calls stay in everyone's history.
func (l *Log) Forget(ctx context.Context, browser string) error {
	return l.db.Write(ctx, store.Change{Apply: func(tx *store.Tx) error {
		_, err := tx.Exec(`DELETE FROM browser_calls WHERE browser = ?`, browser)
		return err
	}})
}
