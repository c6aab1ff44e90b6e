// Package gateway serves the registry over MCP, as three tools that search, describe and call, or method by method.
package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/registry"
	"tct/internal/sandbox"
)

// A source that never answers delays searches and lists for this long, once. Clients give up after a minute.
const startupWait = 10 * time.Second

// Options say what a gateway serves.
type Options struct {
	Sandbox *sandbox.Sandbox
	// ExposeAll lists every method in place of the three tools.
	ExposeAll bool
	// Keep narrows what is listed, found and suggested, but not what can be called. It may be nil.
	Keep func(*registry.Method) bool
	// Run makes each call. Nil means Sandbox.Run.
	Run func(ctx context.Context, request sandbox.Request) (*sandbox.Result, error)
	// Origin goes into the history, followed by the client's name where that is known. The default is "mcp".
	Origin string
	// BodyBytes bounds one message. Zero means 16 MiB.
	BodyBytes int64
}

// A Gateway is an MCP server. It is safe for concurrent use.
type Gateway struct {
	options  Options
	server   *mcp.Server
	handlers handlers
	// startupEnd is when waiting for sources stops. The first request that needs them sets it.
	startupEnd func() time.Time

	calls, streams       context.Context
	endCalls, endStreams context.CancelFunc
}

// New returns a gateway, and starts nothing.
func New(o Options) *Gateway {
	o.Origin, o.BodyBytes = cmp.Or(o.Origin, "mcp"), cmp.Or(o.BodyBytes, mcp.DefaultMaxLineLength)
	if o.Run == nil {
		o.Run = o.Sandbox.Run
	}
	g := &Gateway{options: o, startupEnd: sync.OnceValue(func() time.Time { return time.Now().Add(startupWait) })}
	g.calls, g.endCalls = context.WithCancel(context.Background())
	g.streams, g.endStreams = context.WithCancel(g.calls)
	settings := &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: o.ExposeAll}}}
	if !o.ExposeAll {
		settings.Instructions = instructions
	}
	g.server = mcp.NewServer(&mcp.Implementation{Name: "tct", Title: "Tool Calling Tester", Version: "(devel)"}, settings)
	g.server.AddTool(dispatcher, g.dispatch)
	g.server.AddReceivingMiddleware(g.intercept)
	g.handlers = newHandlers(g.server, o.BodyBytes)
	return g
}

// dispatcher is the only tool that the SDK knows, and no client sees it. Every call is passed to it,
// so the registry is never copied and a wrong name gets our answer.
var dispatcher = &mcp.Tool{Name: "dispatch", InputSchema: json.RawMessage(anyObject)}

// calledKey holds the name of the tool that the client called.
type calledKey struct{}

func (g *Gateway) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		life := g.calls
		if method == "subscriptions/listen" {
			life = g.streams
		}
		ctx, release := within(ctx, life)
		defer release()
		switch request := request.(type) {
		case *mcp.ListToolsRequest:
			return g.list(ctx, cmp.Or(request.Params, &mcp.ListToolsParams{}).Cursor)
		case *mcp.CallToolRequest:
			ctx = context.WithValue(ctx, calledKey{}, request.Params.Name)
			request.Params.Name = dispatcher.Name
		}
		return next(ctx, method, request)
	}
}

// within returns ctx, which also ends when life does.
func within(ctx, life context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(life, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

func (g *Gateway) catalog(ctx context.Context) *registry.Catalog {
	ctx, cancel := context.WithDeadline(ctx, g.startupEnd())
	defer cancel()
	return g.options.Sandbox.Registry.All(ctx)
}

func (g *Gateway) shows(m *registry.Method) bool {
	return !m.PeopleOnly && (g.options.Keep == nil || g.options.Keep(m))
}

// Changed tells the clients that the registry has changed, if that changes their list. It does not block.
func (g *Gateway) Changed() {
	if g.options.ExposeAll {
		g.server.AddTool(dispatcher, g.dispatch) // the SDK has no other way to send list_changed
	}
}

// EndStreams ends the streams that only wait for notifications, for good, and lets calls go on.
// An HTTP server cannot drain until then.
func (g *Gateway) EndStreams() { g.endStreams() }

// Close cancels the calls, ends every session and waits for them.
func (g *Gateway) Close() {
	g.endCalls()
	for session := range g.server.Sessions() {
		_ = session.Close() // its client may have left
	}
}
