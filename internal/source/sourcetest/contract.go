package sourcetest

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"tct/internal/registry"
)

// A Fixture makes a source of the kind under test, whose tool has these methods:
//
//   - echo returns its arguments.
//   - fail fails with the message "broken on purpose".
//   - hang reports progress, and then never returns.
//   - version returns 1, and after upgrade has been called, 2.
//   - pid returns the id of the child process that runs it. A source with no children leaves it out.
type Fixture func(t *testing.T) (source registry.Source, upgrade func())

// Contract checks what the sandbox relies on in any source that runs code.
func Contract(t *testing.T, fixture Fixture) {
	for name, check := range map[string]func(*testing.T, *Probe, func()){
		"values and key order are exact":   checkEcho,
		"a failure is an output":           checkFailure,
		"concurrent calls stay apart":      checkConcurrent,
		"a cancel harms no other call":     checkCancel,
		"a deadline is a timeout":          checkTimeout,
		"a large result is refused":        checkTooLarge,
		"a reload spares running calls":    checkReload,
		"close ends calls and leaves none": checkClose,
	} {
		t.Run(name, func(t *testing.T) {
			source, upgrade := fixture(t)
			check(t, Load(t, source), upgrade)
		})
	}
}

func checkEcho(t *testing.T, p *Probe, _ func()) {
	for _, arguments := range []string{
		`{}`,
		`{"z":null,"a":"","m":[true,{"y":0.1,"b":-7}],"text":"北京 😀 \"q\"\n\\"}`,
		`{"id":9007199254740993,"more":[-123456789012345678901234567890,1152921504606846976],"digits":"9007199254740993"}`,
		`{"long":"` + strings.Repeat("天气", 200_000) + `"}`,
	} {
		WantData(t, p.Call("echo", arguments), arguments)
	}
}

func checkFailure(t *testing.T, p *Probe, _ func()) {
	WantFailure(t, p.Call("fail", `{}`), registry.CodeToolError, "broken on purpose")
	WantData(t, p.Call("echo", `{}`), `{}`)
}

func checkConcurrent(t *testing.T, p *Probe, _ func()) {
	running := map[string]<-chan registry.Output{}
	for i := range 50 {
		arguments := fmt.Sprintf(`{"n":%d}`, i)
		running[arguments] = p.Start(t.Context(), "echo", arguments)
	}
	for arguments, call := range running {
		WantData(t, Await(t, call), arguments)
	}
}

// hang returns a call that is under way, and the function that cancels it.
func hang(t *testing.T, p *Probe) (<-chan registry.Output, context.CancelFunc) {
	ctx, cancel := context.WithCancel(t.Context())
	before := len(p.Progress.Lines())
	running := p.Start(ctx, "hang", `{}`)
	Eventually(t, "the call starts", func() bool { return len(p.Progress.Lines()) > before })
	return running, cancel
}

func wantCancelled(t *testing.T, running <-chan registry.Output, cancel context.CancelFunc) {
	t.Helper()
	if len(running) > 0 {
		t.Errorf("the call ended before it was cancelled: %+v", (<-running).Failure)
		return
	}
	cancel()
	WantFailure(t, Await(t, running), registry.CodeCancelled, "")
}

func checkCancel(t *testing.T, p *Probe, _ func()) {
	first, cancelFirst := hang(t, p)
	second, cancelSecond := hang(t, p)
	wantCancelled(t, first, cancelFirst)
	WantData(t, p.Call("echo", `{}`), `{}`)
	wantCancelled(t, second, cancelSecond)
}

func checkTimeout(t *testing.T, p *Probe, _ func()) {
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	WantFailure(t, Await(t, p.Start(ctx, "hang", `{}`)), registry.CodeTimeout, "")
}

func checkTooLarge(t *testing.T, p *Probe, _ func()) {
	p.MaxOutput = 1000
	WantFailure(t, p.Call("echo", `{"a":"`+strings.Repeat("天", 400)+`"}`), registry.CodeTooLarge, "1000")
	WantData(t, p.Call("echo", `{}`), `{}`)
}

func checkReload(t *testing.T, p *Probe, upgrade func()) {
	running, cancel := hang(t, p)
	WantData(t, p.Call("version", `{}`), `1`)
	upgrade()
	p.Reload()
	WantData(t, p.Call("version", `{}`), `2`)
	wantCancelled(t, running, cancel)
}

func checkClose(t *testing.T, p *Probe, _ func()) {
	var pids []string
	notePID := func() {
		for _, method := range p.Tool.Methods {
			if method.Method == "pid" {
				pids = append(pids, string(p.Call("pid", `{}`).Data))
			}
		}
	}
	notePID()
	running, cancel := hang(t, p)
	defer cancel()
	notePID()
	if err := p.Source.Close(); err != nil {
		t.Errorf("Close: %v", err)
	}
	if out := Await(t, running); out.Failure == nil {
		t.Errorf("a call cut off by Close succeeded with %s", out.Data)
	}
	for _, pid := range pids {
		WantEnded(t, pid)
	}
}
