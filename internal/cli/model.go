package cli

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"tct/internal/app"
	"tct/internal/heap"
	"tct/internal/model"
)

type modelCommand struct {
	Script string `arg:"" help:"A YAML or JSON file that holds turns."`
	Listen string `placeholder:"ADDR" default:"127.0.0.1:7411" help:"Where to listen; default 127.0.0.1:7411. Port 0 picks a free one."`
}

func (c *modelCommand) Run(t *terminal) error {
	config, err := t.config(app.Config{})
	if err != nil {
		return err
	}
	turns, err := model.ReadScript(c.Script)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(t.ctx, "tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	// The live heap is tiny, so at the default pace the collector would run every few hundred requests.
	defer heap.Grow(400)()
	logger := log.New(t.stderr, "", log.Ltime)
	server := &http.Server{
		Handler:           &model.Endpoint{Turns: turns, BodyBytes: int64(config.Limits.Body), Observe: func(x model.Exchange) { logExchange(logger, x) }},
		ReadHeaderTimeout: 10 * time.Second, ErrorLog: logger,
	}
	url := baseURL(listener.Addr().(*net.TCPAddr))
	if t.JSON {
		_ = t.printJSON(map[string]string{"url": url, "listen": listener.Addr().String(), "openaiBaseUrl": url + "/v1", "anthropicBaseUrl": url})
	} else {
		say(t.stdout, "The scripted model is at %s\nOPENAI_BASE_URL=%s/v1\nANTHROPIC_BASE_URL=%s\n", url, url, url)
	}
	defer context.AfterFunc(t.ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); t.ctx.Err() == nil {
		return err
	}
	return nil
}

// baseURL names an address that a client on this machine can reach.
func baseURL(listening *net.TCPAddr) string {
	if listening.IP.IsUnspecified() {
		return fmt.Sprintf("http://127.0.0.1:%d", listening.Port)
	}
	return "http://" + listening.String()
}

func logExchange(logger *log.Logger, x model.Exchange) {
	switch {
	case !x.Mistake.IsZero():
		logger.Printf("%s: refused with %d: %s", x.API, x.Status, printable(x.Mistake.EN))
	case x.Injected:
		logger.Printf("%s: injected the fault of turn %d", x.API, x.Turn+1)
	}
}
