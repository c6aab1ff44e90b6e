package cli

import (
	"runtime/debug"
	"time"

	"tct/internal/app"
)

type listenFlag struct {
	Listen string `placeholder:"ADDR" env:"TCT_LISTEN" help:"Where to listen; default 127.0.0.1:7410."`
}

type serveCommand struct {
	listenFlag
	Token     string `placeholder:"T" env:"TCT_TOKEN" help:"The access token; default a random one for each launch."`
	PublicURL string `placeholder:"URL" env:"TCT_PUBLIC_URL" help:"The address that people use, behind a proxy or on another host."`
	gatewayFlags
	logFlags
}

func (c *serveCommand) Run(t *terminal) error {
	return t.withApp(app.Config{Listen: c.Listen, PublicURL: c.PublicURL, Expose: c.Expose, Serves: true}, func(a *app.App) error {
		log := c.logger(t)
		dashboard, err := a.Listen(t.ctx, c.Token, log)
		if err != nil {
			return err
		}
		if t.JSON {
			_ = t.printJSON(map[string]string{"url": dashboard.URL(), "listen": dashboard.Addr().String()})
		} else {
			say(t.stdout, "Tool Calling Tester is at %s\n", dashboard.URL())
		}
		log.Info("serving", "version", versionText(), "listen", dashboard.Addr().String(), "data", a.Config.Data)
		defer log.Info("stopped")
		// An idle server would keep the garbage of its start for minutes.
		defer time.AfterFunc(500*time.Millisecond, debug.FreeOSMemory).Stop()
		return dashboard.Serve(t.ctx)
	})
}
