package mcp

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/registry"
	st "tct/internal/source/sourcetest"
)

func each(t *testing.T, modes string, check func(*testing.T, *st.Probe, *fixture)) {
	for mode := range strings.FieldsSeq(modes) {
		t.Run(mode, func(t *testing.T) {
			source, f := openFixture(t, mode, Options{MaxResult: 1 << 20})
			check(t, st.Load(t, source), f)
			_ = source.Close()
			for _, pid := range f.notes("pids") {
				st.WantEnded(t, pid)
			}
		})
	}
}

func wantLogged(t *testing.T, p *st.Probe, part string) {
	t.Helper()
	if log := strings.Join(p.Host.Logs.Lines(), "\n"); !strings.Contains(log, part) {
		t.Errorf("the log lacks %q:\n%s", part, log)
	}
}

func wantLoadError(t *testing.T, source registry.Source, host *st.Host, parts ...string) {
	t.Helper()
	_, err := source.Load(t.Context(), host)
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("Load failed with %v, want %q", err, part)
		}
	}
}

func method(p *st.Probe, name string) *registry.Method {
	return p.Tool.Methods[slices.IndexFunc(p.Tool.Methods, func(m *registry.Method) bool { return m.Method == name })]
}

func awaitChange(t *testing.T, host *st.Host) {
	t.Helper()
	st.Eventually(t, "a load is asked for", func() bool { return len(host.Changes.Lines()) > 0 })
}

func TestContract(t *testing.T) {
	for _, mode := range []string{"noisy", "modern", "stream", "legacy"} {
		t.Run(mode, func(t *testing.T) {
			st.Contract(t, func(t *testing.T) (registry.Source, func()) {
				source, f := openFixture(t, mode, Options{})
				return source, func() { f.note("upgrades", "one") }
			})
		})
	}
}

func TestConcurrentCallsKeepTheirOwnMessages(t *testing.T) {
	each(t, "plain json stream legacy", func(t *testing.T, p *st.Probe, _ *fixture) {
		running := map[string]<-chan registry.Output{}
		for i := range 20 {
			arguments := fmt.Sprintf(`{"z":"<%d>","a":9007199254740993}`, i)
			running[arguments] = p.Start(t.Context(), "echo", arguments)
		}
		for arguments, call := range running {
			m := st.Await(t, call).Messages
			if len(m) != 2 || !m[0].Sent || m[1].Sent || !strings.Contains(m[0].Text, arguments) ||
				!strings.HasPrefix(m[1].Text, `{"result":{"content":[],"structuredContent":`+arguments) {
				t.Errorf("messages for %s: %+v", arguments, m)
			}
		}
	})
}

func TestCancelReachesTheServerBeforeExit(t *testing.T) {
	each(t, "plain stream legacy", func(t *testing.T, p *st.Probe, f *fixture) {
		ctx, cancel := context.WithCancel(t.Context())
		running := p.Start(ctx, "hang", `{}`)
		st.Eventually(t, "progress arrives", func() bool { return slices.Contains(p.Progress.Lines(), "25 begun") })
		cancel()
		if m := (<-running).Messages; len(m) != 3 {
			t.Errorf("want the request, progress and cancel, got %+v", m)
		}
		_ = p.Source.Close()
		st.Eventually(t, "the cancel arrives", func() bool { return len(f.notes("cancels")) > 0 })
	})
}

func TestOversizedAnswerFailsOnlyItsCall(t *testing.T) {
	each(t, "plain json stream legacy", func(t *testing.T, p *st.Probe, f *fixture) {
		st.WantFailure(t, p.Call("huge", `{}`), registry.CodeTooLarge, "limits.result")
		st.WantData(t, p.Call("echo", `{}`), `{}`)
		if len(f.notes("pids")) > 1 {
			t.Error("the server was restarted")
		}
	})
}

func TestListChange(t *testing.T) {
	each(t, "plain stream legacy", func(t *testing.T, p *st.Probe, f *fixture) {
		p.Call("grow", `{}`)
		awaitChange(t, &p.Host)
		p.Reload()
		if last := p.Tool.Methods[len(p.Tool.Methods)-1]; last.Method != "grown" || len(f.notes("pids")) > 1 {
			t.Errorf("the last method is %s, after processes %v", last.Method, f.notes("pids"))
		}
	})
}

