package events

import (
	"slices"
	"testing"
)

func TestASlowSubscriberIsDroppedAndTheRestKeepOrder(t *testing.T) {
	bus := NewBus()
	slow, fast := bus.Subscribe(2), bus.Subscribe(4)
	ids := []string{"a", "b", "c", "d"}
	for _, id := range ids {
		bus.Publish(Event{ID: id})
	}
	fast.Close()
	fast.Close()
	for subscription, want := range map[*Subscription][]string{slow: ids[:2], fast: ids} {
		var got []string
		for message := range subscription.Events() {
			got = append(got, message.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("received %v, want %v", got, want)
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
		first, second := (<-one.Events()).JSON(), (<-other.Events()).JSON()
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
