package soak

import (
	"fmt"
	"maps"
	"net/http"
	"sync"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"

	"tct/internal/tasks"
)

func (s *server) connect(query string) *websocket.Conn {
	s.t.Helper()
	conn, _, err := websocket.Dial(s.t.Context(), "ws://"+s.address+"/api/events"+query, //nolint:bodyclose // the connection owns the body
		&websocket.DialOptions{HTTPClient: client, HTTPHeader: http.Header{"Authorization": {"Bearer " + token}}})
	check(s.t, err)
	s.t.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

// A watcher follows the events, and holds that no task is heard of after it ended or was cleared.
type watcher struct {
	conn *websocket.Conn

	mu       sync.Mutex
	statuses map[string]tasks.Status
	fault    error
}

const cleared tasks.Status = "cleared"

func (s *server) watch() *watcher {
	w := &watcher{conn: s.connect(""), statuses: map[string]tasks.Status{}}
	go func() {
		for err := error(nil); err == nil; {
			var message []byte
			_, message, err = w.conn.Read(s.t.Context())
			w.mu.Lock()
			if err == nil {
				err = w.follow(message)
			}
			w.fault = err
			w.mu.Unlock()
		}
	}()
	return w
}

func (w *watcher) follow(message []byte) error {
	var event struct {
		Type string `json:"type"`
		Task struct {
			ID     string       `json:"id"`
			Status tasks.Status `json:"status"`
		} `json:"task"`
	}
	if err := json.Unmarshal(message, &event); err != nil {
		return err
	}
	switch event.Type {
	case "tasks-cleared":
		for id := range w.statuses {
			w.statuses[id] = cleared
		}
	case "task":
		if last, known := w.statuses[event.Task.ID]; known && !last.Active() {
			return fmt.Errorf("a task that was %s is announced again: %s", last, message)
		}
		w.statuses[event.Task.ID] = event.Task.Status
	}
	return nil
}

// catchUp runs a task, and returns what the watcher knows once it has heard that task end.
func (w *watcher) catchUp(s *server) map[string]tasks.Status {
	s.t.Helper()
	return w.hear(s, s.sleep(0))
}

func (w *watcher) hear(s *server, id string) (statuses map[string]tasks.Status) {
	s.t.Helper()
	eventually(s.t, func() error {
		w.mu.Lock()
		defer w.mu.Unlock()
		check(s.t, w.fault)
		if w.statuses[id] != tasks.Completed {
			return fmt.Errorf("a client has not heard task %s end", id)
		}
		statuses = maps.Clone(w.statuses)
		return nil
	})
	return statuses
}
