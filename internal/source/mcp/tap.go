package mcp

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/document"
	"tct/internal/registry"
)

// maxMessages bounds what one call keeps; the oldest progress goes first.
const maxMessages = 200

// A tap sees every message of a session as bytes. It keeps those of our own requests, and gives the SDK
// an empty answer in their place, so that nothing is decoded twice or refused for one odd part.
type tap struct {
	// limit is the size of the largest message.
	limit int
	log   func(line string)

	mu            sync.Mutex
	tokens        int64
	byID, byToken map[string]*exchange
}

// An exchange is one request and all that came of it. The tap's lock guards it until it is finished.
type exchange struct {
	progress func(percent float64, message string)
	// standIn makes the result that the SDK gets. Without it, that is an empty object.
	standIn func(result jsontext.Value) jsontext.Value

	token     int64
	id        string
	messages  []registry.Message
	answer    *envelope
	oversized bool
	// cancelled gets a value once a cancel has gone out.
	cancelled chan struct{}
}

type exchangeKey struct{}

// An envelope is any JSON-RPC message.
type envelope struct {
	Version string         `json:"jsonrpc"`
	ID      jsontext.Value `json:"id"`
	Method  string         `json:"method"`
	Params  jsontext.Value `json:"params"`
	Result  jsontext.Value `json:"result"`
	Error   jsontext.Value `json:"error"`
}

func newTap(maxResult int, log func(string)) *tap {
	// A result often comes twice: structured, and as escaped text.
	return &tap{limit: max(3*maxResult, 16<<20), log: log, byID: map[string]*exchange{}, byToken: map[string]*exchange{}}
}

// begin returns the context under which a request belongs to x.
func (t *tap) begin(ctx context.Context, x *exchange) context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tokens++
	x.token, x.cancelled = t.tokens, make(chan struct{}, 1)
	t.byToken[strconv.FormatInt(x.token, 10)] = x
	return context.WithValue(ctx, exchangeKey{}, x)
}

func (t *tap) finish(x *exchange) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.byToken, strconv.FormatInt(x.token, 10))
	delete(t.byID, x.id)
}

// sending notes a message that is about to go out, with its id if it is a request.
// The caller runs sent once it has gone.
func (t *tap) sending(ctx context.Context, id string, message []byte) (sent func()) {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	t.mu.Lock()
	defer t.mu.Unlock()
	if x == nil || t.byToken[strconv.FormatInt(x.token, 10)] != x {
		return func() {}
	}
	x.keep(true, message)
	if id != "" {
		delete(t.byID, x.id)
		x.id, t.byID[id] = id, x
		return func() {}
	}
	return func() {
		select {
		case x.cancelled <- struct{}{}:
		default:
		}
	}
}

func (x *exchange) keep(sent bool, message []byte) {
	if len(x.messages) == maxMessages {
		x.messages = slices.Delete(x.messages, 1, 2)
	}
	x.messages = append(x.messages, registry.Message{Sent: sent, Text: string(message)})
}

// received takes one incoming line or event, and returns what the SDK should get of it, or nil.
// If cut is set, the middle of the text is missing.
func (t *tap) received(text []byte, cut bool) []byte {
	if cut {
		return t.tooLong(text)
	}
	var m envelope
	if json.Unmarshal(text, &m, document.Lenient) != nil || m.Version != "2.0" || m.Method == "" && !present(m.ID) {
		if len(bytes.TrimSpace(text)) > 0 {
			t.log(string(text))
		}
		return nil
	}
	switch m.Method {
	case "":
		return t.answered(&m, text)
	case "notifications/progress":
		t.progressed(m.Params, text)
		return nil
	case "notifications/message":
		params, _ := document.ParseJSON(string(m.Params)) // a nil value reads as empty
		t.log(params.Get("level").Str() + ": " + params.Get("data").Plain())
		return nil
	}
	return text
}

func present(v jsontext.Value) bool { return len(v) > 0 && v.Kind() != 'n' }

func (t *tap) answered(m *envelope, text []byte) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	x := t.byID[string(m.ID)]
	if x == nil {
		return text
	}
	x.keep(false, text)
	if asksForInput(m.Result) {
		return text
	}
	delete(t.byID, x.id)
	x.answer = m
	if x.standIn != nil {
		return answerWith(x.id, x.standIn(m.Result))
	}
	return answerWith(x.id, jsontext.Value("{}"))
}

// asksForInput reports whether a result is only a step of a request, which the SDK continues.
func asksForInput(result jsontext.Value) bool {
	var step struct {
		Type string `json:"resultType"`
	}
	return bytes.Contains(result, []byte(`"input_required"`)) &&
		json.Unmarshal(result, &step, document.Lenient) == nil && step.Type == "input_required"
}

func answerWith(id string, result jsontext.Value) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, []byte(result))
}

// outerID finds a message's own id, which stands before or after its result.
var outerID = regexp.MustCompile(`^\s*\{[^{\[]*"id"\s*:\s*(\d+)|"id"\s*:\s*(\d+)[^}\]]*\}\s*$`)

// tooLong fails the one request that an overlong message answers, and spares the session.
func (t *tap) tooLong(ends []byte) []byte {
	t.log(fmt.Sprintf("Dropped a message of more than %d bytes", t.limit))
	match := outerID.FindSubmatch(ends)
	if match == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	x := t.byID[string(match[1])+string(match[2])]
	if x == nil {
		return nil
	}
	x.oversized = true
	return answerWith(x.id, jsontext.Value("{}"))
}

func (t *tap) progressed(params jsontext.Value, text []byte) {
	var p struct {
		Token    jsontext.Value `json:"progressToken"`
		Progress float64        `json:"progress"`
		Total    float64        `json:"total"`
		Message  string         `json:"message"`
	}
	if json.Unmarshal(params, &p, document.Lenient) != nil {
		t.log(string(text))
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	x := t.byToken[strings.Trim(string(p.Token), `"`)]
	if x == nil || x.progress == nil {
		return
	}
	if x.keep(false, text); p.Total > 0 {
		x.progress(min(max(100*p.Progress/p.Total, 0), 100), p.Message)
	} else {
		x.progress(0, cmp.Or(p.Message, strconv.FormatFloat(p.Progress, 'f', -1, 64)))
	}
}
