package server

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/events"
)

const (
	// A client that falls this many events behind is dropped, and catches up when it reconnects.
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
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return nil // Accept has answered
	}
	defer func() { _ = conn.CloseNow() }()
	ctx := conn.CloseRead(r.Context())
	ping := time.NewTicker(pingInterval)
	defer ping.Stop()
	for brief := r.URL.Query().Has("brief"); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-ping.C:
			err = within(ctx, conn.Ping)
		case message, open := <-subscription.Events():
			switch {
			case !open:
				return nil
			case brief:
				err = nudge(ctx, conn, message, subscription.Events())
			default:
				err = send(ctx, conn, message.JSON())
			}
		}
	}
	return nil
}

func within(ctx context.Context, write func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return write(ctx)
}

func send(ctx context.Context, conn *websocket.Conn, data []byte) error {
	return within(ctx, func(ctx context.Context) error { return conn.Write(ctx, websocket.MessageText, data) })
}

func nudge(ctx context.Context, conn *websocket.Conn, first *events.Message, waiting <-chan *events.Message) error {
	types := map[string]bool{first.Type: true}
	for range len(waiting) {
		types[(<-waiting).Type] = true
	}
	for eventType := range types {
		if err := send(ctx, conn, document.Marshal(events.Event{Type: eventType})); err != nil {
			return err
		}
	}
	time.Sleep(nudgeGap)
	return nil
}
