package model

import (
	"bytes"
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"tct/internal/document"
	"tct/internal/parser"
)

// closingEvent matches the events at which a client may take a stream for complete.
var closingEvent = regexp.MustCompile(`\[DONE\]|"finish_reason":\s*"|"(message_stop|error|response\.(completed|incomplete|failed))"`)

// A recorder keeps what Upstream writes. It passes a stream on event by event, and holds back the end of any answer.
type recorder struct {
	client  http.ResponseWriter
	status  int
	body    []byte
	sent    int
	holding bool
}

// relay has Upstream answer. It reports even when Upstream aborts by panicking, as a proxy does.
func (e *Endpoint) relay(x *exchange) {
	r := &recorder{client: x.w}
	defer func() {
		if x.API == Responses && r.status == http.StatusOK {
			e.rememberResponse(string(r.body), x.Turn)
		}
		x.report(r.status, r.body)
		_ = r.pass(len(r.body)) // a client that has left needs no answer
	}()
	e.Upstream(r, x.r, x.API, x.Request)
}

// rememberResponse lets a later request that continues a live response be checked like any other.
func (e *Endpoint) rememberResponse(reply string, turn int) {
	first, err := document.ScanJSON(reply, max(strings.IndexByte(reply, '{'), 0))
	if err != nil {
		return
	}
	stored := storedTurn{turn: turn}
	for _, call := range parser.Read(reply, parser.Options{Format: string(Responses)}).Calls {
		if call.Format == string(Responses) {
			stored.calls = append(stored.calls, call.ID)
		}
	}
	e.relayed.Store(cmp.Or(first.Get("response", "id"), first.Get("id")).Str(), stored)
}

func (r *recorder) Header() http.Header { return r.client.Header() }

func (r *recorder) WriteHeader(status int) {
	if r.status == 0 && status >= http.StatusOK {
		r.status, r.holding = status, !strings.HasPrefix(r.Header().Get("Content-Type"), eventStream)
	}
}

func (r *recorder) Write(p []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	r.body = append(r.body, p...)
	lineEnd := bytes.LastIndexByte(p, '\n')
	if r.holding || lineEnd < 0 {
		return len(p), nil
	}
	end := len(r.body) - len(p) + lineEnd + 1
	if r.holding = closingEvent.Match(r.body[r.sent:end]); r.holding {
		return len(p), nil
	}
	r.Header().Del("Content-Length")
	if err := r.pass(end); err != nil {
		return 0, err
	}
	return len(p), http.NewResponseController(r.client).Flush()
}

// Flush has nothing to do, since Write sends all that may be sent.
func (r *recorder) Flush() {}

func (r *recorder) pass(end int) error {
	if r.sent == 0 {
		r.client.WriteHeader(cmp.Or(r.status, http.StatusBadGateway))
	}
	_, err := r.client.Write(r.body[r.sent:end])
	r.sent = end
	return err
}
