package cli

import (
	"os"
	"os/signal"
	"syscall"

	"tct/internal/app"
)

// gatewayFlags are shared by the commands that serve MCP.
type gatewayFlags struct {
	Expose app.Expose `placeholder:"search|all" env:"TCT_EXPOSE" help:"What MCP clients see: three tools that search, describe and call (the default), or every method."`
}

type mcpCommand struct {
	gatewayFlags
	logFlags
}

func (c *mcpCommand) Run(t *terminal) error {
	// Unless it is caught, a write to a client that has left ends the program before it has stopped its tools.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	return t.withApp(app.Config{Expose: c.Expose}, func(a *app.App) error {
		return a.ServeStdio(t.ctx, t.stdin, t.stdout, c.logger(t))
	})
}
