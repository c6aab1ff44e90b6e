// Package events is an in-order bus whose subscribers cannot slow a publisher down.
package events

import (
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An Event says that something changed. It must not be modified once published.
type Event struct {
	Type string `json:"type"`
	Task any    `json:"task,omitzero"`
	ID   string `json:"id,omitempty"`
}

// A Message is a published event, shared by all subscribers.
type Message struct {
	Event
	encode  sync.Once
	encoded []byte
}

// JSON returns the event's encoding, which is made once and must not be modified.
// A Task that cannot be encoded is left out, since the event still tells a page to refresh.
func (m *Message) JSON() []byte {
	m.encode.Do(func() {
		lenient := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		var err error
		if m.encoded, err = json.Marshal(&m.Event, lenient); err != nil {
			m.encoded, _ = json.Marshal(Event{Type: m.Type, ID: m.ID}, lenient) // two strings always encode
		}
	})
	return m.encoded
}

// A Bus hands every event to every subscriber, in one order. It may be used concurrently.
type Bus struct {
	mu          sync.Mutex
	subscribers map[*Subscription]struct{}
}

// NewBus returns a bus with no subscribers.
func NewBus() *Bus { return &Bus{subscribers: map[*Subscription]struct{}{}} }

// Publish never blocks: a subscriber whose buffer is full is closed instead.
func (b *Bus) Publish(event Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.subscribers) == 0 {
		return
	}
	message := &Message{Event: event}
	for s := range b.subscribers {
		select {
		case s.messages <- message:
		default:
			b.drop(s)
		}
	}
}

// Subscribe receives the events published from now on, and may fall behind by buffer of them.
func (b *Bus) Subscribe(buffer int) *Subscription {
	s := &Subscription{bus: b, messages: make(chan *Message, max(buffer, 1))}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subscribers[s] = struct{}{}
	return s
}

func (b *Bus) drop(s *Subscription) {
	if _, subscribed := b.subscribers[s]; subscribed {
		delete(b.subscribers, s)
		close(s.messages)
	}
}

// A Subscription is one reader's place on a [Bus].
type Subscription struct {
	bus      *Bus
	messages chan *Message
}

// Events is closed, after the messages that it holds, when the subscription overflows or is closed.
func (s *Subscription) Events() <-chan *Message { return s.messages }

// Close ends the subscription. It may be called more than once.
func (s *Subscription) Close() {
	s.bus.mu.Lock()
	defer s.bus.mu.Unlock()
	s.bus.drop(s)
}
