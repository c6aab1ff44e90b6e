package e2e

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"tct/internal/testenv"
)

// chromium is started by the first test that needs it, and shared by all.
var chromium struct {
	once  sync.Once
	ctx   context.Context
	err   error
	close func()
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.close != nil {
		chromium.close()
	}
}

func browser(t *testing.T) context.Context {
	t.Helper()
	path := testenv.Chromium(t)
	chromium.once.Do(func() {
		options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0))
		allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
		ctx, cancel := chromedp.NewContext(allocator)
		chromium.ctx, chromium.err = ctx, chromedp.Do(ctx)
		chromium.close = func() {
			cancel()
			release()
		}
	})
	must(t, chromium.err)
	return chromium.ctx
}

// A page is a tab with cookies and storage of its own.
type page struct {
	t      *testing.T
	ctx    context.Context
	server *server

	mu               sync.Mutex
	errors, expected []string
}

// visit signs a new English browser in and opens path. The setups run before anything loads.
func (s *server) visit(path string, setups ...func(*page)) *page {
	s.t.Helper()
	p := s.signIn(setups...)
	p.open(path)
	return p
}

// signIn leaves a new browser on the page that the sign-in URL leads to.
func (s *server) signIn(setups ...func(*page)) *page {
	s.t.Helper()
	ctx, cancel := chromedp.NewContext(browser(s.t), chromedp.WithNewBrowserContext())
	p := &page{t: s.t, ctx: ctx, server: s}
	s.t.Cleanup(func() {
		p.reportErrors()
		cancel()
	})
	must(s.t, chromedp.Listen(ctx, p.record))
	p.do(chromedp.EmulateViewport(1280, 900))
	call(p, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	speaking("en-US")(p)
	for _, setup := range setups {
		setup(p)
	}
	p.load(chromedp.Navigate(s.signInURL))
	return p
}

func speaking(language string) func(*page) {
	return func(p *page) {
		call(p, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: "Chrome", AcceptLanguage: language})
	}
}

func call[P, R any](p *page, command cdp.Command[P, R], params P) {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, command, params)
	must(p.t, err)
}

// record keeps exceptions and console errors. Refused requests and CSP violations arrive as log entries.
func (p *page) record(event any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch event := event.(type) {
	case *runtime.EventExceptionThrown:
		p.errors = append(p.errors, (&chromedp.ExceptionError{ExceptionDetails: event.ExceptionDetails}).Error())
	case *runtime.EventConsoleAPICalled:
		if event.Type == "error" || event.Type == "assert" {
			message := "console.error:"
			for _, arg := range event.Args {
				message += fmt.Sprintf(" %s%s", arg.Value, arg.Description)
			}
			p.errors = append(p.errors, message)
		}
	case *log.EventEntryAdded:
		if event.Entry.Level == "error" {
			p.errors = append(p.errors, event.Entry.Text+" "+event.Entry.URL)
		}
	}
}

// expectError allows the browser's errors that contain one of these texts.
func (p *page) expectError(texts ...string) { p.expected = append(p.expected, texts...) }

func (p *page) unexpectedErrors() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.errors), func(message string) bool {
		return slices.ContainsFunc(p.expected, func(text string) bool { return strings.Contains(message, text) })
	})
}

func (p *page) reportErrors() {
	for _, message := range p.unexpectedErrors() {
		p.t.Errorf("the browser reported: %s", message)
	}
}
