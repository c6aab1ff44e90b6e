// Package events is an in-order bus whose subscribers cannot slow a publisher down.
package events

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// An Event says that something changed. It must not be modified once published.
type Event struct {
	Type string `json:"type"`
	Task any    `json:"task,omitzero"`
	ID   string `json:"id,omitempty"`
	// Series, if set, means that the event holds all that the earlier ones of that series held.
	Series *Series `json:"-"`
}

// A Series links the events about one thing, so that a subscriber who is behind can skip to the latest.
type Series struct{ published atomic.Uint64 }

// A Message is a published event, shared by all subscribers.
type Message struct {
	Event
	number  uint64 // in its series
	encode  sync.Once
	encoded []byte
}

func (m *Message) superseded() bool { return m.Series != nil && m.Series.published.Load() > m.number }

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

// Publish never blocks: a subscriber whose buffer is full of current events is closed instead.
func (b *Bus) Publish(event Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.subscribers) == 0 {
		return
	}
	message := &Message{Event: event}
	if event.Series != nil {
		message.number = event.Series.published.Add(1)
	}
	for s := range b.subscribers {
		s.add(message)
	}
}

// Subscribe receives the events published from now on, and may fall behind by buffer of them.
// Superseded events do not count, and a subscriber who is far behind does not get them.
func (b *Bus) Subscribe(buffer int) *Subscription {
	s := &Subscription{bus: b, buffer: buffer, arrived: make(chan struct{}, 1)}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subscribers[s] = struct{}{}
	return s
}

// ErrClosed means that a subscription overflowed or was closed.
var ErrClosed = errors.New("the subscription has ended")

// farBehind is the backlog from which getting current matters more than seeing every state.
const farBehind = 1024

// A Subscription is one reader's place on a [Bus].
type Subscription struct {
	bus     *Bus
	buffer  int
	arrived chan struct{} // holds a value while messages wait, and is closed at the end
	waiting []*Message    // guarded by the bus's mutex
}

func (s *Subscription) add(message *Message) {
	s.waiting = append(s.waiting, message)
	if len(s.waiting) == 1 {
		s.arrived <- struct{}{}
	}
	// The margin keeps the sweep's cost constant for each event.
	if len(s.waiting) > s.buffer+s.buffer/2 {
		if s.waiting = slices.DeleteFunc(s.waiting, (*Message).superseded); len(s.waiting) > s.buffer {
			s.end()
		}
	}
}

// Take waits for messages and returns all that there are, oldest first. It has one caller at a time.
func (s *Subscription) Take(ctx context.Context) ([]*Message, error) {
	select {
	case <-s.arrived:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s.bus.mu.Lock()
	defer s.bus.mu.Unlock()
	messages := s.waiting
	s.waiting = nil
	if len(messages) == 0 {
		return nil, ErrClosed
	}
	if len(messages) > farBehind {
		messages = slices.DeleteFunc(messages, (*Message).superseded)
	}
	return messages, nil
}

// Close ends the subscription. It may be called more than once.
func (s *Subscription) Close() {
	s.bus.mu.Lock()
	defer s.bus.mu.Unlock()
	s.end()
}

func (s *Subscription) end() {
	if _, subscribed := s.bus.subscribers[s]; subscribed {
		delete(s.bus.subscribers, s)
		s.waiting = nil
		close(s.arrived)
	}
}
