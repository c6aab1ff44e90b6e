package model_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tct/internal/document"
	"tct/internal/model"
	"tct/internal/parser"
	"tct/internal/testenv"
)

const twoCalls = `
turns:
  - calls: [{name: f, id: a, arguments: {city: 北京, n: 12345678901234567890}}, {name: f, id: b}]
  - say: got ${result}`

var (
	paths = map[model.API]string{model.Chat: "/v1/chat/completions", model.Responses: "/v1/responses", model.Anthropic: "/v1/messages"}
	tools = map[model.API]string{
		model.Chat: `[{"type":"function","function":{"name":"f"}}]`, model.Responses: `[{"type":"function","name":"f"}]`, model.Anthropic: `[{"name":"f"}]`,
	}
)

type served struct {
	url  string
	mu   sync.Mutex
	seen []model.Exchange
}

func readScript(t *testing.T, script string) ([]model.Turn, error) {
	return model.ReadScript(filepath.Join(testenv.WriteFiles(t, t.TempDir(), map[string]string{"s.yaml": script}), "s.yaml"))
}

func serve(t *testing.T, script string, e *model.Endpoint) *served {
	t.Helper()
	var err error
	if e.Turns, err = readScript(t, script); err != nil {
		t.Fatal(err)
	}
	s := &served{}
	e.Observe = func(x model.Exchange) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.seen = append(s.seen, x)
	}
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *served) exchanges() []model.Exchange {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

// An outcome is an exchange as the endpoint reported it, with what only the client sees.
type outcome struct {
	model.Exchange
	header  http.Header
	readErr error
}

func (s *served) post(t *testing.T, api model.API, body string) outcome {
	t.Helper()
	response, err := http.Post(s.url+paths[api], "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	reply, readErr := io.ReadAll(response.Body)
	seen := s.exchanges()
	x := seen[len(seen)-1]
	if x.Reply != string(reply) || x.Status != response.StatusCode {
		t.Errorf("observed %d %s, but the client got %d %s", x.Status, x.Reply, response.StatusCode, reply)
	}
	return outcome{x, response.Header, readErr}
}

// body writes a request that offers f. Extra members end in a comma, and the messages follow a user's.
func body(api model.API, extra string, messages ...string) string {
	key := map[bool]string{true: "input", false: "messages"}[api == model.Responses]
	return fmt.Sprintf(`{%s"model":"m","tools":%s,%q:[%s]}`, extra, tools[api], key, strings.Join(append([]string{user("hi")}, messages...), ","))
}

func user(text string) string { return fmt.Sprintf(`{"role":"user","content":%q}`, text) }

func each(template string, ids []string) string {
	var items []string
	for _, id := range ids {
		items = append(items, strings.ReplaceAll(template, "ID", id))
	}
	return strings.Join(items, ",")
}

func calls(api model.API, ids ...string) string {
	return map[model.API]string{
		model.Chat:      `{"role":"assistant","tool_calls":[` + each(`{"id":"ID","type":"function","function":{"name":"f","arguments":"{}"}}`, ids) + `]}`,
		model.Responses: each(`{"type":"function_call","call_id":"ID","name":"f","arguments":"{}"}`, ids),
		model.Anthropic: `{"role":"assistant","content":[` + each(`{"type":"tool_use","id":"ID","name":"f","input":{}}`, ids) + `]}`,
	}[api]
}

func results(api model.API, ids ...string) string {
	return map[model.API]string{
		model.Chat:      each(`{"role":"tool","tool_call_id":"ID","content":"r-ID"}`, ids),
		model.Responses: each(`{"type":"function_call_output","call_id":"ID","output":"r-ID"}`, ids),
		model.Anthropic: `{"role":"user","content":[` + each(`{"type":"tool_result","tool_use_id":"ID","content":[{"type":"text","text":"r-ID"}]}`, ids) + `]}`,
	}[api]
}

// everyWay runs a test on each API, plain and streamed.
func everyWay(t *testing.T, test func(t *testing.T, api model.API, extra string)) {
	for api := range paths {
		t.Run(string(api), func(t *testing.T) { test(t, api, "") })
		t.Run(string(api)+" streamed", func(t *testing.T) { test(t, api, `"stream":true,"stream_options":{"include_usage":true},`) })
	}
}

func (o outcome) read() parser.Reply {
	return parser.Read(o.Reply, parser.Options{Format: string(o.API)})
}

func (o outcome) wantMistake(t *testing.T, want string) {
	t.Helper()
	sent, _ := document.ParseJSON(o.Reply)
	if o.Status != http.StatusBadRequest || !strings.Contains(o.Mistake.EN, want) || o.header.Get("X-Should-Retry") != "false" ||
		sent.Get("error", "message").Str() != o.Mistake.EN || sent.Get("error", "type").Str() != "invalid_request_error" ||
		(sent.Get("type").Str() == "error") != (o.API == model.Anthropic) {
		t.Errorf("got %d %s, want a 400 with %q", o.Status, o.Reply, want)
	}
}

func (o outcome) wantAnswer(t *testing.T, want string) {
	t.Helper()
	if got := o.read(); got.Answer != want || len(got.Diagnostics) > 0 {
		t.Errorf("got %s, want the answer %q", o.Reply, want)
	}
}

func TestRepliesReadBack(t *testing.T) {
	s := serve(t, twoCalls, &model.Endpoint{})
	everyWay(t, func(t *testing.T, api model.API, extra string) {
		first := s.post(t, api, body(api, extra))
		var got []string
		for _, call := range first.read().Calls {
			got = append(got, fmt.Sprint(call.ID, " ", call.Tool, " ", call.Raw, " ", call.Diagnostics))
		}
		if want := []string{`a f {"city":"北京","n":12345678901234567890} []`, "b f {} []"}; !slices.Equal(got, want) || first.read().Usage.Output == 0 {
			t.Errorf("read %q from %s", got, first.Reply)
		}
		second := s.post(t, api, body(api, extra, calls(api, "a", "b"), results(api, "b", "a")))
		if second.wantAnswer(t, "got r-a"); first.Turn != 0 || second.Turn != 1 {
			t.Errorf("turns %d and %d", first.Turn, second.Turn)
		}
	})
}

func TestAgentMistakes(t *testing.T) {
	s := serve(t, twoCalls, &model.Endpoint{})
	for api := range paths {
		answered := calls(api, "a", "b") + "," + results(api, "a", "b")
		for name, c := range map[string]struct{ body, want string }{
			"no result":         {body(api, "", calls(api, "a")), `"a" in message 2 has no result`},
			"one result of two": {body(api, "", calls(api, "a", "b"), results(api, "a")), `"b" in message`},
			"user goes on":      {body(api, "", calls(api, "a"), user("and?")), "has no result"},
			"orphan":            {body(api, "", results(api, "x")), "answers no call"},
			"second result":     {body(api, "", calls(api, "a", "b"), results(api, "a", "a", "b")), "second result"},
			"id twice":          {body(api, "", calls(api, "a", "a"), results(api, "a", "a")), "already belongs"},
			"id in later turn":  {body(api, "", answered, calls(api, "a"), results(api, "a")), "already belongs"},
			"result as object":  {strings.NewReplacer(`"r-a"}]`, `"r-a"},{}]`, `"r-a"`, `{}`).Replace(body(api, "", answered)), "must be a string"},
			"past the end":      {body(api, "", answered, `{"role":"assistant","content":"x"}`, user("more")), "turn 3, but the script ends after turn 2"},
			"not offered":       {strings.Replace(body(api, ""), `"f"`, `"g"`, 1), `calls "f", which is not in the request's "tools". It offers "g"`},
			"no messages":       {`{"model":"m"}`, "at least one message"},
			"no message":        {body(api, "", "5"), "Message 2 is not an object"},
			"not JSON":          {`{"model":`, "not JSON"},
		} {
			t.Run(string(api)+" "+name, func(t *testing.T) { s.post(t, api, c.body).wantMistake(t, c.want) })
		}
	}
	s.post(t, model.Anthropic, body(model.Anthropic, "", results(model.Chat, "a"))).wantMistake(t, "only Chat Completions")
	s.post(t, model.Chat, body(model.Chat, "", calls(model.Chat, "a"), results(model.Anthropic, "a"))).wantMistake(t, "anthropic format")
	s.post(t, model.Chat, body(model.Chat, "", strings.Replace(calls(model.Chat, "a"), `"{}"`, "{}", 1), results(model.Chat, "a"))).wantMistake(t, "are an object")
}

func TestStoredResponses(t *testing.T) {
	const api = model.Responses
	s := serve(t, twoCalls, &model.Endpoint{})
	first, _ := document.ParseJSON(s.post(t, api, `{"input":"hi","tools":`+tools[api]+`}`).Reply)
	previous := fmt.Sprintf(`"previous_response_id":%s,`, first.Get("id"))
	references := each(`{"type":"item_reference","id":"ID"}`, []string{first.At("output", "0", "id").Str(), first.At("output", "1", "id").Str()})

	s.post(t, api, body(api, previous, results(api, "a", "b"))).wantAnswer(t, "got r-b")
	s.post(t, api, body(api, "", references, results(api, "a", "b"))).wantAnswer(t, "got r-b")
	s.post(t, api, body(api, "", calls(api, "a"), results(api, "a"), calls(api, "b"), results(api, "b"))).wantAnswer(t, "got r-b")
	s.post(t, api, body(api, previous, results(api, "a"))).wantMistake(t, `"b" of the previous response has no result`)
	s.post(t, api, body(api, "", references, results(api, "a"))).wantMistake(t, `"b" of the previous response has no result`)
	s.post(t, api, body(api, previous, results(api, "a", "b", "x"))).wantMistake(t, `"x" in message 4 answers no call`)
	s.post(t, api, body(api, previous, results(api, "a", "b", "b"))).wantMistake(t, "second result")
	s.post(t, api, body(api, previous, calls(api, "a", "b"), results(api, "a", "b"))).wantMistake(t, "Send only the new items")
	s.post(t, api, body(api, `"previous_response_id":"resp_tct_9_1",`)).wantMistake(t, "is no response of this model")
	s.post(t, api, body(api, `"conversation":"c",`)).wantMistake(t, `keeps no "conversation"`)
}

func TestTextAgent(t *testing.T) {
	const reply = "<<<[TOOL_REQUEST]>>>\ntool_name:「始」f「末」\n<<<[END_TOOL_REQUEST]>>>"
	s := serve(t, fmt.Sprintf("turns: [{reply: %q}, {say: 'got ${result}'}]", reply), &model.Endpoint{})
	everyWay(t, func(t *testing.T, api model.API, extra string) {
		s.post(t, api, body(api, extra)).wantAnswer(t, reply)
		s.post(t, api, body(api, extra, fmt.Sprintf(`{"role":"assistant","content":%q}`, reply), user("sunny"))).wantAnswer(t, "got sunny")
	})
}

func TestRename(t *testing.T) {
	s := serve(t, "turns: [{calls: [{name: tool.f}]}]", &model.Endpoint{Rename: func(_ string, offered []string) string { return offered[0] }})
	if got := s.post(t, model.Chat, body(model.Chat, "")).read().Calls; len(got) != 1 || got[0].Tool != "f" {
		t.Errorf("got %v", got)
	}
}

func TestFaults(t *testing.T) {
	broken := func(o outcome) bool {
		read := o.read().Calls
		return len(read) == 1 && read[0].Reading == parser.Malformed
	}
	for fault, c := range map[string]struct {
		times int
		fired func(o outcome) bool
	}{
		"429": {1, func(o outcome) bool {
			return o.Status == 429 && o.header.Get("Retry-After") == "1" && strings.Contains(o.Reply, "rate_limit")
		}},
		"{status: 503, retryAfter: 1500ms}":   {1, func(o outcome) bool { return o.Status == 503 && o.header.Get("Retry-After") == "2" }},
		"{status: 500, times: 2}":             {2, func(o outcome) bool { return o.Status == 500 && o.header.Get("X-Should-Retry") == "" }},
		"brokenArguments, times: 3":           {3, func(o outcome) bool { return o.readErr == nil && broken(o) }},
		"{brokenArguments: true, delay: 5ms}": {1, func(o outcome) bool { return o.Duration >= 5*time.Millisecond && broken(o) }},
		"cut": {1, func(o outcome) bool {
			return errors.Is(o.readErr, io.ErrUnexpectedEOF) && (o.header.Get("Content-Type") == "application/json" || broken(o))
		}},
	} {
		t.Run(fault, func(t *testing.T) {
			everyWay(t, func(t *testing.T, api model.API, extra string) {
				s := serve(t, "turns: [{calls: [{name: f, arguments: {city: Oslo}}], fault: "+fault+"}]", &model.Endpoint{})
				for i := range c.times + 1 {
					if o, want := s.post(t, api, body(api, extra)), i < c.times; c.fired(o) != want || o.Injected != want || !o.Mistake.IsZero() {
						t.Errorf("request %d: %+v", i+1, o)
					}
				}
			})
		})
	}
}

func TestDelayEndsWhenTheClientLeaves(t *testing.T) {
	s := serve(t, "turns: [{say: hi, fault: {delay: 1h}}]", &model.Endpoint{})
	impatient := http.Client{Timeout: 300 * time.Millisecond}
	if response, err := impatient.Post(s.url+paths[model.Chat], "", strings.NewReader(body(model.Chat, ""))); err == nil {
		t.Errorf("got %s", response.Status)
		response.Body.Close()
	}
	for len(s.exchanges()) == 0 {
		time.Sleep(time.Millisecond)
	}
	if x := s.exchanges()[0]; !x.Injected || x.Status != 0 {
		t.Errorf("got %+v", x)
	}
}

func TestRoutesAndAccess(t *testing.T) {
	turns, _ := readScript(t, "turns: [{say: hi}]")
	e := &model.Endpoint{Turns: turns, Key: "k", BodyBytes: 200}
	for _, c := range []struct {
		route, header, padding string
		want                   int
	}{
		{"POST /chat/completions", "Authorization: Bearer k", "", 200},
		{"POST /v1/v1/messages?beta=true", "X-Api-Key: k", "", 200},
		{"GET /v1/models", "X-Api-Key: k", "", 200},
		{"POST /messages", "X-Api-Key: other", "", 401},
		{"GET /messages", "X-Api-Key: k", "", 405},
		{"POST /v1/embeddings", "X-Api-Key: k", "", 404},
		{"POST /messages", "X-Api-Key: k", strings.Repeat(" ", 200), 413},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		request, response := httptest.NewRequest(method, path, io.MultiReader(strings.NewReader(body(model.Chat, c.padding)))), httptest.NewRecorder()
		name, value, _ := strings.Cut(c.header, ": ")
		request.Header.Set(name, value)
		e.ServeHTTP(response, request)
		if _, err := document.ParseJSON(response.Body.String()); response.Code != c.want || err != nil {
			t.Errorf("%s: %d %s, want %d", c.route, response.Code, response.Body, c.want)
		}
	}
}

func TestUpstreamIsCheckedAndRecorded(t *testing.T) {
	const api = model.Responses
	s := serve(t, twoCalls, &model.Endpoint{Upstream: func(w http.ResponseWriter, _ *http.Request, _ model.API, _ string) {
		fmt.Fprintf(w, `{"id":"live","object":"response","output":[%s]}`, calls(api, "z"))
	}})
	s.post(t, api, body(api, ""))
	s.post(t, api, body(api, `"previous_response_id":"live",`, results(api, "y"))).wantMistake(t, `"z" of the previous response has no result`)
	if o := s.post(t, api, body(api, `"previous_response_id":"live",`, results(api, "z"))); o.Status != 200 || o.Turn != 1 {
		t.Errorf("got %+v", o)
	}
	if o := s.post(t, api, body(api, `"previous_response_id":"older",`, results(api, "y"))); o.Status != 200 {
		t.Errorf("a response that only the provider knows: %+v", o)
	}
}

func TestUpstreamStreamsUntilItsEnd(t *testing.T) {
	firstRead := make(chan struct{})
	s := serve(t, twoCalls, &model.Endpoint{Upstream: func(w http.ResponseWriter, _ *http.Request, _ model.API, _ string) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: {}\n\n")
		<-firstRead
		fmt.Fprint(w, "data: [DONE]\n\n")
		time.Sleep(20 * time.Millisecond)
	}})
	response, err := http.Post(s.url+paths[model.Chat], "", strings.NewReader(body(model.Chat, "")))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	lines := bufio.NewScanner(response.Body)
	lines.Scan()
	close(firstRead)
	for lines.Scan() {
		if lines.Text() == "data: [DONE]" {
			break
		}
	}
	if seen := s.exchanges(); len(seen) != 1 || seen[0].Reply != "data: {}\n\ndata: [DONE]\n\n" {
		t.Errorf("at the stream's end, observed %+v", seen)
	}
}

func TestWrongScripts(t *testing.T) {
	for turn, want := range map[string]string{
		"{sya: a}":                                         `Did you mean "say"`,
		"{fault: 429}":                                     `needs "calls" or "say"`,
		"{say: a, fault: cot}":                             "a fault is a status",
		"{say: a, fault: 200}":                             "from 400 to 599",
		"{say: a, fault: {dealy: 1s}}":                     `Did you mean "delay"`,
		"{say: a, fault: {retryAfter: 1s}}":                `needs a "status"`,
		"{say: a, fault: {status: 500, cut: true}}":        "no answer to cut",
		"{say: a, fault: brokenArguments}":                 `a turn with "calls"`,
		"{say: a, times: 2}":                               "has none",
		"{say: a, fault: cut, times: 0}":                   "at least 1",
		"{say: a, fault: {cut: true, times: 1}, times: 2}": "not in both",
	} {
		if _, err := readScript(t, "turns:\n  - "+turn); err == nil || !strings.Contains(err.Error(), "s.yaml:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q at line 2", turn, err, want)
		}
	}
}

func TestExampleScriptsLoad(t *testing.T) {
	for _, name := range []string{"weather", "outage", "vcp"} {
		if _, err := model.ReadScript("../../examples/scripts/" + name + ".yaml"); err != nil {
			t.Error(err)
		}
	}
}
