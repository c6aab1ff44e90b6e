package model

import (
	"cmp"
	"crypto/subtle"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tct/internal/diag"
)

// An API is a provider's protocol, named as the parser names its format.
type API string

// The APIs that an [Endpoint] serves.
const (
	Chat      API = "openai"
	Responses API = "responses"
	Anthropic API = "anthropic"
)

var routes = map[string]API{"/chat/completions": Chat, "/responses": Responses, "/messages": Anthropic}

const (
	defaultBodyBytes = 16 << 20
	defaultModel     = "scripted"
)

// An Exchange is one request to an [Endpoint], and its answer.
type Exchange struct {
	API      API
	Started  time.Time
	Duration time.Duration
	// Request is the body.
	Request string
	// Turn counts the assistant's turns before this one.
	Turn int
	// Status is 0 if the client left before anything was sent.
	Status int
	// Mistake says why the request was refused as the agent's mistake, and is zero otherwise.
	Mistake diag.Text
	// Injected means that a scripted fault fired, so Reply is not a whole answer. A delay that was waited out leaves it false.
	Injected bool
	// Reply is what was sent: a JSON body or the captured stream.
	Reply string
}

// An Endpoint plays a model in three providers' APIs, and refuses what they refuse.
// Its fields must not change after the first request. Its functions may be called concurrently.
type Endpoint struct {
	// Turns must have passed [CheckTurns].
	Turns []Turn
	// Upstream, if set, answers in place of the script each request that passes the checks. What it writes is recorded.
	Upstream func(w http.ResponseWriter, r *http.Request, api API, body string)
	// Rename, if set, maps a scripted name that the request does not offer to one that it does.
	Rename func(scripted string, offered []string) string
	// Observe, if set, is called before the client can see the end of the response.
	Observe func(Exchange)
	// Key, if set, must come with every request, as a bearer token or in x-api-key.
	Key string
	// BodyBytes bounds a request; the default is 16 MiB.
	BodyBytes int64

	prepared sync.Once
	// asked counts the requests for each turn that has a fault.
	asked []atomic.Int64
	// turnOfCall finds a scripted call's turn by its id.
	turnOfCall map[string]int
	// relayed holds a storedTurn for the id of each response that Upstream gave.
	relayed sync.Map
	serial  atomic.Int64
}

// An exchange is a request that is being answered.
type exchange struct {
	Exchange
	w       http.ResponseWriter
	r       *http.Request
	observe func(Exchange)
}

func (e *Endpoint) prepare() {
	e.asked, e.turnOfCall = make([]atomic.Int64, len(e.Turns)), map[string]int{}
	for i, turn := range e.Turns {
		for _, call := range turn.Calls {
			e.turnOfCall[call.ID] = i
		}
	}
}

// ServeHTTP answers POST /chat/completions, /responses and /messages, and GET /models, each with or without /v1.
func (e *Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.prepared.Do(e.prepare)
	// Anthropic's clients add /v1 themselves, even to a base URL that ends in it.
	path := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/v1"), "/v1"), "/")
	api, known := routes[path]
	x := &exchange{Exchange: Exchange{API: api, Started: time.Now()}, w: w, r: r}
	if known && r.Method == http.MethodPost {
		x.observe = e.Observe
	} else if r.Header.Get("Anthropic-Version") != "" {
		x.API = Anthropic
	}
	switch {
	case !e.admits(r):
		x.refuse(http.StatusUnauthorized, diag.T("The request does not carry this endpoint's API key.", "请求没有携带此端点的 API 密钥。"))
	case known && r.Method == http.MethodPost:
		e.complete(x)
	case known:
		w.Header().Set("Allow", http.MethodPost)
		x.refuse(http.StatusMethodNotAllowed, diag.T("This route takes POST.", "此路由只接受 POST。"))
	case path == "/models" && r.Method == http.MethodGet:
		out := newOutput()
		out.put(`{"object":"list","data":[{"id":$,"object":"model","type":"model","display_name":$,"created":0,"created_at":"1970-01-01T00:00:00Z",`+
			`"owned_by":"tct"}],"has_more":false,"first_id":$,"last_id":$}`, defaultModel, defaultModel, defaultModel, defaultModel)
		x.send(http.StatusOK, out)
	default:
		x.refuse(http.StatusNotFound, diag.T("There is no route %q. The routes are POST /v1/chat/completions, /v1/responses and /v1/messages, and GET /v1/models.",
			"没有路由 %q。可用的路由有 POST /v1/chat/completions、/v1/responses、/v1/messages 和 GET /v1/models。", diag.Clip(r.URL.Path, 100)))
	}
}

