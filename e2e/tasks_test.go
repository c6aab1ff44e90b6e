package e2e

import (
	"testing"

	"github.com/chromedp/chromedp/kb"
)

const (
	taskRows = ".tasks tbody tr"
	// counters are the total, running, completed and failed.
	counters = ".counter strong"
)

func TestTasksMoveLive(t *testing.T) {
	s := serve(t, gateTool)
	p := s.visit("/tasks")
	p.see(".empty", "No tasks yet")
	s.submit("gate.wait", `{}`)
	p.see(taskRows, "gate.wait", "25%", "at the gate")
	p.seeExactly(counters, "1", "1", "0", "0")
	p.click(taskRows+" button", "Cancel")
	s.awaitFile("tools/gate/open.aborted")
	p.see(taskRows + ` [data-status="cancelled"]`)

	p.click(taskRows + " a")
	p.click("#task button", "Retry")
	p.see("#task", "Retry of", "25%")
	s.write(files{"open": ""})
	p.see("#task", "through the gate")
	p.press(kb.Escape)
	p.at("/tasks")
	p.seeExactly(counters, "2", "0", "1", "0")

	s.submit("gate.wait", `{"file": "never"}`)
	s.awaitFile("tools/gate/never.started")
	p.seeExactly(counters, "3", "1", "1", "0")
	p.click("#clear-all")
	p.see("#confirm", "3 tasks", "stops 1 running")
	p.click("#confirm button", "Go back")
	p.click("#clear-completed")
	p.click("#confirm-yes")
	p.seeExactly(counters, "2", "1", "0", "0")
	p.click("#clear-all")
	p.click("#confirm-yes")
	s.awaitFile("tools/gate/never.aborted")
	p.see(".empty", "No tasks yet")
}

func TestTasksAreFilteredPagedAndDeleted(t *testing.T) {
	s := serve(t)
	s.submit("directory-tree.generateTree", `{"path": "missing"}`)
	for range 52 {
		s.submit("echo.echo", `{"message": "hello"}`)
	}
	p := s.visit("/tasks")
	p.seeExactly(counters, "53", "0", "52", "1")
	p.count(taskRows, 50)
	p.click(`[rel="next"]`)
	p.count(taskRows, 3)
	p.fill("#q", "directory")
	p.count(taskRows, 1)
	p.choose("#status", "completed")
	p.see(".empty", "No task matches")
	p.click(".empty a")
	p.count(taskRows, 50)
	p.click(`[data-count="failed"]`)
	p.count(taskRows, 1)
	p.seeExactly("#status", "failed")

	id := p.see(taskRows + " a")
	p.open("/tasks?q=" + id)
	p.seeExactly(taskRows+" a", id)
	p.click(taskRows + ` [aria-label="Delete"]`)
	p.see("#confirm", id)
	p.click("#confirm-yes")
	p.seeExactly(counters, "52", "0", "52", "0")
}

func TestTasksCatchUpAfterARestart(t *testing.T) {
	s := serve(t)
	p := s.visit("/tasks")
	p.expectError("/api/events", "net::ERR_CONNECTION")
	home := s.addr
	s.stop()
	p.see("#offline")

	// On another port, so that the page can hear no event about the task.
	s.start("127.0.0.1:0")
	s.submit("echo.echo", `{"message": "while away"}`)
	s.stop()
	s.start(home)
	p.see(taskRows, "echo.echo")
	p.count("#offline", 0)
}

func TestAFailedTaskIsRetriedAndCleared(t *testing.T) {
	s := serve(t)
	s.submit("directory-tree.generateTree", `{"path": "later"}`)
	p := s.visit("/tasks")
	p.seeExactly(counters, "1", "0", "0", "1")
	s.write(files{"later/found.txt": ""})
	p.click(taskRows+" button", "Retry")
	p.seeExactly(counters, "2", "0", "1", "1")
	p.click("#clear-failed")
	p.see("#confirm", "1 task?")
	p.click("#confirm-yes")
	p.seeExactly(counters, "1", "0", "1", "0")
	p.click(taskRows + " a")
	p.see("#task", "Retry of", "found.txt")
}
