package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"tct/internal/diag"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *DB {
	t.Helper()
	db, err := Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	return db
}

func statement(query string, args ...any) Change {
	return Change{Apply: func(tx *Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	}}
}

func insert(hash string) Change {
	return statement(`INSERT INTO sessions (hash) VALUES (?)`, []byte(hash))
}

func column(t *testing.T, db *DB, query string) string {
	t.Helper()
	var values []string
	check(t, db.Read(t.Context(), func(row Row) error {
		values = append(values, "")
		return row.Scan(&values[len(values)-1])
	}, query))
	return strings.Join(values, " ")
}

// hold stops the writer until the returned function is called, so that what is queued meanwhile shares a transaction.
func hold(t *testing.T, db *DB) func() {
	held, release := make(chan struct{}), make(chan struct{})
	check(t, db.Enqueue(t.Context(), Change{Done: func(error) { close(held); <-release }}))
	<-held
	return func() { close(release) }
}

// together queues changes as one batch and returns their outcomes.
func together(t *testing.T, db *DB, changes ...Change) (outcomes []error) {
	release := hold(t, db)
	for _, change := range changes {
		change.Done = func(err error) { outcomes = append(outcomes, err) }
		check(t, db.Enqueue(t.Context(), change))
	}
	release()
	check(t, db.Flush(t.Context()))
	return outcomes
}

const hashes = `SELECT hash FROM sessions ORDER BY seq`

func TestCloseCommitsWhatIsQueuedInAnOddFolder(t *testing.T) {
	name := "数据 #1 %20 a&b='c'"
	if runtime.GOOS != "windows" {
		name += "?mode=ro"
	}
	dir := filepath.Join(t.TempDir(), name)
	db := open(t, dir)
	check(t, db.Enqueue(t.Context(), insert("a")))
	check(t, db.Close())
	if err := db.Write(t.Context(), insert("b")); !errors.Is(err, ErrClosed) {
		t.Errorf("write after close: %v", err)
	}
	db = open(t, dir)
	if got := column(t, db, hashes) + " " + column(t, db, `PRAGMA journal_mode`); got != "a wal" {
		t.Errorf("got %q", got)
	}
	for file, mode := range map[string]os.FileMode{"": 0o700, databaseFile: 0o600, ".gitignore": 0o600} {
		info, err := os.Stat(filepath.Join(dir, file))
		check(t, err)
		if info.Mode().IsRegular() && info.Size() == 0 || runtime.GOOS != "windows" && info.Mode().Perm() != mode {
			t.Errorf("%q has mode %v and %d bytes", file, info.Mode(), info.Size())
		}
	}
}

func TestASecondServerIsRefused(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "another tct server") {
		t.Errorf("got %v", err)
	}
}

func TestANewerSchemaIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	check(t, db.Write(t.Context(), statement(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, 1)`)))
	check(t, db.Close())
	before, err := os.ReadFile(filepath.Join(dir, databaseFile))
	check(t, err)
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "schema 9999") {
		t.Errorf("got %v", err)
	}
	after, err := os.ReadFile(filepath.Join(dir, databaseFile))
	check(t, err)
	if !bytes.Equal(before, after) {
		t.Error("the database changed")
	}
}

func TestAFailingChangeIsUndoneAlone(t *testing.T) {
	db := open(t, t.TempDir())
	halfDone := Change{Apply: func(tx *Tx) error { return errors.Join(insert("x").Apply(tx), insert("a").Apply(tx)) }}
	outcomes := together(t, db, insert("a"), halfDone, insert("b"), insert("c"))
	if outcomes[1] == nil || errors.Join(outcomes[0], outcomes[2], outcomes[3]) != nil {
		t.Errorf("outcomes: %v", outcomes)
	}
	if got := column(t, db, hashes); got != "a b c" {
		t.Errorf("stored %q", got)
	}
}

func TestAFullQueueHoldsWritersBack(t *testing.T) {
	db := open(t, t.TempDir())
	defer hold(t, db)()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := db.Enqueue(ctx, Change{Size: queueBytes}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestTheNewestSessionsAreKept(t *testing.T) {
	db, err := OpenMemory(t.Context())
	check(t, err)
	defer db.Close()
	for i := range keptSessions + 1 {
		check(t, db.AddSession(t.Context(), fmt.Append(nil, i)))
	}
	var found []bool
	for _, hash := range []string{"0", "1", "1000", ""} {
		ok, err := db.HasSession(t.Context(), []byte(hash))
		check(t, err)
		found = append(found, ok)
	}
	if !slices.Equal(found, []bool{false, true, true, false}) {
		t.Errorf("found %v", found)
	}
}

func TestABadCursorIsNamedInBothLanguages(t *testing.T) {
	_, err := ParseCursor("next")
	if !errors.Is(err, ErrCursor) || !strings.Contains(diag.From(err).ZH, `游标 "next"`) {
		t.Errorf("got %v", err)
	}
}
