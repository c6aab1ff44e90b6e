package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"tct/internal/diag"
	"tct/internal/document"
)

const (
	eventStream = "text/event-stream"
	// streamPatience is how long connecting waits for the headers of the stream of notifications.
	streamPatience = 200 * time.Millisecond
	maxErrorBody   = 16 << 10
)

// errRejected tells the SDK, by its code, that one request failed and the connection is still good.
var errRejected error = &jsonrpc.Error{Code: -32005, Message: "rejected by transport"}

// A link carries a session's HTTP requests past the tap. The SDK's connection cannot be wrapped instead,
// since it would then lose the protocol header and the stream of notifications.
type link struct {
	session   *session
	base      *http.Transport
	home      *url.URL
	transport transport
}

func newLink(c *session) link {
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.MaxIdleConnsPerHost = 32
	home, _ := url.Parse(c.source.server.url) // Scan has checked it
	return link{session: c, base: base, home: home}
}

func (l link) client(t transport) *http.Client {
	l.transport = t
	return &http.Client{Transport: l}
}

func (l link) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	// A redirect or an endpoint event may name another host, which must not see the credentials.
	if request.URL.Scheme == l.home.Scheme && request.URL.Host == l.home.Host {
		for name, value := range l.session.source.server.headers {
			if request.Header.Get(name) == "" || http.CanonicalHeaderKey(name) == "Authorization" {
				request.Header.Set(name, value)
			}
		}
	}
	switch {
	case request.Method == http.MethodPost:
		response, err := l.post(request)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", errRejected, err)
		}
		return response, nil
	case request.Method == http.MethodDelete:
		return l.sendBriefly(request)
	case l.transport == streamable:
		return l.listen(request)
	}
	response, err := l.send(request)
	if err != nil || redirects(response) {
		return response, err
	}
	if response.StatusCode >= 400 || mediaType(response) != eventStream {
		return nil, refusal(response)
	}
	return response, nil
}

// send makes a request, and passes a stream of events through the tap.
func (l link) send(request *http.Request) (*http.Response, error) {
	response, err := l.base.RoundTrip(request)
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" && request.Context().Err() == nil {
		err = &notRunError{diag.T("The MCP server cannot be reached: %s.", "无法连接 MCP 服务器：%s。", err)}
		if request.Method == http.MethodGet {
			l.session.end(err) // the SDK would go on trying to resume the stream
		}
	}
	if err == nil && response.StatusCode < 300 && mediaType(response) == eventStream {
		response.Body = newEvents(l.session.tap, response.Body, l.transport == streamable)
	}
	return response, err
}

// sendBriefly sends what only tidies up, and must not hold up an exit.
func (l link) sendBriefly(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), farewell)
	defer cancel()
	return l.send(request.WithContext(ctx))
}

func (l link) post(request *http.Request) (*http.Response, error) {
	text, err := io.ReadAll(request.Body)
	if err = errors.Join(err, request.Body.Close()); err != nil {
		return nil, err
	}
	request.Body = io.NopCloser(bytes.NewReader(text))
	var message envelope
	if err := json.Unmarshal(text, &message, document.Lenient); err != nil {
		return nil, err
	}
	if request.Response == nil { // not a redirect of a message that is noted already
		defer l.session.sending(request.Context(), string(message.ID), text)()
	}
	if message.Method == "notifications/cancelled" {
		return l.sendBriefly(request)
	}
	response, err := l.send(request)
	if err != nil || redirects(response) {
		return response, err
	}
	switch {
	case response.StatusCode >= 400:
		refused := refusal(response)
		if l.forgotten(request, refused) {
			return nil, errors.Join(errStale, refused)
		}
		return nil, refused
	case l.transport == legacySSE || message.Method == "" || message.ID == nil || mediaType(response) == eventStream:
		return response, nil
	case mediaType(response) == "application/json":
		return l.answer(response, string(message.ID))
	}
	return nil, refusal(response)
}

// forgotten reports whether a server has turned a request away because it no longer knows the session.
// The specification says 404; many servers say 400.
func (l link) forgotten(request *http.Request, refused *statusError) bool {
	inSession := request.Header.Get("Mcp-Session-Id") != "" || l.transport == legacySSE
	return inSession && (refused.status == http.StatusNotFound ||
		refused.status == http.StatusBadRequest && sessionWord.MatchString(refused.body))
}

// answer passes a plain JSON answer through the tap.
func (l link) answer(response *http.Response, id string) (*http.Response, error) {
	text, err := io.ReadAll(io.LimitReader(response.Body, int64(l.session.limit)+1))
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	cut := len(text) > l.session.limit
	if cut {
		text = answerWith(id, []byte("{}"))
	}
	if passed := l.session.received(text, cut); passed != nil {
		response.Body = io.NopCloser(bytes.NewReader(passed))
		return response, nil
	}
	response.Body = io.NopCloser(bytes.NewReader(text))
	return nil, refusal(response)
}

// listen opens a stream of notifications. Some servers send no headers before the first event,
// and the SDK would not finish connecting until then, so it is given a stream that fills later.
func (l link) listen(request *http.Request) (*http.Response, error) {
	var response *http.Response
	var err error
	arrived := make(chan struct{})
	go func() {
		defer close(arrived)
		response, err = l.send(request) //nolint:bodyclose // closed by the SDK, or below
	}()
	select {
	case <-arrived:
		return response, err
	case <-time.After(streamPatience):
	}
	body, late := io.Pipe()
	go func() {
		defer late.Close()
		if <-arrived; err != nil {
			return
		}
		defer response.Body.Close()
		if mediaType(response) == eventStream {
			_, _ = io.Copy(late, response.Body) // the SDK resumes a stream however it ended
		} else if request.Header.Get("Last-Event-ID") == "" {
			<-request.Context().Done() // the server offers none, so the SDK should not ask again
		}
	}()
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {eventStream}}, Body: body}, nil
}

func redirects(response *http.Response) bool { return response.StatusCode/100 == 3 }

func mediaType(response *http.Response) string {
	name, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")) // an invalid type is none
	return name
}
