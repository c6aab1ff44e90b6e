package history

import (
	"errors"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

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

func open(t testing.TB, limits Limits) *Log {
	db, err := store.Open(t.Context(), t.TempDir())
	check(t, err)
	t.Cleanup(func() { check(t, db.Close()) })
	log, err := Open(t.Context(), db, events.NewBus(), limits)
	check(t, err)
	return log
}

// ids walks every page.
func ids(t *testing.T, log *Log, query Query) (all string) {
	for query.Limit = 2; ; {
		page, err := log.List(t.Context(), query)
		check(t, err)
		for _, e := range page.Entries {
			all += e.ID
		}
		if query.Cursor = page.Cursor; page.Cursor == "" {
			return all
		}
	}
}

func TestAnEntryReadsBackAtOnce(t *testing.T) {
	log := open(t, Limits{})
	want := Entry{ID: NewID(), Name: "a.b", Status: "success", Origin: "api", Browser: "one", Raw: true, Size: 4,
		Input: jsontext.Value(`{"z":1.10, "a":2}`), Result: jsontext.Value(`"ok"`), CreatedAt: time.UnixMicro(1234).UTC()}
	log.Add(want)
	if got, err := log.Get(t.Context(), want.ID); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	want.Input, want.Result = nil, nil
	if page, err := log.List(t.Context(), Query{MaxResult: 3}); err != nil || !reflect.DeepEqual(page.Entries, []Entry{want}) {
		t.Errorf("with a small MaxResult: %+v, %v", page, err)
	}
	if _, err := log.Get(t.Context(), "other"); !errors.Is(err, ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestFiltersAndForgetting(t *testing.T) {
	log := open(t, Limits{})
	log.Add(Entry{ID: "1", Name: "Écho", Status: "success", Browser: "one"})
	log.Add(Entry{ID: "2", Name: "get_x", Status: "error", Browser: "one"})
	log.Add(Entry{ID: "3", Name: "getax", Status: "error", Browser: "two"})
	log.Add(Entry{ID: "4", Name: "tree", Status: "success", Browser: "gone"})
	check(t, log.Forget(t.Context(), "gone"))
	for query, want := range map[Query]string{
		{}: "4321", {Browser: "one"}: "21", {Browser: "gone"}: "", {Status: "error"}: "32",
		{Text: "éCH"}: "1", {Text: "t_"}: "2", {Text: "%"}: "", {Browser: "one", Status: "error", Text: "get"}: "2",
	} {
		if got := ids(t, log, query); got != want {
			t.Errorf("%+v: got %q, want %q", query, got, want)
		}
	}
}

func TestPruning(t *testing.T) {
	for limits, want := range map[Limits]string{{Calls: 3}: "543", {Bytes: 40}: "5432", {Bytes: 39}: "543", {Bytes: 1}: "5"} {
		log := open(t, limits)
		for i := range 6 {
			log.Add(Entry{ID: strconv.Itoa(i), Browser: "one", Input: jsontext.Value("{}"), Result: jsontext.Value(strings.Repeat("1", 8))})
		}
		if all, own := ids(t, log, Query{}), ids(t, log, Query{Browser: "one"}); all != want || own != want {
			t.Errorf("%+v: kept %q and %q, want %q", limits, all, own, want)
		}
	}
}

func TestEventsAreCoalescedAndEndWithTheNewestCall(t *testing.T) {
	log := open(t, Limits{})
	subscription := log.bus.Subscribe(500)
	for i := range 1000 {
		log.Add(Entry{ID: strconv.Itoa(i)})
	}
	seen := 0
	for newest := ""; newest != "999"; {
		messages, err := subscription.Take(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		seen, newest = seen+len(messages), messages[len(messages)-1].ID
	}
	if seen >= 500 {
		t.Errorf("%d events", seen)
	}
}

func BenchmarkAdd(b *testing.B) {
	log := open(b, Limits{})
	result := jsontext.Value(`"` + strings.Repeat("x", 300) + `"`)
	b.ResetTimer()
	for range b.N {
		log.Add(Entry{ID: NewID(), Name: "echo.echo", Status: "success", Input: jsontext.Value(`{"message":"hi"}`), Result: result})
	}
	check(b, log.db.Flush(b.Context()))
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "calls/s")
}
