package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/go-json-experiment/json"
)

const (
	// patience is spent only by a test that fails.
	patience     = 15 * time.Second
	pollInterval = 15 * time.Millisecond
)

// prelude is in scope for every script that a test evaluates.
const prelude = `
	const shown = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
	const textOf = (e) => e.matches("input, textarea, select") ? e.value : e.innerText.replace(/\s+/g, " ").trim();
	const ready = document.readyState === "complete" && !document.querySelector(":is(#draft, #reply):not([data-ready])");`

// await calls a JavaScript function with args until ok accepts what it returns.
func await[T any](p *page, want string, ok func(T) bool, function string, args ...any) T {
	p.t.Helper()
	encoded, err := json.Marshal(args)
	must(p.t, err)
	script := fmt.Sprintf("{%s (%s)(...%s)}", prelude, function, encoded)
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	var last any
	for tick := time.Tick(pollInterval); ctx.Err() == nil; <-tick {
		// An error is tried again too: a page that is being left cannot answer.
		got, err := chromedp.Run(ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
		switch {
		case err == nil && ok(got):
			return got
		case err == nil:
			last = got
		case ctx.Err() == nil:
			last = err
		}
	}
	text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText.replace(/\s+/g, " ").slice(0, 1500)`))
	p.t.Fatalf("want %s\ngot %#v\nat %s", want, last, text)
	panic("unreachable")
}

// until waits for a JavaScript function to return something truthy.
func (p *page) until(function string, args ...any) {
	p.t.Helper()
	await(p, fmt.Sprint(function, args), func(holds bool) bool { return holds }, "async (...args) => !!await ("+function+")(...args)", args...)
}

func (p *page) texts(selector, want string, ok func([]string) bool) []string {
	p.t.Helper()
	return await(p, selector+" "+want, ok, `(selector) => shown(selector).map(textOf)`, selector)
}

// see waits for a visible match that holds all of parts, and returns its text, or its value if it is a control.
func (p *page) see(selector string, parts ...string) string {
	p.t.Helper()
	holdsAll := func(text string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
	}
	texts := p.texts(selector, fmt.Sprintf("holding %q", parts), func(texts []string) bool { return slices.ContainsFunc(texts, holdsAll) })
	return texts[slices.IndexFunc(texts, holdsAll)]
}

// seeExactly waits until the visible matches have these texts, in this order.
func (p *page) seeExactly(selector string, want ...string) {
	p.t.Helper()
	p.texts(selector, fmt.Sprintf("to be %q", want), func(texts []string) bool { return slices.Equal(texts, want) })
}

func (p *page) count(selector string, want int) {
	p.t.Helper()
	p.texts(selector, fmt.Sprintf("%d times", want), func(texts []string) bool { return len(texts) == want })
}

// at waits for the address to have this path and query.
func (p *page) at(want string) {
	p.t.Helper()
	await(p, "the address "+want, func(got string) bool { return got == want }, `() => ready ? location.pathname + location.search : "loading"`)
}

func (p *page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	must(p.t, chromedp.Do(ctx, steps...))
}

func (p *page) load(step chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	p.do(step)
	p.until(`() => ready && "connected" in document.documentElement.dataset`)
}

func (p *page) open(path string) {
	p.t.Helper()
	p.load(chromedp.Navigate("http://" + p.server.addr + path))
}

func (p *page) reload() {
	p.t.Helper()
	p.load(chromedp.Reload())
}

func (p *page) back() {
	p.t.Helper()
	p.until(`() => (history.back(), true)`)
}

// aim returns the centre of an enabled, uncovered match. Until a click lands on it, window.missed is true,
// and a click that lands elsewhere is swallowed.
const aim = `(selector, label) => {
	const element = shown(selector).find((e) => textOf(e).includes(label));
	if (!ready || !element || element.disabled) return [];
	element.scrollIntoView({ block: "center", behavior: "instant" });
	const box = element.getBoundingClientRect(), centre = [box.x + box.width / 2, box.y + box.height / 2];
	if (!element.contains(document.elementFromPoint(...centre))) return [];
	window.missed = true;
	removeEventListener("click", window.judge, true);
	window.judge = (event) => {
		window.missed = !element.contains(event.target);
		if (window.missed) event.preventDefault(), event.stopPropagation();
	};
	addEventListener("click", window.judge, { capture: true, once: true });
	return centre;
}`

// click uses the mouse on the first visible match that holds label, and aims again if a live update moved it away.
func (p *page) click(selector string, label ...string) {
	p.t.Helper()
	for range 5 {
		point := await(p, fmt.Sprintf("to click %s %q", selector, label), func(point []float64) bool { return len(point) == 2 },
			aim, selector, strings.Join(label, " "))
		p.do(chromedp.MouseClickXY(point[0], point[1]))
		if !p.holds(`() => window.missed === true`) {
			return
		}
	}
	p.t.Fatalf("%s keeps moving away from the mouse", selector)
}

// holds returns what a JavaScript function says now.
func (p *page) holds(function string, args ...any) bool {
	p.t.Helper()
	return await(p, function, func(bool) bool { return true }, function, args...)
}

func (p *page) focus(selector string) {
	p.t.Helper()
	p.until(`(selector) => { const [e] = shown(selector); e?.focus(); return ready && e && e === document.activeElement }`, selector)
}

// fill replaces the text of a field or a code editor.
func (p *page) fill(selector, text string) {
	p.t.Helper()
	p.focus(selector)
	p.command("a", "selectAll")
	if text == "" {
		p.press(kb.Backspace)
	} else {
		call(p, input.InsertText, input.InsertTextParams{Text: text})
	}
}

// command presses Ctrl and a key, with the editing command that the system would add.
func (p *page) command(key, name string) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(key, chromedp.KeyModifiers(chromedp.ModifierCtrl), func(event *input.DispatchKeyEventParams) {
		if event.Type == kb.KeyDown {
			event.Commands = []string{name}
		}
	}))
}

// choose picks an option of a select by its value.
func (p *page) choose(selector, value string) {
	p.t.Helper()
	p.until(`(selector, value) => {
		const [select] = shown(selector);
		if (!ready || !select) return false;
		select.value = value;
		return select.value === value && select.dispatchEvent(new Event("input", { bubbles: true }));
	}`, selector, value)
}

// press types keys, one by one, into whatever has the focus.
func (p *page) press(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// tabTo presses Tab until the focus is on a match.
func (p *page) tabTo(selector string) {
	p.t.Helper()
	p.see(selector)
	for range 60 {
		if p.holds(`(selector) => document.activeElement.matches(selector)`, selector) {
			return
		}
		p.press(kb.Tab)
	}
	p.t.Fatalf("Tab does not reach %s", selector)
}
