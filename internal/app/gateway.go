package app

import (
	"context"
	"io"
	"log/slog"

	"tct/internal/diag"
)

// Expose is what the gateway lists: "search", which is the default, or "all".
type Expose string

// UnmarshalText refuses any other word.
func (e *Expose) UnmarshalText(text []byte) error {
	if *e = Expose(text); *e != "" && *e != "search" && *e != "all" {
		return diag.T("%q is neither search nor all", "%q 既不是 search 也不是 all", string(text))
	}
	return nil
}

// ServeStdio serves the gateway to one client, until in or ctx ends. Sources start in the background.
func (a *App) ServeStdio(ctx context.Context, in io.Reader, out io.Writer, log *slog.Logger) error {
	a.Registry.Start()
	defer a.watch(log)()
	defer background(a.Registry.KeepIndexed)()
	defer background(a.Registry.KeepIndexed)()
	return a.gateway.ServeStdio(ctx, in, out)
}
