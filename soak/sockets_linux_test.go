package soak

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"

	"tct/internal/tasks"
)

const mebibyte = 1 << 20

// figure returns the number that follows a name at the start of a line.
func figure(t *testing.T, text, name string) float64 {
	t.Helper()
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == name {
			value, err := strconv.ParseFloat(fields[1], 64)
			check(t, err)
			return value
		}
	}
	t.Fatalf("%s is not reported", name)
	return 0
}

func (s *server) usage() (goroutines, heapMiB float64) {
	client.CloseIdleConnections()
	metrics := s.want("GET", "/metrics")
	return figure(s.t, metrics, "go_goroutines"), figure(s.t, metrics, "go_memstats_heap_inuse_bytes") / mebibyte
}

func (s *server) peakMiB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	check(s.t, err)
	return figure(s.t, string(status), "VmHWM:") / 1024
}

// browse reads brief events as a page does, and reports whether it has heard of a clearing.
func (s *server) browse() (*websocket.Conn, *atomic.Bool) {
	conn, heard := s.connect("?brief"), new(atomic.Bool)
	go func() {
		for {
			_, message, err := conn.Read(s.t.Context())
			if err != nil {
				return
			}
			if strings.Contains(string(message), "tasks-cleared") {
				heard.Store(true)
			}
		}
	}()
	return conn, heard
}

func TestManyClientsBesideManyTasks(t *testing.T) {
	const peakLimitMiB, heapSlackMiB, goroutineSlack = 256, 8, 2
	s := newProject(t, nil).start()
	s.await(s.sleep(0), tasks.Completed)
	goroutines, heap := s.usage()

	var conns []*websocket.Conn
	var watchers []*watcher
	var pages []*atomic.Bool
	for i := range size.sockets {
		switch i % 10 {
		case 0, 1:
			conns = append(conns, s.connect("")) // never read
		case 2:
			conn, heard := s.browse()
			conns, pages = append(conns, conn), append(pages, heard)
		default:
			w := s.watch()
			conns, watchers = append(conns, w.conn), append(watchers, w)
		}
	}

	began := time.Now()
	var load errgroup.Group
	load.SetLimit(32)
	ids := make([]string, size.tasks)
	for i := range ids {
		load.Go(func() error {
			got := s.call("echo", fmt.Sprintf(`{"message": "task %d"}`, i), true)
			ids[i] = got.result().TaskID
			return unless(ids[i] != "", "submitting: %v", got)
		})
	}
	check(t, load.Wait())
	s.settle()
	last, ran := s.sleep(0), time.Since(began)
	for _, w := range watchers {
		statuses := w.hear(s, last)
		for _, id := range ids {
			if statuses[id] != tasks.Completed {
				t.Fatalf("a client that reads has task %s as %q", id, statuses[id])
			}
		}
	}
	current := time.Since(began)
	s.want("DELETE", "/api/tasks?status=all")
	for _, heard := range pages {
		eventually(t, func() error { return unless(heard.Load(), "a page is no longer told of changes") })
	}
	peak := s.peakMiB()
	if peak > peakLimitMiB {
		t.Errorf("the server held %.0f MiB, want at most %d", peak, peakLimitMiB)
	}
	t.Logf("%d clients, %d tasks: run in %.1f s, every reader current at %.1f s; peak resident memory %.0f MiB",
		size.sockets, size.tasks, ran.Seconds(), current.Seconds(), peak)

	for _, conn := range conns {
		_ = conn.CloseNow()
	}
	// Each look at the metrics allocates, which brings on the collection that an idle server would put off.
	var goroutinesAfter, heapAfter float64
	eventually(t, func() error {
		goroutinesAfter, heapAfter = s.usage()
		return unless(goroutinesAfter <= goroutines+goroutineSlack && heapAfter <= heap+heapSlackMiB,
			"%.0f goroutines and %.1f MiB of heap became %.0f and %.1f", goroutines, heap, goroutinesAfter, heapAfter)
	})
	t.Logf("goroutines %.0f before, %.0f after; heap %.1f MiB before, %.1f after", goroutines, goroutinesAfter, heap, heapAfter)
}
