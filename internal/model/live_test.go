package model_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tct/internal/document"
	"tct/internal/model"
)

const (
	liveKey   = "sk-live-0123456789"
	chatWords = `{"choices":[{"message":{"role":"assistant","content":"hi"},"finish_reason":"stop"}]}`
)

func readLive(entry string) (*model.Live, error) {
	file, err := document.Parse("tct.yaml", entry)
	if err != nil {
		return nil, err
	}
	live := &model.Live{}
	if err := file.Decode(file.Root, live); err != nil {
		return nil, err
	}
	return live, live.Check(file)
}

// liveAt returns a model whose key is liveKey.
func liveAt(t *testing.T, baseURL, settings string) *model.Live {
	t.Helper()
	t.Setenv("LIVE_KEY", liveKey)
	live, err := readLive("baseUrl: " + baseURL + "\nmodel: real\napiKey: ${LIVE_KEY}\n" + settings)
	if err != nil {
		t.Fatal(err)
	}
	return live
}

// An upstream stands in for a provider, and keeps what it is sent.
type upstream struct {
	url      string
	mu       sync.Mutex
	requests []upstreamRequest
}

type upstreamRequest struct {
	*http.Request
	body *document.Value
}

// startUpstream gives the answers in turn. The last one repeats.
func startUpstream(t *testing.T, answers ...http.HandlerFunc) *upstream {
	t.Helper()
	u := &upstream{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		body, _ := document.ParseJSON(string(text))
		u.mu.Lock()
		answer := answers[min(len(u.requests), len(answers)-1)]
		u.requests = append(u.requests, upstreamRequest{r, body})
		u.mu.Unlock()
		answer(w, r)
	}))
	t.Cleanup(server.Close)
	u.url = server.URL
	return u
}

func (u *upstream) seen() []upstreamRequest {
	u.mu.Lock()
	defer u.mu.Unlock()
	return slices.Clone(u.requests)
}

