package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime/debug"
	"time"

	"tct/internal/app"
	"tct/internal/store"
)

// version is set by the linker in a release.
var version string

func versionText() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(version, info.Main.Version)
	}
	return version
}

// logFlags are shared by the commands that keep running.
type logFlags struct {
	LogFormat string     `enum:"text,json" default:"text" env:"TCT_LOG_FORMAT" help:"How to write the log to standard error: text or json."`
	LogLevel  slog.Level `default:"info" env:"TCT_LOG_LEVEL" help:"debug, which adds each call that succeeds, info, warn or error."`
}

// logger returns the log, which parts that were handed none use too.
func (f logFlags) logger(t *terminal) *slog.Logger {
	options := &slog.HandlerOptions{Level: f.LogLevel}
	log := slog.New(slog.NewTextHandler(t.stderr, options))
	if f.LogFormat == "json" {
		log = slog.New(slog.NewJSONHandler(t.stderr, options))
	}
	slog.SetDefault(log)
	return log
}

type backupCommand struct {
	File string `arg:"" help:"The new file to write."`
}

func (c *backupCommand) Run(t *terminal) error {
	config, err := t.config(app.Config{})
	if err != nil {
		return err
	}
	if err := store.Backup(t.ctx, config.Data, c.File); err != nil {
		return err
	}
	say(t.stdout, "Backed up %s to %s\n", config.Data, c.File)
	return nil
}

type healthCommand struct{ listenFlag }

func (c *healthCommand) Run(t *terminal) error {
	config, err := t.config(app.Config{Listen: c.Listen})
	if err != nil {
		return err
	}
	if err := askHealth(t.ctx, config.Listen); err != nil {
		say(t.stderr, "tct: %v\n", err)
		return errFailed
	}
	say(t.stdout, "ok\n")
	return nil
}

func askHealth(ctx context.Context, listen string) error {
	host, port, err := net.SplitHostPort(listen)
	if err != nil {
		return err
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+net.JoinHostPort(host, port)+"/healthz", nil)
	if err != nil {
		return err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) // never through a proxy
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("/healthz answered %s", response.Status)
	}
	return nil
}
