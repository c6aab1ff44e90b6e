package mcp

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/diag"
	"tct/internal/process"
)

// exitGrace is how long a server has to exit by itself once its input is closed.
const exitGrace = 100 * time.Millisecond

// A child is a stdio server's process, as the SDK's transport and connection.
// The SDK's own ends at the first stray line, and leaves descendants running.
type child struct {
	session  *session
	process  *process.Process
	stdin    io.WriteCloser
	incoming chan jsonrpc.Message
	// turn is held by the one write in progress.
	turn    chan struct{}
	closed  chan struct{}
	closing sync.Once
	// dismissed means that an exit is our doing.
	dismissed atomic.Bool
	workers   sync.WaitGroup
}

func startChild(c *session) (*child, error) {
	server, env := c.source.server, process.BaseEnv()
	for name, value := range server.env {
		env.Set(name, value)
	}
	cmd := process.Command(server.dir, server.argv, env)
	stdout, stdoutEnd := io.Pipe()
	stderr := &process.LineWriter{Log: c.log}
	cmd.Stdout, cmd.Stderr = stdoutEnd, stderr
	p := &child{session: c, incoming: make(chan jsonrpc.Message), turn: make(chan struct{}, 1), closed: make(chan struct{})}
	var err error
	if p.stdin, err = cmd.StdinPipe(); err == nil {
		p.process, err = process.Start(cmd, c.source.confinement)
	}
	if err != nil {
		return nil, diag.T("The MCP server could not be started: %s.", "无法启动 MCP 服务器：%s。", err)
	}
	var reader sync.WaitGroup
	reader.Go(func() { p.readMessages(stdout) })
	p.workers.Go(func() {
		<-p.process.Done()
		stderr.Flush()
		c.lastWords = stderr.Tail()
		_ = stdoutEnd.Close()
		if reader.Wait(); !p.dismissed.Load() {
			c.end(diag.T("The MCP server ended (%s).", "MCP 服务器已退出（%s）。", p.process.State()))
		}
		close(p.incoming)
	})
	return p, nil
}

func (p *child) readMessages(stdout io.Reader) {
	lines := bufio.NewReaderSize(&lineWatch{Reader: stdout, session: p.session}, 64<<10)
	for {
		line, cut, end := readLine(lines, p.session.limit)
		if text := p.session.received(bytes.TrimPrefix(line, []byte("\ufeff")), cut); text != nil {
			if message, err := jsonrpc.DecodeMessage(text); err != nil {
				p.session.log(string(text))
			} else {
				select {
				case p.incoming <- message:
				case <-p.closed:
				}
			}
		}
		if end != nil {
			return
		}
	}
}

func (p *child) Connect(context.Context) (sdk.Connection, error) { return p, nil }

func (p *child) SessionID() string { return "" }

func (p *child) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message, open := <-p.incoming:
		if open {
			return message, nil
		}
	case <-p.closed:
	}
	return nil, io.EOF
}

// Write returns when ctx ends, even if the server has stopped reading. A line that was begun is still written whole.
func (p *child) Write(ctx context.Context, message jsonrpc.Message) error {
	text, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	select {
	case p.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	id := ""
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		id = fmt.Sprint(request.ID.Raw())
	}
	defer p.session.sending(ctx, id, text)()
	written := make(chan error, 1)
	go func() {
		_, err := p.stdin.Write(append(text, '\n'))
		<-p.turn
		written <- err
	}()
	select {
	case err = <-written:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err == nil {
		return nil
	}
	// The process is ending, and its exit status says more than a broken pipe does.
	select {
	case <-p.session.ctx.Done():
	case <-time.After(farewell):
	}
	return errStale
}

func (p *child) Close() error {
	p.closing.Do(func() {
		p.dismissed.Store(true)
		close(p.closed)
		_ = p.stdin.Close() // the process may have gone already
	})
	return nil
}

// stop ends the process and its descendants, and waits for them.
func (p *child) stop() {
	_ = p.Close()
	select {
	case <-p.process.Done():
	case <-time.After(exitGrace):
		p.process.Kill()
	}
	p.workers.Wait()
}
