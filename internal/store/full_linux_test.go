package store

import (
	"strings"
	"syscall"
	"testing"
)

// A limit on this process's file size makes the commit's own write fail, as a full disk does.
func TestAFailedCommitFailsItsBatchAndTheWriterRecovers(t *testing.T) {
	db := open(t, t.TempDir())
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	restore := func() { check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)) }
	defer restore()
	check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 256 << 10, Max: usual.Max}))
	outcomes := together(t, db, insert("a"), insert(strings.Repeat("b", 300<<10)))
	restore()
	for _, err := range outcomes {
		if err == nil || !strings.Contains(err.Error(), "disk is full") {
			t.Errorf("got %v", err)
		}
	}
	check(t, db.Write(t.Context(), insert("c")))
	if got := column(t, db, hashes) + " " + column(t, db, `PRAGMA integrity_check`); got != "c ok" {
		t.Errorf("got %.40q", got)
	}
}
