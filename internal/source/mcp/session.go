package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/diag"
	"tct/internal/registry"
)

const (
	// probeTimeout is how long a server may leave server/discover unanswered before initialize is tried.
	probeTimeout = 2 * time.Second
	// farewell bounds the messages that only tidy up: a cancel, and the end of a session.
	farewell = 300 * time.Millisecond
)

// handshakeFirst makes the SDK begin with initialize, and skip server/discover.
var handshakeFirst = &sdk.ClientSessionOptions{ProtocolVersion: "2025-11-25"}

// A session is one connection to a server, and for stdio one process.
type session struct {
	*tap
	source *source
	// ctx ends with the session, and its cause says why.
	ctx context.Context
	end context.CancelCauseFunc
	// ready is closed once either fault or client and connected are set.
	ready     chan struct{}
	fault     error
	client    *sdk.ClientSession
	connected time.Time
	// release frees the process or the sockets.
	release func()
	// lastWords is the end of standard error, once the process has stopped.
	lastWords string
	// used is set by the first request, and listed by the first whole list.
	used, listed atomic.Bool
	// users is guarded by the source's lock.
	users int
}

func newSession(s *source, log func(string)) *session {
	c := &session{tap: newTap(s.options.MaxResult, log), source: s, ready: make(chan struct{}), release: func() {}}
	c.ctx, c.end = context.WithCancelCause(s.ctx)
	return c
}

func (c *session) open() {
	defer close(c.ready)
	// A timer, since a legacy SSE stream lives on the context that connected it.
	limit := c.source.options.ConnectTimeout
	timer := time.AfterFunc(limit, func() {
		c.end(diag.T("The MCP server did not answer within %s.", "MCP 服务器未在 %s 内应答。", limit))
	})
	defer timer.Stop()
	connect := c.connectHTTP
	if c.source.server.transport == stdio {
		connect = c.connectStdio
	}
	if err := connect(); err != nil {
		c.end(explain(err))
		c.fault = &notRunError{context.Cause(c.ctx)}
		if said := c.lastWords; said != "" {
			c.fault = &notRunError{diag.From(c.fault).Then(diag.T("It last wrote:\n%s", "其最后的输出：\n%s", said)).
				Then(c.source.confinement.Explain(said))}
		}
		return
	}
	c.connected = time.Now()
	c.log("Connected with protocol " + c.client.InitializeResult().ProtocolVersion)
}

// connectStdio begins with initialize, since old servers hang or exit on any other first message.
// Only one that refuses it is started again and asked for server/discover.
func (c *session) connectStdio() error {
	var err error
	for _, options := range []*sdk.ClientSessionOptions{handshakeFirst, nil} {
		var program *child
		if program, err = startChild(c); err != nil {
			return err
		}
		c.release = program.stop
		if err = c.connect(program, options); err == nil {
			return nil
		}
		program.stop()
		if _, refused := errors.AsType[*jsonrpc.Error](err); !refused || c.ctx.Err() != nil {
			break
		}
	}
	return err
}

func (c *session) connectHTTP() error {
	server := c.source.server
	link := newLink(c)
	c.release = link.base.CloseIdleConnections
	var first error
	if server.transport != legacySSE {
		first = c.connect(&sdk.StreamableClientTransport{Endpoint: server.url, HTTPClient: link.client(streamable), MaxEventSize: c.limit}, nil)
		if _, answered := errors.AsType[*statusError](first); !answered || server.transport == streamable {
			return first
		}
	}
	err := c.connect(&sdk.SSEClientTransport{Endpoint: server.url, HTTPClient: link.client(legacySSE), MaxEventSize: c.limit}, handshakeFirst)
	if err != nil && first != nil {
		return explain(first).Then(diag.T("As legacy SSE: %s", "按旧版 SSE 连接：%s", explain(err)))
	}
	return err
}

func (c *session) connect(transport sdk.Transport, options *sdk.ClientSessionOptions) (err error) {
	identity := &sdk.Implementation{Name: "tct", Version: "(devel)"}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		identity.Version = build.Main.Version
	}
	client := sdk.NewClient(identity, &sdk.ClientOptions{
		// By default the SDK offers roots, and an empty list of them can override a server's own folders.
		Capabilities:           &sdk.ClientCapabilities{},
		ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { c.source.changed() },
	})
	if c.source.server.transport != stdio {
		client.AddSendingMiddleware(boundProbe)
	}
	c.client, err = client.Connect(c.ctx, transport, options)
	return err
}

func boundProbe(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if method == "server/discover" {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, probeTimeout)
			defer cancel()
		}
		return next(ctx, method, request)
	}
}

// wait returns once the session has ended and left nothing running.
func (c *session) wait() {
	if c.fault == nil {
		closed := make(chan struct{})
		go func() {
			defer close(closed)
			if err := c.client.Wait(); err != nil {
				c.log(explain(err).EN)
			}
			c.end(errLost)
		}()
		<-c.ctx.Done()
		_ = c.client.Close() // the cause is known already
		<-closed
	}
	c.release()
}

// ask runs one request of the SDK. If it returns nil, x holds the server's answer.
func (c *session) ask(ctx context.Context, x *exchange, request func(ctx context.Context) error) error {
	if c.ctx.Err() != nil {
		return errStale
	}
	asking, cancel := context.WithCancel(c.begin(ctx, x))
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()
	err := request(asking)
	if err != nil && ctx.Err() != nil {
		// The SDK sends the cancel in the background, and the program may be about to exit.
		select {
		case <-x.cancelled:
		case <-c.ctx.Done():
		case <-time.After(farewell):
		}
	}
	c.finish(x)
	_, refused := errors.AsType[*statusError](err)
	switch {
	case x.oversized:
		return errOversized
	case x.answer != nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errStale), refused:
		return err
	case len(x.messages) == 0 && (c.ctx.Err() != nil || errors.Is(err, sdk.ErrConnectionClosed)):
		return errStale
	}
	if _, notRun := errors.AsType[*notRunError](err); notRun {
		return err
	}
	if c.ctx.Err() != nil {
		err = context.Cause(c.ctx)
	}
	return explain(err).Then(diag.T("The request may have run, and was not sent again.", "请求可能已执行，因此没有重新发送。"))
}

func (c *session) call(ctx context.Context, x *exchange, call registry.Call) error {
	// The SDK copies arguments into HTTP headers only for tools that this session has listed.
	if !c.listed.Load() && strings.Contains(call.Method.Input.Document().String(), headerKeyword) {
		if _, err := c.list(ctx); err != nil {
			return err
		}
	}
	return c.ask(ctx, x, func(ctx context.Context) error {
		_, err := c.client.CallTool(ctx, &sdk.CallToolParams{
			Meta: sdk.Meta{"progressToken": x.token}, Name: call.Method.Method, Arguments: json.RawMessage(call.Arguments.JSON()),
		})
		return err
	})
}
