package events

import (
	"errors"
	"slices"
	"strconv"
	"testing"
)

func take(t *testing.T, s *Subscription) []*Message {
	t.Helper()
	messages, err := s.Take(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return messages
}

func ids(messages []*Message) (ids []string) {
	for _, message := range messages {
		ids = append(ids, message.ID)
	}
	return ids
}

func TestASlowSubscriberIsDroppedAndTheRestKeepOrder(t *testing.T) {
	bus := NewBus()
	slow, fast := bus.Subscribe(2), bus.Subscribe(4)
	want := []string{"a", "b", "c", "d"}
	for _, id := range want {
		bus.Publish(Event{ID: id})
	}
	if got := ids(take(t, fast)); !slices.Equal(got, want) {
		t.Errorf("received %v, want %v", got, want)
	}
	fast.Close()
	fast.Close()
	for _, ended := range []*Subscription{slow, fast} {
		if _, err := ended.Take(t.Context()); !errors.Is(err, ErrClosed) {
			t.Errorf("got %v", err)
		}
	}
}

func TestOnlyASubscriberWhoIsBehindSkipsToTheLatest(t *testing.T) {
	for _, row := range []struct{ buffer, published, most int }{{100, 50, 51}, {4, 50, 6}, {10_000, 5000, 2}} {
		bus, series := NewBus(), &Series{}
		subscription := bus.Subscribe(row.buffer)
		bus.Publish(Event{ID: "alone"})
		for i := range row.published {
			bus.Publish(Event{ID: strconv.Itoa(i + 1), Series: series})
		}
		got := ids(take(t, subscription))
		whole := len(got) == row.published+1
		if len(got) > row.most || whole != (row.most > row.published) || got[0] != "alone" || got[len(got)-1] != strconv.Itoa(row.published) {
			t.Errorf("%+v: received %.20v", row, got)
		}
	}
}

func TestJSONIsEncodedOnce(t *testing.T) {
	for want, event := range map[string]Event{
		`{"type":"registry"}`:            {Type: "registry"},
		`{"type":"task","task":{"n":1}}`: {Type: "task", Task: map[string]int{"n": 1}},
		`{"type":"task","id":"x"}`:       {Type: "task", ID: "x", Task: func() {}},
	} {
		bus := NewBus()
		one, other := bus.Subscribe(1), bus.Subscribe(1)
		bus.Publish(event)
		first, second := take(t, one)[0].JSON(), take(t, other)[0].JSON()
		if string(first) != want || &first[0] != &second[0] {
			t.Errorf("encoded %s and %s, want one shared %s", first, second, want)
		}
	}
}

func TestPublishingToNobodyAllocatesNothing(t *testing.T) {
	bus := NewBus()
	if n := testing.AllocsPerRun(10, func() { bus.Publish(Event{Type: "call"}) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
