package suite_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"tct/internal/app"
	"tct/internal/suite"
	"tct/internal/testenv"
)

const liveKey = "sk-live-0123456789"

// A liveWorld is a project whose model "real" is a server on loopback.
type liveWorld struct {
	t        *testing.T
	dir      string
	provider *httptest.Server
	mu       sync.Mutex
	requests []string
}

// newLiveWorld has the model give the messages in turn, over and over. With none, it refuses the key.
func newLiveWorld(t *testing.T, settings string, messages ...string) *liveWorld {
	t.Helper()
	t.Setenv("MY_LLM", liveKey)
	w := &liveWorld{t: t}
	w.provider = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		w.mu.Lock()
		defer w.mu.Unlock()
		w.requests = append(w.requests, string(body))
		if len(messages) == 0 || r.Header.Get("Authorization") != "Bearer "+liveKey {
			http.Error(out, `{"error":{"message":"bad key `+liveKey+`"}}`, http.StatusUnauthorized)
			return
		}
		_, _ = fmt.Fprintf(out, `{"choices":[{"message":{"role":"assistant",%s}}],"usage":{"prompt_tokens":10,"completion_tokens":3}}`,
			messages[(len(w.requests)-1)%len(messages)])
	}))
	t.Cleanup(w.provider.Close)
	w.dir = testenv.WriteFiles(t, t.TempDir(), map[string]string{
		"api.json": definitions,
		"tct.yaml": fmt.Sprintf("tools: api.json\nmodels:\n  real: {baseUrl: %q, model: big, apiKey: '${MY_LLM}', %s}", w.provider.URL, settings),
	})
	return w
}

// play runs a suite of one case.
func (w *liveWorld) play(text string, files map[string]string, flags suite.Options) *suite.CaseResult {
	w.t.Helper()
	testenv.WriteFiles(w.t, testenv.WriteFiles(w.t, w.dir, files), map[string]string{"s.yaml": text})
	config, err := app.LoadConfig(filepath.Join(w.dir, "tct.yaml"), app.Config{})
	if err != nil {
		w.t.Fatal(err)
	}
	s, err := suite.Load(filepath.Join(w.dir, "s.yaml"))
	if err != nil {
		w.t.Fatal(err)
	}
	options := config.SuiteOptions("test")
	options.Live, options.Record, options.Update = flags.Live, flags.Record, flags.Update
	results, err := s.Run(w.t.Context(), options)
	if err != nil || len(results) != 1 {
		w.t.Fatalf("%d cases ran: %v", len(results), err)
	}
	return results[0]
}

func (w *liveWorld) seen() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests)
}

func asksWeather(city string) string {
	return `"tool_calls":[{"id":"call_0","type":"function","function":{"name":"weather","arguments":"{\"city\":\"` + city + `\"}"}}]`
}

const (
	saysSnow = `"content":"It snows."`
	liveCase = `
mocks: {weather: [{when: {city: Oslo}, return: snow}, {return: sun}]}
cases:
  - name: oslo
    user: Weather in Oslo?
    model: {live: real, system: Be brief.}
`
	expectOslo = "    expect: {calls: {name: weather, arguments: {city: Oslo}, result: snow}, answer: {$contains: snows}}\n"
	withAgent  = "    agent: [node, agent.js]\n"
)

var live = suite.Options{Live: true}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s in %s", part, text)
		}
	}
}

func wantPassed(t *testing.T, result *suite.CaseResult) {
	t.Helper()
	if result.Skipped {
		t.Fatal(result.Note)
	} else if !result.Passed {
		t.Fatal(result.Details())
	}
}

func TestLiveCaseRunsOnlyWhenAskedFor(t *testing.T) {
	w := newLiveWorld(t, "", asksWeather("Oslo"), saysSnow)
	if result := w.play(liveCase+expectOslo, nil, suite.Options{}); !result.Skipped || result.Passed || len(w.seen()) > 0 {
		t.Fatalf("%d requests gave %+v", len(w.seen()), result)
	}
	result := w.play(liveCase+expectOslo, nil, live)
	wantPassed(t, result)
	if result.Runs.Tokens != (suite.Tokens{Input: 20, Output: 6}) || result.Runs.LatencyMs <= 0 {
		t.Errorf("%+v", result.Runs)
	}
	var report suite.Report
	var junit strings.Builder
	report.Add(result)
	if err := report.WriteJUnit(&junit); err != nil {
		t.Fatal(err)
	}
	wantParts(t, junit.String(), "<system-out>1 of 1 runs passed, 1 needed; 20 tokens in, 6 out")
	// The model is offered the wrong tools too, or it could not choose badly.
	wantParts(t, w.seen()[1], `"temperature":0`, "Be brief.", "Weather in Oslo?", "delete_user", `"tool_call_id":"call_0"`, `"content":"snow"`)
}