func (e *Endpoint) admits(r *http.Request) bool {
	if e.Key == "" {
		return true
	}
	matches := func(key string) bool { return subtle.ConstantTimeCompare([]byte(key), []byte(e.Key)) == 1 }
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && matches(token) || matches(r.Header.Get("X-Api-Key"))
}

func (e *Endpoint) complete(x *exchange) {
	limit := cmp.Or(e.BodyBytes, defaultBodyBytes)
	err := x.readBody(limit)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		x.refuse(http.StatusRequestEntityTooLarge, diag.T("The request is larger than %d bytes (limits.body).", "请求超过了 %d 字节（limits.body）。", limit))
		return
	} else if err != nil {
		x.refuse(http.StatusBadRequest, diag.T("The request's body cannot be read: %v", "无法读取请求体：%v", err))
		return
	}
	q, mistake := e.readRequest(x.API, x.Request)
	x.Turn = q.turn
	switch {
	case !mistake.IsZero():
		x.refuse(http.StatusBadRequest, mistake)
	case e.Upstream != nil:
		e.relay(x)
	default:
		e.play(x, &q)
	}
}

func (x *exchange) readBody(limit int64) error {
	if x.r.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	out := newOutput()
	defer out.release()
	_, err := out.ReadFrom(http.MaxBytesReader(x.w, x.r.Body, limit))
	x.Request = out.String()
	return err
}

// play answers with the script's turn, or with its fault.
func (e *Endpoint) play(x *exchange, q *request) {
	a, mistake := e.answerTo(q)
	if !mistake.IsZero() {
		x.refuse(http.StatusBadRequest, mistake)
		return
	}
	f := e.nextFault(q.turn)
	x.Injected = f.Status != nil || f.Cut || f.BrokenArguments
	if f.Delay > 0 {
		select {
		case <-time.After(f.Delay):
		case <-x.r.Context().Done():
			x.Injected = true
			x.report(0, nil)
			x.hangUp()
			return
		}
	}
	if f.Status != nil {
		f.announceRetry(x.w.Header())
		x.send(*f.Status, errorBody(x.API, *f.Status, "The script injects this fault at turn "+strconv.Itoa(q.turn+1)+"."))
		return
	}
	if f.BrokenArguments {
		a.breakArguments()
	}
	if f.Cut {
		x.sendCut(a.write())
	} else {
		x.send(http.StatusOK, a.write())
	}
}

func (x *exchange) refuse(status int, mistake diag.Text) {
	x.Mistake = mistake
	x.w.Header().Set("X-Should-Retry", "false")
	x.send(status, errorBody(x.API, status, mistake.EN))
}

func (x *exchange) report(status int, reply []byte) {
	if x.observe != nil {
		x.Status, x.Reply, x.Duration = status, string(reply), time.Since(x.Started)
		x.observe(x.Exchange)
	}
}

func (x *exchange) send(status int, out *output) {
	defer out.release()
	x.report(status, out.Bytes())
	out.describe(x.w.Header())
	x.w.WriteHeader(status)
	_, _ = x.w.Write(out.Bytes()) // a client that has left needs no answer
}

// sendCut promises the whole answer, sends a part and drops the connection.
func (x *exchange) sendCut(out *output) {
	defer out.release()
	part := out.Bytes()[:cmp.Or(out.midCall, out.Len()/2)]
	x.report(http.StatusOK, part)
	out.describe(x.w.Header())
	_, _ = x.w.Write(part)
	_ = http.NewResponseController(x.w).Flush()
	x.hangUp()
}

func (x *exchange) hangUp() {
	if connection, _, err := http.NewResponseController(x.w).Hijack(); err == nil {
		_ = connection.Close()
	}
}