func TestLogAndWarnings(t *testing.T) {
	for mode, part := range map[string]string{"noisy": "listening...", "loop": "repeats the cursor", "plain": "no name", "modern": "2026-07-28"} {
		each(t, mode, func(t *testing.T, p *st.Probe, _ *fixture) {
			wantLogged(t, p, part)
			if got := method(p, "typed").Input.Document().String(); got != orderedSchema {
				t.Errorf("schema = %s", got)
			}
		})
	}
}

func TestResults(t *testing.T) {
	const image = `{"type":"image","data":"AA==","mimeType":"image/png"}`
	const blocks = `[{"type":"novel"},` + image + `,{"type":"resource_link","uri":"x:y","name":"n"},` +
		`{"type":"resource","resource":{"mimeType":"audio/wav","blob":"AA=="}}]`
	each(t, "plain", func(t *testing.T, p *st.Probe, _ *fixture) {
		for _, c := range []struct {
			result, data string
			media        []registry.Media
		}{
			{`{"content":[{"type":"text","text":"[1]"}],"structuredContent":null}`, `"[1]"`, nil},
			{`{"content":[]}`, `[]`, nil},
			{`{"content":[` + image + `],"structuredContent":{"a":1}}`, `{"a":1}`, []registry.Media{{Type: "image", MIMEType: "image/png", Base64: "AA=="}}},
			{`{"content":` + blocks + `}`, blocks, []registry.Media{
				{Type: "image", MIMEType: "image/png", Pointer: "/1/data"},
				{Type: "link", URI: "x:y", Name: "n"},
				{Type: "audio", MIMEType: "audio/wav", Pointer: "/3/resource/blob"},
			}},
		} {
			out := p.Call("raw", c.result)
			if st.WantData(t, out, c.data); !reflect.DeepEqual(out.Media, c.media) {
				t.Errorf("media of %s = %+v", c.result, out.Media)
			}
		}
		st.WantFailure(t, p.Call("typed", `{"content":[]}`), registry.CodeToolError, "no structuredContent")
		st.WantFailure(t, p.Call("raw", `{"content":"text"}`), registry.CodeToolError, "not a finished")
		st.WantFailure(t, p.Call("refuse", `{}`), registry.CodeToolError, "-32601: not here")
	})
}

func TestBadges(t *testing.T) {
	for hints, want := range map[string][2]bool{
		`{}`:                       {false, false},
		`{"readOnlyHint":false}`:   {false, true},
		`{"destructiveHint":true}`: {false, true},
		`{"readOnlyHint":true,"destructiveHint":true}`:   {true, false},
		`{"readOnlyHint":false,"destructiveHint":false}`: {false, false},
	} {
		definition, _ := document.ParseJSON(`{"annotations":` + hints + `}`)
		if m := readMethod("m", definition); [2]bool{m.ReadOnly, m.Destructive} != want {
			t.Errorf("%s: read-only %v, destructive %v", hints, m.ReadOnly, m.Destructive)
		}
	}
}

func TestDeadServerIsRestartedAndTheCallIsNotRepeated(t *testing.T) {
	each(t, "plain", func(t *testing.T, p *st.Probe, f *fixture) {
		out := p.Call("die", `{}`)
		st.WantFailure(t, out, registry.CodeUnavailable, "exit status 7")
		st.WantData(t, p.Call("echo", `{}`), `{}`)
		if out.Failure.Retryable || len(f.notes("deaths")) != 1 {
			t.Errorf("retryable %v, runs %v", out.Failure.Retryable, f.notes("deaths"))
		}
	})
}

func TestDescendantsEnd(t *testing.T) {
	each(t, "launcher", func(t *testing.T, _ *st.Probe, f *fixture) {
		st.Eventually(t, "the descendant runs", func() bool { return len(f.notes("pids")) == 2 })
	})
}

func TestStartUpFailures(t *testing.T) {
	var host st.Host
	crash, _ := openFixture(t, "crash", Options{})
	wantLoadError(t, crash, &host, "exit status 3", "left-pad")
	awaitChange(t, &host)
	mute, _ := openFixture(t, "mute", Options{ConnectTimeout: 50 * time.Millisecond})
	wantLoadError(t, mute, &host, "within 50ms")
	wantLoadError(t, open(t, config(t, `"command": "no-such-program"`), Options{}), &host, "no-such-program")
}