func TestLivePassRateIsHeldToMinPass(t *testing.T) {
	for minPass, passes := range map[string]bool{"1.0": false, "0.75": true, "76%": false, "3": true, "4": false} {
		w := newLiveWorld(t, "", asksWeather("Oslo"), saysSnow, asksWeather("Rome"), saysSnow, asksWeather("Oslo"), saysSnow)
		result := w.play(liveCase+expectOslo+"    repeat: 4\n    min_pass: "+minPass, nil, live)
		if result.Passed != passes || result.Runs.PassRate != 0.75 || result.Runs.Tokens.Input != 80 {
			t.Errorf("min_pass %s: passed = %t with %s", minPass, result.Passed, result.Runs)
		}
		if !passes {
			wantParts(t, result.Details(), `got "Rome"`, "3 of 4 runs passed")
		}
	}
}

func TestLiveFailuresFailTheCaseWhoeverDrivesTheLoop(t *testing.T) {
	for name, loop := range map[string]string{"tct": "", "an agent that swallows errors": withAgent} {
		t.Run(name, func(t *testing.T) {
			text, agent := liveCase+loop+"    expect: {never: delete_user}", exampleAgent(t, "process.exitCode = 1", "")
			w := newLiveWorld(t, "maxTurns: 3", asksWeather("Oslo"))
			wantParts(t, w.play(text, agent, live).Details(), "3 turns (maxTurns)")
			if len(w.seen()) != 3 {
				t.Errorf("%d requests", len(w.seen()))
			}
			wantParts(t, newLiveWorld(t, "").play(text, agent, live).Details(), "401", "bad key [secret]")
		})
	}
}

func TestLiveModelInVCPMode(t *testing.T) {
	w := newLiveWorld(t, "tools: vcp", `"content":"<<<[TOOL_REQUEST]>>>\ntool_name:「始」api「末」,\ncommand:「始」weather「末」,\ncity:「始」Oslo「末」\n<<<[END_TOOL_REQUEST]>>>"`, saysSnow)
	wantPassed(t, w.play(liveCase+expectOslo, nil, live))
	wantParts(t, w.seen()[0], "Be brief.", "TOOL_REQUEST", "delete_user")
	wantParts(t, w.seen()[1], `工具名称: api_weather\n- 执行状态: ✅ SUCCESS\n- 返回内容: snow`)
	if strings.Contains(w.seen()[0], `"tools":`) {
		t.Error("native definitions were sent too")
	}
}

func TestAgentOnALiveModelSendsItsOwnPrompt(t *testing.T) {
	w := newLiveWorld(t, "", asksWeather("Oslo"), asksWeather("Rome"), saysSnow) // both calls have one id
	wantPassed(t, w.play(liveCase+withAgent+"    expect: {calls: [{name: weather, result: snow}, {name: weather, result: sun}]}", exampleAgent(t), live))
	wantParts(t, w.seen()[0], `"model":"big"`, "You are a weather assistant.")
}

func TestLiveSnapshotShowsWhatChanged(t *testing.T) {
	w := newLiveWorld(t, "", asksWeather("Oslo"), saysSnow, asksWeather("Rome"), saysSnow)
	wantPassed(t, w.play(liveCase+"    snapshot: true", nil, suite.Options{Live: true, Update: true}))
	wantParts(t, w.play(liveCase+"    snapshot: true", nil, live).Details(), `- api.weather {"city":"Oslo"}`, `+ api.weather {"city":"Rome"}`)
}

func TestRecordedLiveRunReplaysOfflineAndHoldsNoKey(t *testing.T) {
	for name, loop := range map[string]string{"tct": "", "an agent": withAgent} {
		t.Run(name, func(t *testing.T) {
			w := newLiveWorld(t, "", asksWeather("Oslo"), `"content":"It snows on `+liveKey+`."`)
			result := w.play(liveCase+loop+expectOslo, exampleAgent(t), suite.Options{Live: true, Record: true})
			wantPassed(t, result)
			recorded, err := os.ReadFile(result.Recorded)
			if err != nil || strings.Contains(string(recorded), liveKey) {
				t.Fatalf("%v: %s", err, recorded)
			}
			w.provider.Close()
			wantPassed(t, w.play("cases:\n  - model: {replay: s.traces/oslo.json}\n"+loop+expectOslo, nil, suite.Options{}))
		})
	}
}
