package tasks

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
)

const failUpdates = `CREATE TRIGGER fault BEFORE UPDATE ON tasks BEGIN SELECT raise(ABORT, 'no room'); END`

func TestAFailedSubmissionIsNotAcknowledged(t *testing.T) {
	f := newFixture(t, Limits{Pending: 1})
	f.exec(strings.Replace(failUpdates, "UPDATE", "INSERT", 1))
	if _, err := f.Submit(t.Context(), Submission{Name: "echo"}); err == nil || f.Counts().Total != 0 {
		t.Errorf("got %v and %+v", err, f.Counts())
	}
	f.exec(`DROP TRIGGER fault`)
	f.add("echo")
	f.checkCounts()
}

func TestATaskWhoseEndCannotBeStoredDoesNotStayRunning(t *testing.T) {
	f := newFixture(t, Limits{})
	stop := f.serve()
	id := f.add("block")
	<-f.blocked
	f.exec(failUpdates)
	later := f.add("echo")
	close(f.proceed)
	if task := f.wait(id); task.Status != Failed || !strings.Contains(task.Message, "no room") {
		t.Errorf("%+v", task)
	}
	for status, want := range map[Status]int{Pending: 1, Running: 0, Failed: 1} {
		if page := f.list(Query{Status: status}); len(page.Tasks) != want {
			t.Errorf("%s: %+v", status, page)
		}
	}
	f.exec(`DROP TRIGGER fault`)
	if task := f.wait(later); task.Status != Completed {
		t.Errorf("once writes work again: %+v", task)
	}
	f.Drain(t.Context())
	stop()
	f.checkCounts()
}

func TestRacingChangesEndInOneValidState(t *testing.T) {
	f := newFixture(t, Limits{Running: 8})
	var ran sync.Map
	f.runner = func(_ context.Context, task Task, progress func(float64, string)) Outcome {
		if _, again := ran.LoadOrStore(task.ID, true); again {
			t.Errorf("%s ran twice", task.ID)
		}
		progress(50, "half")
		return Outcome{}
	}
	stop := f.serve()
	race := func(turn int) error {
		task, err := f.Submit(t.Context(), Submission{Name: "echo"})
		if err != nil {
			return err
		}
		switch turn % 10 {
		case 0:
			_, err = f.Clear(t.Context(), Statuses[turn/10%len(Statuses)])
		case 1, 2:
			_, err = f.Delete(t.Context(), task.ID)
		default:
			_, cancelErr := f.Cancel(t.Context(), task.ID)
			if task, err = f.Wait(t.Context(), task.ID, nil); err == nil && (task.Status == Cancelled) != (cancelErr == nil) {
				t.Errorf("cancel returned %v, and the task is %s", cancelErr, task.Status)
			}
		}
		return err
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for turn := range 60 {
				if err := race(turn); err != nil && !errors.Is(err, ErrNotFound) {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	stop()
	f.checkCounts()
}