func TestCloseEndsAServerThatIsStillConnecting(t *testing.T) {
	source, f := openFixture(t, "mute", Options{})
	failed := make(chan error)
	go func() {
		_, err := source.Load(t.Context(), &st.Host{})
		failed <- err
	}()
	st.Eventually(t, "the server starts", func() bool { return len(f.notes("pids")) == 1 })
	if _ = source.Close(); <-failed == nil {
		t.Error("Load succeeded")
	}
	st.WantEnded(t, f.notes("pids")[0])
}

func TestConfinementIsOptIn(t *testing.T) {
	path, outside := stdioConfig(t, "plain"), fmt.Sprintf(`{"path":%q}`, filepath.Join(t.TempDir(), "file"))
	st.WantData(t, st.Load(t, open(t, path, Options{})).Call("write", outside), "true")
	p := st.Load(t, open(t, path, Options{Confine: func(id string) *process.Confinement {
		return &process.Confinement{Tool: id, Write: []string{filepath.Dir(path)}}
	}}))
	st.WantData(t, p.Call("write", outside), fmt.Sprint(!p.Tool.Confined))
}

func TestHTTPFailures(t *testing.T) {
	for _, mode := range []string{"stream", "legacy"} {
		s := newSite(t, mode)
		p := st.Load(t, open(t, s.URL, Options{}))
		for status, want := range map[int]registry.Failure{
			401: {Code: registry.CodeUnavailable},
			429: {Code: registry.CodeUnavailable, Retryable: true, RetryAfter: 3 * time.Second},
			500: {Code: registry.CodeToolError},
			503: {Code: registry.CodeUnavailable, Retryable: true, RetryAfter: 3 * time.Second},
		} {
			s.intercept.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "3")
				http.Error(w, "out of order", status)
			})))
			out := p.Call("echo", `{}`)
			st.WantFailure(t, out, want.Code, fmt.Sprint(status, " ", http.StatusText(status), ". out of order"))
			if want.Message = out.Failure.Message; *out.Failure != want {
				t.Errorf("%s: failure = %+v", mode, out.Failure)
			}
			wantLoadError(t, open(t, s.URL, Options{}), &st.Host{}, fmt.Sprint(status), "out of order")
			s.intercept.Store(nil)
			st.WantData(t, p.Call("echo", `{}`), `{}`)
		}
	}
}

func TestHTTPServerRestart(t *testing.T) {
	for _, mode := range []string{"stream", "legacy"} {
		s := newSite(t, mode)
		p := st.Load(t, open(t, s.URL+"/?key=hidden-value", Options{}))
		s.epoch.Add(1)
		st.WantData(t, p.Call("echo", `{}`), `{}`)
		_ = s.Listener.Close()
		s.CloseClientConnections()
		s.Close()
		st.Eventually(t, "the connection is refused", func() bool {
			f := p.Call("echo", `{}`).Failure
			if strings.Contains(f.Message.EN, "hidden-value") {
				t.Error(f.Message)
			}
			return f.Retryable
		})
		p.Reload()
		s.restart(t)
		st.WantData(t, p.Call("echo", `{}`), `{}`)
	}
}

func TestHeadersStayWithTheirHost(t *testing.T) {
	var seen st.Recorder
	s := newSite(t, "stream")
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Add("other " + r.Header.Get("X-Api-Key"))
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(other.Close)
	home := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Add("home " + r.Header.Get("X-Api-Key"))
		http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
	}))
	t.Cleanup(home.Close)
	p := st.Load(t, open(t, config(t, `"url": %q, "headers": {"X-Api-Key": "k"}`, home.URL), Options{}))
	st.WantData(t, p.Call("echo", `{}`), `{}`)
	if got := slices.Compact(slices.Sorted(slices.Values(seen.Lines()))); !slices.Equal(got, []string{"home k", "other "}) {
		t.Errorf("seen %q", got)
	}
}

func BenchmarkStartAndList10000(b *testing.B) {
	path := stdioConfig(b, "many")
	for b.Loop() {
		source := open(b, path, Options{})
		if tool, err := source.Load(b.Context(), &st.Host{}); err != nil || len(tool.Methods) != 10_000 {
			b.Fatal(err)
		}
		_ = source.Close()
	}
}
