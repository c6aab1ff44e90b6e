//go:build unix

package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

//go:embed probe.js
var probe string

// browser starts a Chromium, which the variable CHROMIUM can name.
func (l *lab) browser() (context.Context, func(), error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	if path := os.Getenv("CHROMIUM"); path != "" {
		options = append(options, chromedp.ExecPath(path))
	}
	allocator, release := chromedp.NewExecAllocator(l.ctx, options...)
	ctx, _ := chromedp.NewContext(allocator)
	return ctx, release, chromedp.Do(ctx)
}

// newTab opens a tab with an empty cache. Each of its pages starts by running probe.js and then script.
func newTab(browser context.Context, script string) (context.Context, func(), error) {
	tab, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	err := chromedp.Do(tab, chromedp.EmulateViewport(1440, 900))
	if err == nil {
		_, err = chromedp.Call(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: probe + script})
	}
	return tab, closeTab, err
}

// after does the steps, and then waits for the value of a script.
func after[T any](tab context.Context, script string, steps ...chromedp.Action[chromedp.Void]) (value T, err error) {
	if err := chromedp.Do(tab, steps...); err != nil {
		return value, err
	}
	return chromedp.Run(tab, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

// A site says how a person gets from a dashboard's first page to the server's tools.
type site struct {
	launch launcher
	signIn string
	// clicks is a JavaScript list of selectors. list selects the list, or its first entry.
	clicks, list, filter string
}

func pageRows(l *lab) ([]row, error) {
	if _, err := l.overHTTP(10_000); err != nil {
		return nil, err
	}
	browser, closeBrowser, err := l.browser()
	defer closeBrowser()
	if err != nil {
		return nil, err
	}
	ours := site{l.ourPage, "/?token=", `["[data-tool=made]"]`, "#main .panel", "#q"}
	theirs := site{l.inspectorPage, "/?MCP_INSPECTOR_API_TOKEN=", `["input[role=switch]", "input[value=Tools]"]`,
		"button[data-variant=listItem]", `input[placeholder^="Search tools"]`}
	rows, err := sideBySide(3, ours.browse(browser), theirs.browse(browser),
		row{work: "Navigation to a usable list of 10,000 tools, connecting included", against: inspector, unit: "ms", goal: 10},
		row{work: "The same on a second visit", against: inspector, unit: "ms", goal: 10},
		row{work: "A keystroke in its filter, to paint", against: inspector, unit: "ms", goal: 5})
	if err != nil {
		return nil, err
	}
	scripts, err := sideBySide(1, ours.weigh(browser), theirs.weigh(browser),
		row{work: "JavaScript on the first page, gzipped", against: inspector, unit: "kB", goal: 20})
	return append(rows, scripts...), err
}

// visit launches the dashboard once the tab is ready, so that neither side has connected to the server beforehand.
func (s site) visit(browser context.Context, script string, work func(tab context.Context, open chromedp.Action[chromedp.Void]) ([]float64, error)) trial {
	return func() ([]float64, error) {
		tab, closeTab, err := newTab(browser, script)
		defer closeTab()
		if err != nil {
			return nil, err
		}
		dashboard, err := s.launch()
		if err != nil {
			return nil, err
		}
		defer dashboard.stop()
		return work(tab, chromedp.Navigate(dashboard.url+s.signIn+token))
	}
}

func (s site) browse(browser context.Context) trial {
	script := fmt.Sprintf("window.listed = probe.reachList(%s, %q);", s.clicks, s.list)
	return s.visit(browser, script, func(tab context.Context, open chromedp.Action[chromedp.Void]) ([]float64, error) {
		first, err := after[float64](tab, "listed", open)
		if err != nil {
			return nil, err
		}
		second, err := after[float64](tab, "listed", open)
		if err != nil {
			return nil, err
		}
		if _, err := after[bool](tab, fmt.Sprintf("probe.settle(%q).then(() => !!(window.typed = probe.keystroke(%q)))", s.filter, s.list)); err != nil {
			return nil, err
		}
		keystroke, err := after[float64](tab, "typed", chromedp.KeyEvent("w"))
		return []float64{first, second, keystroke}, err
	})
}

func (s site) weigh(browser context.Context) trial {
	return s.visit(browser, "", func(tab context.Context, open chromedp.Action[chromedp.Void]) ([]float64, error) {
		bytes, err := after[float64](tab, fmt.Sprintf("probe.scriptBytes(%s[0])", s.clicks), open)
		return []float64{bytes / 1000}, err
	})
}

func liveRows(l *lab) ([]row, error) {
	const (
		active = 1000
		// It reports progress ten times a second.
		longTask = `{"name": "tool-calling.testAsyncTask", "arguments": {"duration": 600}}`
	)
	if err := l.write(map[string]string{"tct.yaml": fmt.Sprintf("limits: {runningTasks: %d}", active+1)}); err != nil {
		return nil, err
	}
	browser, closeBrowser, err := l.browser()
	defer closeBrowser()
	if err != nil {
		return nil, err
	}
	tab, closeTab, err := newTab(browser, "")
	defer closeTab()
	if err != nil {
		return nil, err
	}
	s, err := l.dashboard()
	for i := 0; i < active && err == nil; i++ {
		_, err = s.ask(l.ctx, "/api/call", longTask, "taskId")
	}
	if err != nil {
		return nil, err
	}
	delays, err := after[[]float64](tab, fmt.Sprintf("probe.taskChanges(%q, 100)", longTask), chromedp.Navigate(s.url+"/?token="+token), chromedp.Navigate(s.url+"/tasks"))
	if err != nil {
		return nil, err
	}
	counts, err := l.countTasks(s)
	if err != nil {
		return nil, err
	}
	if counts.Running != active {
		return nil, fmt.Errorf("%g tasks were running, not %d", counts.Running, active)
	}
	return []row{{"A task's change reaching the page, with 1,000 running: 99 in 100", "the limit", "ms", percentile(delays, 99), 150, 1}}, nil
}