// answering takes header names and values in pairs.
func answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func mustAsk(t *testing.T, c *model.Conversation) string {
	t.Helper()
	reply, err := c.Ask(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func wantJSON(t *testing.T, got *document.Value, want string) {
	t.Helper()
	if wanted, err := document.ParseJSON(want); err != nil || !got.Equal(wanted) {
		t.Errorf("got  %s\nwant %s (%v)", got, want, err)
	}
}

func TestLiveEntryIsCheckedWithItsLine(t *testing.T) {
	const base = "baseUrl: http://127.0.0.1:1\n"
	for entry, want := range map[string]string{
		"model: m":                   `tct.yaml:1:1: a model needs a "baseUrl"`,
		"baseUrl: localhost:11434":   `tct.yaml:1:10: "baseUrl" must be an http`,
		base + "api: gemini":         `tct.yaml:2:6: "api" must be openai or anthropic`,
		base + "apiKey: " + liveKey:  `tct.yaml:2:9: "apiKey" must name a variable`,
		base + "tools: xml":          `tct.yaml:2:8: "tools" must be native or vcp`,
		base + "temperature: warm":   `tct.yaml:2:14: "temperature" must be a number`,
		base + "maxTurns: 0":         `tct.yaml:2:11: "maxTurns" must be more than 0`,
		base + `headers: {"a b": c}`: `tct.yaml:2:10: "a b" cannot be the name of a header`,
	} {
		if _, err := readLive(entry); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), liveKey) {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestLiveSecretsAreKeysAndSecretHeaders(t *testing.T) {
	t.Setenv("PROXY_PASS", "proxy-credential")
	t.Setenv("TEAM", "a-long-team-name")
	live := liveAt(t, "http://127.0.0.1:1", "headers: {Proxy-Authorization: 'Bearer ${PROXY_PASS}', X-Team: '${TEAM}'}")
	if got := live.Variables(); !slices.Equal(got, []string{"LIVE_KEY", "PROXY_PASS"}) {
		t.Errorf("variables = %q", got)
	}
	if got := live.Secrets(); !slices.Equal(got, []string{liveKey, "proxy-credential"}) {
		t.Errorf("secrets = %q", got)
	}
}

func TestLiveBaseURLWorksWithOrWithoutVersion(t *testing.T) {
	for _, row := range []struct{ api, base, want string }{
		{"openai", "", "/v1/chat/completions"},
		{"openai", "/v1/", "/v1/chat/completions"},
		{"openai", "/v1/chat/completions", "/v1/chat/completions"},
		{"openai", "/v1beta/openai", "/v1beta/openai/chat/completions"},
		{"openai", "/openai?api-version=1", "/openai/v1/chat/completions?api-version=1"},
		{"anthropic", "/v1", "/v1/messages"},
		{"anthropic", "/v1/team/anthropic", "/v1/team/anthropic/v1/messages"},
	} {
		u := startUpstream(t, answering(200, `{"content":[],"choices":[{"message":{}}]}`))
		mustAsk(t, liveAt(t, u.url+row.base, "api: "+row.api).Start("", "hi", nil))
		if got := u.seen()[0].RequestURI; got != row.want {
			t.Errorf("%s at %q asked %s, want %s", row.api, row.base, got, row.want)
		}
	}
}

func TestLiveRequestHoldsTheSettings(t *testing.T) {
	const system, user = `{"role":"system","content":"be brief"}`, `{"role":"user","content":"hi"}`
	for settings, want := range map[string]string{
		"":                               `"temperature":0,"messages":[` + system + "," + user + "]",
		"temperature: null":              `"messages":[` + system + "," + user + "]",
		"temperature: 0.7\nmaxTokens: 9": `"temperature":0.7,"max_tokens":9,"messages":[` + system + "," + user + "]",
		"api: anthropic":                 `"temperature":0,"max_tokens":4096,"system":"be brief","messages":[` + user + "]",
	} {
		u := startUpstream(t, answering(200, `{"content":[],"choices":[{"message":{}}]}`))
		mustAsk(t, liveAt(t, u.url, settings).Start("be brief", "hi", []*document.Value{document.NewObject()}))
		request := u.seen()[0]
		wantJSON(t, request.body, `{"model":"real","tools":[{}],`+want+"}")
		if key := cmp.Or(request.Header.Get("X-Api-Key"), strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")); key != liveKey {
			t.Errorf("with %q the headers are %v", settings, request.Header)
		}
	}
}

func TestLiveResultsGoBackInTheProvidersShape(t *testing.T) {
	const (
		thinking = `[{"type":"thinking","thinking":"hm","signature":"s=="},{"type":"tool_use","id":"a","name":"f","input":{"n":12345678901234567890}}]`
		function = `"type":"function","function":{"name":"f","arguments":"{}"}`
		leaked   = `"content":"<tool_call>{\"name\":\"f\",\"arguments\":{}}</tool_call>"`
	)
	for name, row := range map[string]struct {
		api, reply string
		results    []model.Result
		want       string
	}{
		"anthropic keeps thinking": {"anthropic", `{"type":"message","role":"assistant","content":` + thinking + "}", []model.Result{{ID: "a", Text: "down", Failed: true}},
			`{"role":"assistant","content":` + thinking + `},{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"down","is_error":true}]}`},
		"openai keeps reasoning": {"openai", `{"choices":[{"message":{"role":"assistant","reasoning_content":"hm","tool_calls":[{"id":"a",` + function + `}]}}]}`, []model.Result{{ID: "a", Text: "ok"}},
			`{"role":"assistant","reasoning_content":"hm","tool_calls":[{"id":"a",` + function + `}]},{"role":"tool","tool_call_id":"a","content":"ok"}`},
		"a call without an id gets the parser's": {"openai", `{"choices":[{"message":{"role":"assistant","tool_calls":[{` + function + `}]}}]}`, []model.Result{{ID: "call_1", Text: "ok"}},
			`{"role":"assistant","tool_calls":[{"id":"call_1",` + function + `}]},{"role":"tool","tool_call_id":"call_1","content":"ok"}`},
		"calls in text get the result text": {"openai", `{"choices":[{"message":{"role":"assistant","tool_calls":[],` + leaked + `}}]}`,
			[]model.Result{{ID: "call_1", Name: "f", Text: "ok"}, {ID: "call_2", Name: "g", Text: "down", Failed: true}},
			`{"role":"assistant",` + leaked + `},{"role":"user","content":"[[AIO工具调用结果信息汇总:\n### 结果 1\n- 工具名称: f\n- 执行状态: ✅ SUCCESS\n- 返回内容: ok\n\n` +
				`### 结果 2\n- 工具名称: g\n- 执行状态: ❌ ERROR\n- 返回内容: down\nAIO工具调用结果结束]]"}`},
	} {
		t.Run(name, func(t *testing.T) {
			u := startUpstream(t, answering(200, row.reply))
			c := liveAt(t, u.url, "api: "+row.api).Start("", "hi", nil)
			mustAsk(t, c)
			c.Answer(row.results)
			mustAsk(t, c)
			wantJSON(t, u.seen()[1].body.Get("messages"), `[{"role":"user","content":"hi"},`+row.want+"]")
		})
	}
}

func TestLiveBacksOffForAsLongAsAsked(t *testing.T) {
	u := startUpstream(t, answering(429, "", "Retry-After", "1"), answering(503, ""), answering(200, chatWords))
	started := time.Now()
	if reply := mustAsk(t, liveAt(t, u.url, "").Start("", "hi", nil)); reply != chatWords || len(u.seen()) != 3 {
		t.Errorf("%d requests gave %s", len(u.seen()), reply)
	}
	if waited := time.Since(started); waited < 1500*time.Millisecond {
		t.Errorf("waited only %s", waited)
	}
}

func TestLiveFailureNamesTheCauseAndNeverTheKey(t *testing.T) {
	elsewhere := startUpstream(t, answering(200, chatWords))
	for name, row := range map[string]struct {
		answer         http.HandlerFunc
		settings, want string
		requests       int
	}{
		"a refused key":  {answering(401, "bad key "+liveKey), "", "401 Unauthorized: bad key [secret]", 1},
		"a long outage":  {answering(500, "down"), "", "500 Internal Server Error: down", 5},
		"a long wait":    {answering(429, "quota", "Retry-After", "3600"), "", "(Retry-After: 3600): quota", 1},
		"a redirect":     {answering(307, "", "Location", elsewhere.url), "api: anthropic", "Redirects are not followed", 1},
		"a page":         {answering(200, "<html>"), "", "200 OK: <html>", 1},
		"the other API":  {answering(200, chatWords), "api: anthropic", "the anthropic format was expected", 1},
		"an unset value": {answering(200, chatWords), "headers: {X-Team: '${NO_SUCH_TEAM}'}", "the variable NO_SUCH_TEAM, which is not set", 0},
		"silence":        {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, "timeout: 500ms", "did not answer within 500ms", 1},
	} {
		t.Run(name, func(t *testing.T) {
			u := startUpstream(t, row.answer)
			_, err := liveAt(t, u.url, row.settings).Start("", "hi", nil).Ask(t.Context())
			if err == nil || !strings.Contains(err.Error(), row.want) || len(u.seen()) != row.requests {
				t.Errorf("%d requests gave %v", len(u.seen()), err)
			}
		})
	}
	if len(elsewhere.seen()) > 0 {
		t.Error("the redirect was followed")
	}
}

func TestLiveBackoffEndsWithItsContext(t *testing.T) {
	u := startUpstream(t, answering(429, "", "Retry-After", "50"))
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := liveAt(t, u.url, "").Start("", "hi", nil).Ask(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}
