package server

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"tct/internal/diag"
	"tct/internal/events"
)

const (
	// A client that falls behind on this many tasks is dropped, and catches up when it reconnects.
	eventBuffer  = 1 << 14
	writeTimeout = 10 * time.Second
	// Proxies close a socket that is silent for a minute.
	pingInterval = 25 * time.Second
	nudgeGap     = 25 * time.Millisecond
)

// events streams the bus. With ?brief, which pages use, a burst becomes one bare event of each type.
func (s *Server) events(w http.ResponseWriter, r *http.Request) error {
	if !strings.EqualFold(r.Header.Get("Upgrade"), "websocket") {
		return refuse(http.StatusUpgradeRequired, "bad_request", diag.T("This route is a websocket.", "该路由是 WebSocket。"))
	}
	// Subscribed first, so that nothing which follows the handshake is missed.
	subscription := s.Bus.Subscribe(eventBuffer)
	defer subscription.Close()
	// The guard has checked the origin.
	batcher := &frameBatcher{ResponseWriter: w}
	conn, err := websocket.Accept(batcher, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	ctx := conn.CloseRead(r.Context())
	for brief := r.URL.Query().Has("brief"); err == nil; {
		var messages []*events.Message
		switch messages, err = nextEvents(ctx, conn, subscription); {
		case err != nil:
		case brief:
			err = batcher.send(conn, bare(messages))
			time.Sleep(nudgeGap)
		default:
			err = batcher.send(conn, messages)
		}
	}
	return nil
}

// nextEvents pings only a silent socket, since a client with a backlog would answer late.
func nextEvents(ctx context.Context, conn *websocket.Conn, subscription *events.Subscription) ([]*events.Message, error) {
	silence, stopWaiting := context.WithTimeout(ctx, pingInterval)
	defer stopWaiting()
	messages, err := subscription.Take(silence)
	if !errors.Is(err, context.DeadlineExceeded) {
		return messages, err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return nil, conn.Ping(ctx)
}

// bare returns one event of each type, with nothing but its type.
func bare(messages []*events.Message) (kinds []*events.Message) {
	seen := map[string]bool{}
	for _, message := range messages {
		if !seen[message.Type] {
			seen[message.Type] = true
			kinds = append(kinds, &events.Message{Event: events.Event{Type: message.Type}})
		}
	}
	return kinds
}
