package model_test

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tct/internal/model"
)

// forwarded sends a request as an agent would, with a stand-in key.
func forwarded(t *testing.T, live *model.Live, api model.API, body string) (status int, reply io.Reader) {
	t.Helper()
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { live.Forward(w, r, api, body) }))
	t.Cleanup(endpoint.Close)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, endpoint.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer stand-in"}, "X-Api-Key": {"stand-in"}, "Anthropic-Beta": {"b1"}}
	response, err := endpoint.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response.StatusCode, response.Body
}

func TestForwardChangesOnlyTheKeyAndTheModel(t *testing.T) {
	const rest = `"system":"我的提示","temperature":1.10,"seed":12345678901234567890}`
	u := startUpstream(t, answering(529, ""), answering(200, "reply"))
	status, reply := forwarded(t, liveAt(t, u.url, "api: anthropic"), model.Anthropic, `{"model":"theirs",`+rest)
	if text, _ := io.ReadAll(reply); status != 200 || string(text) != "reply" {
		t.Fatalf("%d %s", status, text)
	}
	sent := u.seen()[1]
	if sent.body.String() != `{"model":"real",`+rest {
		t.Errorf("sent %s", sent.body)
	}
	if h := sent.Header; h.Get("X-Api-Key") != liveKey || h.Get("Authorization") != "" || h.Get("Anthropic-Beta") != "b1" || h.Get("Anthropic-Version") == "" {
		t.Errorf("sent %v", h)
	}
}

func TestForwardRelaysAStreamAsItArrivesAndBreaksWithIt(t *testing.T) {
	received := make(chan struct{})
	u := startUpstream(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "data: 1\n")
		_ = http.NewResponseController(w).Flush()
		<-received
		panic(http.ErrAbortHandler)
	})
	_, reply := forwarded(t, liveAt(t, u.url, ""), model.Responses, `{"stream":true}`)
	stream := bufio.NewReader(reply)
	first, _ := stream.ReadString('\n')
	close(received)
	if _, err := io.ReadAll(stream); first != "data: 1\n" || err == nil || u.seen()[0].URL.Path != "/v1/responses" {
		t.Errorf("%s gave %q, then %v", u.seen()[0].URL, first, err)
	}
}

func TestForwardExplainsAFailureWithoutTheKey(t *testing.T) {
	for name, row := range map[string]struct {
		api        model.API
		answer     http.HandlerFunc
		body, want string
		status     int
	}{
		"the other provider": {model.Anthropic, answering(200, ""), "{}", "not translated between providers", 400},
		"not an object":      {model.Chat, answering(200, ""), "[]", "not a JSON object", 400},
		"a refused key":      {model.Chat, answering(401, "bad key "+liveKey), "{}", "bad key [secret]", 401},
		"a redirect":         {model.Chat, answering(307, "", "Location", "/moved"), "{}", "Redirects are not followed", 502},
	} {
		status, reply := forwarded(t, liveAt(t, startUpstream(t, row.answer).url, ""), row.api, row.body)
		if text, _ := io.ReadAll(reply); status != row.status || !strings.Contains(string(text), row.want) {
			t.Errorf("%s: %d %s", name, status, text)
		}
	}
}
