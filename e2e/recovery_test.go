package e2e

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
)

var brokenOrderTool = files{"tools/shop/tool.json": "{\n\"name\": oops}"}

func TestSandboxOpensAMethodOnceItExists(t *testing.T) {
	s := serve(t)
	p := s.visit("/sandbox?method=shop.order")
	p.see("#unresolved", "shop")
	s.write(brokenOrderTool)
	p.see("#unresolved", "tool.json:2")
	s.write(orderTool)
	p.see(field("item"))
}

func TestSandboxOutlastsABrokenTool(t *testing.T) {
	s := serve(t, orderTool)
	p := s.visit("/sandbox?method=shop.order")
	p.expectError("/sandbox/check")
	p.fill(field("item"), "tea")
	s.write(brokenOrderTool)
	p.see("#check .bad", "tool.json:2")
	p.count("#toast", 0)
	p.press("pot")
	s.write(orderTool)
	p.seeExactly(willSend, `{"item":"teapot"}`)
}

func TestARedrawKeepsTheCaret(t *testing.T) {
	for name, c := range map[string]struct{ mode, control string }{
		"in a text field":    {"#show-form", field("item")},
		"in a field of JSON": {"#show-form", field("tags")},
		"in the JSON editor": {"#show-json", jsonEditor},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, orderTool)
			p := s.visit("/sandbox?method=shop.order")
			p.click(c.mode)
			p.see(c.mode + `[aria-pressed="true"]`)
			p.fill(c.control, `["ad"]`)
			p.press(kb.ArrowLeft + kb.ArrowLeft + kb.ArrowLeft + "b")
			s.write(files{"tools/shop/tool.json": strings.Replace(orderTool["tools/shop/tool.json"], "groceries", "flowers", 1)})
			p.see("#draft .prose", "flowers")
			p.press("c")
			p.seeExactly(c.control, `["abcd"]`)
		})
	}
}

func TestASlowCallKeepsTheFocusAndRefusesAnotherAloud(t *testing.T) {
	s := serve(t, gateTool)
	p := s.visit("/sandbox?method=gate.wait")
	p.focus("#run")
	p.press(kb.Enter)
	p.see("#cancel:focus")
	p.click(`[data-run="raw"]`)
	p.see("#toast", "still running")
	p.focus("#cancel")
	s.write(files{"open": ""})
	p.see(newest, "through the gate")
	p.see("#run:focus")
	p.count("#results > .result", 1)
}

func TestAPageSaysWhenARestartSignedItOut(t *testing.T) {
	s := serve(t)
	p := s.visit("/tasks")
	p.expectError("/api/events", "net::ERR_CONNECTION", "401")
	s.restartWithToken("another")
	p.click("#offline a", "Sign in again")
	p.fill(`[name="token"]`, "another")
	p.press(kb.Enter)
	p.at("/tools")
}

func TestTypingOutlastsATasksProgress(t *testing.T) {
	s := serve(t)
	s.submit("tool-calling.testAsyncTask", `{"duration": 60}`)
	p := s.visit("/tasks")
	p.fill("#q", "testTask")
	p.press(strings.Repeat(kb.ArrowLeft, 4) + "As")
	s.submit("echo.echo", `{"message": "meanwhile"}`)
	p.seeExactly(counters, "2", "1", "1", "0")
	p.press("ync")
	p.seeExactly("#q:focus", "testAsyncTask")
	p.count(taskRows, 1)
}
