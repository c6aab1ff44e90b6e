package tasks

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

func TestOutcomesAndTheirEvents(t *testing.T) {
	f := newFixture(t, Limits{})
	f.serve()
	subscription := f.bus.Subscribe(10)
	for _, row := range []struct {
		name    string
		status  Status
		chinese string
	}{{"echo", Completed, ""}, {"fail", Failed, "no luck"}, {"panic", Failed, "任务崩溃：oops"}, {"garble", Failed, textBadResult.ZH}} {
		task := f.get(f.wait(f.add(row.name)).ID)
		if task.Status != row.status || task.Text().ZH != row.chinese || task.StartedAt.IsZero() || task.CompletedAt.Before(task.StartedAt) {
			t.Errorf("%s: %+v", row.name, task)
		}
		var announced []Status
		for _, message := range f.take(subscription) {
			announced = append(announced, message.Task.(Task).Status)
		}
		if want := []Status{Pending, Running, row.status}; !slices.Equal(announced, want) {
			t.Errorf("%s: events %s, want %s", row.name, announced, want)
		}
	}
}

func TestAbsentFieldsAreNull(t *testing.T) {
	got, err := json.Marshal(Task{ID: "1", Status: Pending, Arguments: jsontext.Value(`{"n":1.10}`), CreatedAt: fromMicros(1e6)})
	check(t, err)
	want := `{"id":"1","name":"","arguments":{"n":1.10},"status":"pending","progress":0,"message":"","result":null,` +
		`"createdAt":"1970-01-01T00:00:01Z","retriedFrom":null,"startedAt":null,"completedAt":null}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestLargeValuesStayOutOfEvents(t *testing.T) {
	f := newFixture(t, Limits{})
	f.serve()
	subscription := f.bus.Subscribe(10)
	large := jsontext.Value(strconv.Quote(strings.Repeat("x", 100_000)))
	task := f.wait(f.must(f.Submit(t.Context(), Submission{Name: "echo", Arguments: large})).ID)
	if !slices.Equal(task.Arguments, large) || !slices.Equal(task.Result, large) {
		t.Error("the task lost its values")
	}
	for _, message := range f.take(subscription) {
		if event := message.JSON(); len(event) > 500 || !strings.Contains(string(event), `"partial":true`) {
			t.Errorf("event %.500s", event)
		}
	}
}

func TestCancelStopsTheWorkAndRetryStartsAnew(t *testing.T) {
	f := newFixture(t, Limits{Running: 1, Pending: 1})
	stop := f.serve()
	running := f.add("block")
	work := <-f.blocked
	pending := f.add("echo")
	_, err := f.Submit(t.Context(), Submission{Name: "echo"})
	refused(t, err, ErrFull, "limits.pendingTasks")
	_, err = f.Retry(t.Context(), running)
	refused(t, err, ErrState, "is running")

	f.must(f.Cancel(t.Context(), pending))
	if task := f.must(f.Cancel(t.Context(), running)); task.Status != Cancelled || work.Err() == nil {
		t.Errorf("%+v, with context error %v", task, work.Err())
	}
	_, err = f.Cancel(t.Context(), running)
	refused(t, err, ErrState, "is cancelled")
	if task := f.wait(f.must(f.Retry(t.Context(), pending)).ID); task.Status != Completed || task.RetriedFrom != pending {
		t.Errorf("retried: %+v", task)
	}
	stop()
	if task := f.get(running); task.Status != Cancelled || task.Result != nil || task.Progress != 40 {
		t.Errorf("after its late finish: %+v", task)
	}
	if task := f.get(pending); !task.StartedAt.IsZero() {
		t.Errorf("a cancelled task ran: %+v", task)
	}
	for _, id := range []string{"", "nope", "x" + running[1:]} {
		_, err = f.Get(t.Context(), id)
		refused(t, err, ErrNotFound, id)
	}
}

func TestRemovingStopsTheWork(t *testing.T) {
	f := newFixture(t, Limits{})
	f.serve()
	f.wait(f.add("echo"))
	for name, remove := range map[string]func(string) error{
		"delete": func(id string) error { _, err := f.Delete(t.Context(), id); return err },
		"clear":  func(string) error { _, err := f.Clear(t.Context(), Running); return err },
	} {
		id := f.add("block")
		work := <-f.blocked
		_, err := f.Wait(t.Context(), id, func(Task) { check(t, remove(id)) })
		refused(t, err, ErrNotFound, id)
		if work.Err() == nil {
			t.Errorf("%s left the work running", name)
		}
	}
	if removed, err := f.Clear(t.Context(), ""); removed != 1 || err != nil {
		t.Errorf("removed %d, %v", removed, err)
	}
}

func TestShutdownInterruptsAndPendingTasksRunInOrderLater(t *testing.T) {
	f := newFixture(t, Limits{Running: 1})
	stop := f.serve()
	running, crashed, first, second := f.add("block"), f.add("crashed"), f.add("echo"), f.add("echo")
	<-f.blocked
	stop()
	f.exec(`UPDATE tasks SET status = 'running' WHERE name = 'crashed'`)
	f.restart()
	if got := f.Counts(); got != (Counts{Total: 4, Pending: 2, Interrupted: 2}) {
		t.Errorf("counts: %+v", got)
	}
	f.serve()
	if a, b := f.wait(first), f.wait(second); b.Status != Completed || b.StartedAt.Before(a.CompletedAt) {
		t.Errorf("%+v, then %+v", a, b)
	}
	for _, id := range []string{running, crashed} {
		if task := f.get(id); task.Status != Interrupted || task.Text() != textInterrupted {
			t.Errorf("%+v", task)
		}
	}
}

func TestDrainLetsRunningTasksFinish(t *testing.T) {
	f := newFixture(t, Limits{Running: 1})
	f.serve()
	f.add("block")
	f.add("echo")
	<-f.blocked
	expired, cancel := context.WithCancel(t.Context())
	cancel()
	f.Drain(expired)
	close(f.proceed)
	f.Drain(t.Context())
	if got := f.Counts(); got != (Counts{Total: 2, Pending: 1, Completed: 1}) {
		t.Errorf("counts: %+v", got)
	}
}

func TestSecretsLastUntilARestart(t *testing.T) {
	f := newFixture(t, Limits{})
	stop := f.serve()
	submission := Submission{Name: "fail", Arguments: jsontext.Value(`"***"`), Unmasked: jsontext.Value(`"real"`)}
	failed := f.wait(f.must(f.Submit(t.Context(), submission)).ID).ID
	if task := f.wait(f.must(f.Retry(t.Context(), failed)).ID); string(task.Arguments)+string(task.Result) != `"***""real"` {
		t.Errorf("%+v", task)
	}
	stop()
	pending := f.must(f.Submit(t.Context(), submission)).ID
	f.restart()
	f.serve()
	if task := f.wait(pending); task.Status != Failed || task.Text() != textSecretsGone {
		t.Errorf("%+v", task)
	}
	_, err := f.Retry(t.Context(), failed)
	refused(t, err, ErrState, "secrets")
}

func TestProgressIsVisibleAtOnceAndCoalesced(t *testing.T) {
	f := newFixture(t, Limits{ProgressLines: 3})
	reporter := make(chan func(float64, string))
	f.runner = func(_ context.Context, _ Task, progress func(float64, string)) Outcome {
		reporter <- progress
		<-f.proceed
		return Outcome{}
	}
	f.serve()
	id := f.add("chatty")
	progress := <-reporter
	subscription := f.bus.Subscribe(20_000)
	for _, row := range [][2]float64{{250, 100}, {30, 30}, {math.NaN(), 30}, {-1, 30}} {
		progress(row[0], "broken \xff")
		if got, listed := f.get(id).Progress, f.list(Query{}).Tasks[0].Progress; got != row[1] || listed != row[1] {
			t.Errorf("after %v: %v, listed as %v", row[0], got, listed)
		}
	}
	for i := range 10_000 {
		progress(50, strconv.Itoa(i))
	}
	seen := 0
	for latest := ""; latest != "9999"; {
		messages := f.take(subscription)
		seen, latest = seen+len(messages), messages[len(messages)-1].Task.(Task).Message
	}
	close(f.proceed)
	f.wait(id)
	if task := f.get(id); seen >= 1000 || task.Progress != 100 || len(task.Log) != 3 || task.Log[2].Message != "9999" {
		t.Errorf("%d events, and %+v", seen, task)
	}
}

func TestListPagesThroughWhatMatches(t *testing.T) {
	f := newFixture(t, Limits{})
	f.add("Écho")
	cancelled := f.must(f.Cancel(t.Context(), f.add("a_b"))).ID
	f.add("axb")
	for query, want := range map[Query]string{
		{}: "axb a_b Écho", {Status: Pending}: "axb Écho", {Status: Failed}: "", {Text: "éCH"}: "Écho",
		{Text: "_", Brief: true}: "a_b", {Text: "%"}: "", {Text: strings.ToUpper(cancelled[:10])}: "a_b",
	} {
		var names []string
		for query.Limit = 1; ; {
			page := f.list(query)
			for _, task := range page.Tasks {
				names = append(names, task.Name)
				if (task.Arguments == nil) != query.Brief || page.Counts.Total != 3 {
					t.Errorf("%+v: %+v", query, page)
				}
			}
			if query.Cursor = page.Cursor; page.Cursor == "" {
				break
			}
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%+v: got %q, want %q", query, got, want)
		}
	}
	_, err := f.List(t.Context(), Query{Cursor: "next"})
	refused(t, err, ErrCursor, "next")
}
