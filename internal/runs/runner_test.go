package runs

import (
	"bytes"
	"slices"
	"testing"

	"tct/internal/events"
	"tct/internal/store"
	"tct/internal/suite"
	"tct/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// idleRunner has one suite, and works on nothing that is queued.
func idleRunner(t *testing.T) (*Runner, *File) {
	t.Helper()
	db, err := store.OpenMemory(t.Context())
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"a.yaml": "cases: [{steps: [{tool: a}]}]", "definitions.yaml": "name: a"})
	r, err := Open(t.Context(), Options{DB: db, Bus: events.NewBus(), Paths: []string{dir}})
	must(t, err)
	files, err := r.Files()
	if err != nil || len(files) != 1 {
		t.Fatalf("found %d suites, want 1: %v", len(files), err)
	}
	return r, files[0]
}

func wantRuns(t *testing.T, r *Runner, file *File, want ...Status) {
	t.Helper()
	runs, err := r.Runs(t.Context(), file)
	must(t, err)
	var got []Status
	for _, run := range runs {
		got = append(got, run.Status)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("runs = %v, want %v", got, want)
	}
}

func TestAWaitingRunIsQueuedOnceAndOutlivesACrashAsInterrupted(t *testing.T) {
	r, file := idleRunner(t)
	must(t, r.Start(t.Context(), file, file))
	wantRuns(t, r, file, Pending)
	must(t, r.Cancel(t.Context(), 0))
	must(t, r.Start(t.Context(), file))
	wantRuns(t, r, file, Pending, Cancelled)
	r, err := Open(t.Context(), r.options)
	must(t, err)
	must(t, r.Start(t.Context(), file))
	wantRuns(t, r, file, Pending, Interrupted, Cancelled)
}

func TestTheOldestRunsGoWhenAllHoldTooMuch(t *testing.T) {
	r, file := idleRunner(t)
	for i, status := range []Status{Failed, Skipped, Passed} {
		run := &Run{ID: int64(i + 1), Suite: file.absolute, Status: status, bytes: KeptBytes * 2 / 5}
		must(t, r.save(t.Context(), run, []record{{Case: Case{Number: 1}, result: []byte("{}")}}))
	}
	wantRuns(t, r, file, Passed, Skipped)
	for run, want := range map[int64]int{1: 0, 2: 1} {
		if page, err := r.Cases(t.Context(), Query{Run: run, PageSize: 1}); err != nil || len(page.Cases) != want {
			t.Errorf("run %d has %d cases, want %d: %v", run, len(page.Cases), want, err)
		}
	}
}

func TestATraceWithNoRoomIsLeftOutWithANote(t *testing.T) {
	e := ended{result: &suite.CaseResult{Passed: true, Trace: &suite.Trace{User: "the question"}}}
	for room, want := range map[int]string{maxRunBytes: "the question", 10: "The trace was not kept"} {
		if c := newRecord(e, room); c.Status != Passed || !bytes.Contains(c.result, []byte(want)) {
			t.Errorf("with %d bytes of room: %s %s, want %q", room, c.Status, c.result, want)
		}
	}
}
