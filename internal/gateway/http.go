package gateway

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/document"
)

// Few clients end their session, and an agent may rest for hours between calls.
const sessionIdle = 24 * time.Hour

// handlers share one server. The SDK speaks 2026-07-28 only without sessions,
// and the earlier revisions need one for cancellation, list_changed and the client's name.
type handlers struct{ session, stream, plain http.Handler }

func newHandlers(server *mcp.Server, bodyBytes int64) handlers {
	handler := func(options mcp.StreamableHTTPOptions) http.Handler {
		options.DisableLocalhostProtection = true // it would refuse the host of --public-url
		options.MaxRequestBodyBytes, options.PropagateRequestCancellation = bodyBytes, true
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &options)
	}
	return handlers{
		session: handler(mcp.StreamableHTTPOptions{SessionTimeout: sessionIdle}),
		stream:  handler(mcp.StreamableHTTPOptions{Stateless: true}),
		plain:   handler(mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}),
	}
}

// ServeHTTP speaks streamable HTTP in every revision. The caller checks the Host, the Origin and who is asking.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodGet {
		ctx, release := within(r.Context(), g.streams)
		defer release()
		r = r.WithContext(ctx)
	}
	switch {
	case r.Header.Get("Mcp-Session-Id") != "":
		g.handlers.session.ServeHTTP(w, r)
	case r.Method == http.MethodPost:
		g.serveSessionless(w, r)
	default:
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "This is an MCP endpoint (streamable HTTP). Without a session it takes only POST.", http.StatusMethodNotAllowed)
	}
}

func (g *Gateway) serveSessionless(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, g.options.BodyBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, g.tooLarge(), http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	if fault := g.options.Sandbox.Limits.Values.CheckText(string(body)); !fault.IsZero() {
		http.Error(w, fault.EN, http.StatusRequestEntityTooLarge)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	var message struct {
		Method string `json:"method"`
		Params struct {
			Meta struct {
				ProgressToken jsontext.Value `json:"progressToken"`
			} `json:"_meta"`
		} `json:"params"`
	}
	switch err := json.Unmarshal(body, &message, document.Lenient); {
	case message.Method == "initialize":
		g.handlers.session.ServeHTTP(w, r)
	case err != nil || message.Params.Meta.ProgressToken != nil: // the SDK says what is wrong with a message
		g.handlers.stream.ServeHTTP(w, r)
	default:
		g.handlers.plain.ServeHTTP(w, r)
	}
}
