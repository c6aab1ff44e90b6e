package server

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"tct/internal/events"
)

const batchBytes = 32 << 10

// A frameBatcher stands under a websocket, which flushes every frame, and makes one system call serve many.
type frameBatcher struct {
	http.ResponseWriter
	socket net.Conn

	mu      sync.Mutex // the websocket's reader writes too, to answer pings
	holding bool
	held    []byte
}

// Hijack hands the websocket a connection whose writes come here.
func (b *frameBatcher) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	socket, buffers, err := http.NewResponseController(b.ResponseWriter).Hijack()
	if err == nil {
		b.socket = socket
		buffers.Writer.Reset(writerFunc(b.writeFrames))
	}
	return socket, buffers, err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

// send writes each message as a frame. It fails once the client has taken nothing for writeTimeout.
func (b *frameBatcher) send(conn *websocket.Conn, messages []*events.Message) error {
	for i, message := range messages {
		b.mu.Lock()
		b.holding = i < len(messages)-1
		b.mu.Unlock()
		if err := conn.Write(context.Background(), websocket.MessageText, message.JSON()); err != nil {
			return err
		}
	}
	return nil
}

func (b *frameBatcher) writeFrames(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.held = append(b.held, data...); b.holding && len(b.held) < batchBytes {
		return len(data), nil
	}
	err := b.socket.SetWriteDeadline(time.Now().Add(writeTimeout))
	if err == nil {
		_, err = b.socket.Write(b.held)
	}
	b.held = b.held[:0]
	return len(data), err
}
