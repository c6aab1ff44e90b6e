package gateway

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/document"
)

// ServeStdio serves one client, a message a line, and then closes the gateway. When in ends, the requests
// that have arrived are answered first. When ctx ends they are cancelled, and a read of in may stay pending.
func (g *Gateway) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	defer g.Close()
	p := &pipe{gateway: g, out: out, incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), owed: map[jsonrpc.ID]bool{}}
	session, err := g.server.Connect(context.WithoutCancel(ctx), p, nil)
	if err != nil {
		return err
	}
	go p.receive(bufio.NewReaderSize(in, 64<<10))
	defer context.AfterFunc(ctx, g.Close)()
	return session.Wait()
}

func (g *Gateway) tooLarge() string {
	return fmt.Sprintf("The request is larger than %d bytes (limits.body).", g.options.BodyBytes)
}

// A pipe stands in for the SDK's transport, which ends the session at one bad line
// and drops the answers that it owes when its input ends.
type pipe struct {
	gateway  *Gateway
	incoming chan jsonrpc.Message
	closed   chan struct{}
	closing  sync.Once

	writing sync.Mutex
	out     io.Writer

	mu   sync.Mutex
	owed map[jsonrpc.ID]bool
	// ended is why the input ended, once it has.
	ended error
}

func (p *pipe) Connect(context.Context) (mcp.Connection, error) { return p, nil }

func (p *pipe) SessionID() string { return "" }

func (p *pipe) Close() error {
	p.closing.Do(func() { close(p.closed) })
	return nil
}

func (p *pipe) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-p.incoming:
		return message, nil
	case <-p.closed:
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.ended != nil {
			return nil, p.ended
		}
		return nil, io.EOF
	}
}

func (p *pipe) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer p.update(func() { delete(p.owed, response.ID) })
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return p.writeLine(line)
}

func (p *pipe) writeLine(line []byte) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	_, err := p.out.Write(append(line, '\n'))
	return err
}

// update makes a change, and closes the pipe if nothing is left to read or to answer.
func (p *pipe) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if change(); p.ended != nil && len(p.owed) == 0 {
		_ = p.Close()
	}
}

func (p *pipe) receive(in *bufio.Reader) {
	for {
		line, tooLong, err := readLine(in, p.gateway.options.BodyBytes)
		if tooLong {
			p.refuse(jsonrpc.CodeInvalidRequest, p.gateway.tooLarge())
		} else if line = bytes.TrimSpace(line); len(line) > 0 {
			p.deliver(line)
		}
		if err != nil {
			p.gateway.EndStreams()
			p.update(func() { p.ended = err })
			return
		}
	}
}

// readLine reads to the end of a line, and keeps none of one that is past the limit.
func readLine(in *bufio.Reader, limit int64) (line []byte, tooLong bool, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = in.ReadSlice('\n')
		if tooLong = tooLong || int64(len(line)+len(part)) > limit; !tooLong {
			line = append(line, part...)
		}
	}
	return line, tooLong, err
}

func (p *pipe) deliver(line []byte) {
	if !jsontext.Value(line).IsValid(document.Lenient) {
		p.refuse(jsonrpc.CodeParseError, "The line is not JSON. Send one message a line.")
		return
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		p.refuse(jsonrpc.CodeInvalidRequest, "The line is not one JSON-RPC message: "+err.Error())
		return
	}
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		p.update(func() { p.owed[request.ID] = true })
	}
	select {
	case p.incoming <- message:
	case <-p.closed:
	}
}

// refuse answers a line whose id is not known.
func (p *pipe) refuse(code int64, message string) {
	_ = p.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%s}}`, // a client that left needs no answer
		code, document.NewString(message).JSON()))
}
