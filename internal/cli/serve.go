package cli

import (
	"log/slog"

	"tct/internal/app"
)

type serveCommand struct {
	Listen    string `placeholder:"ADDR" env:"TCT_LISTEN" help:"Where to listen; default 127.0.0.1:7410."`
	Token     string `placeholder:"T" env:"TCT_TOKEN" help:"The access token; default a random one for each launch."`
	PublicURL string `placeholder:"URL" env:"TCT_PUBLIC_URL" help:"The address that people use, behind a proxy or on another host."`
	gatewayFlags
}

func (c *serveCommand) Run(t *terminal) error {
	return t.withApp(app.Config{Listen: c.Listen, PublicURL: c.PublicURL, Expose: c.Expose, Serves: true}, func(a *app.App) error {
		dashboard, err := a.Listen(t.ctx, c.Token, slog.New(slog.NewTextHandler(t.stderr, nil)))
		if err != nil {
			return err
		}
		if t.JSON {
			_ = t.printJSON(map[string]string{"url": dashboard.URL(), "listen": dashboard.Addr().String()})
		} else {
			say(t.stdout, "Tool Calling Tester is at %s\n", dashboard.URL())
		}
		return dashboard.Serve(t.ctx)
	})
}
