package app

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"tct/internal/registry"
	"tct/internal/sandbox"
	"tct/internal/tasks"
)

// An observer turns what the server does into metrics and log lines.
type observer struct {
	app      *App
	log      *slog.Logger
	set      *metrics.Set
	calls    map[sandbox.Status]*metrics.Counter
	duration *metrics.PrometheusHistogram
}

func newObserver(a *App, log *slog.Logger) *observer {
	o := &observer{app: a, log: log, set: metrics.NewSet(), calls: map[sandbox.Status]*metrics.Counter{}}
	// No label holds a name, since users choose those and there may be thousands.
	for _, status := range []sandbox.Status{sandbox.Success, sandbox.Error, sandbox.Denied} {
		o.calls[status] = o.set.NewCounter(fmt.Sprintf("tct_calls_total{status=%q}", status))
	}
	o.duration = o.set.NewPrometheusHistogramExt("tct_call_duration_seconds", []float64{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600})
	return o
}

// call logs no argument, data or message, any of which may be private.
func (o *observer) call(request sandbox.Request, result *sandbox.Result) {
	o.calls[result.Status].Inc()
	o.duration.Update(result.DurationMs / 1000)
	level := slog.LevelDebug
	if !result.Success {
		level = slog.LevelInfo
	}
	if ctx := context.Background(); o.log.Enabled(ctx, level) {
		mask := o.app.Sandbox.Secrets.Mask
		o.log.Log(ctx, level, "call", "name", mask(result.Name), "status", result.Status, "code", mask(string(result.Code)),
			"durationMs", result.DurationMs, "origin", request.Origin)
	}
}

// ServeHTTP answers in Prometheus's text format.
func (o *observer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	o.set.WritePrometheus(w)
	gauge := func(name, label, value string, n int) {
		metrics.WriteGaugeUint64(w, fmt.Sprintf("%s{%s=%q}", name, label, value), uint64(n))
	}
	if queue, err := o.app.tasks(r.Context()); err == nil {
		c := queue.Counts()
		for i, n := range []int{c.Pending, c.Running, c.Completed, c.Failed, c.Cancelled, c.Interrupted} {
			gauge("tct_tasks", "status", string(tasks.Statuses[i]), n)
		}
	}
	catalog, available := o.app.Registry.Catalog(), 0
	for _, tool := range catalog.Tools {
		if tool.Unavailable.IsZero() {
			available++
		}
	}
	gauge("tct_tools", "state", "available", available)
	gauge("tct_tools", "state", "unavailable", len(catalog.Tools)-available)
	metrics.WriteProcessMetrics(w)
}

// logSources says, until ctx ends, when a tool becomes unavailable and when it is back.
func (o *observer) logSources(ctx context.Context) {
	causes := map[string]string{}
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	var seen *registry.Catalog
	for catalog := o.app.Registry.Local(ctx); ctx.Err() == nil; catalog = o.app.Registry.Catalog() {
		if catalog != seen {
			o.logChanges(catalog, causes)
		}
		seen = catalog
		select {
		case <-ctx.Done():
		case <-tick.C:
		}
	}
}

func (o *observer) logChanges(catalog *registry.Catalog, causes map[string]string) {
	for _, tool := range catalog.Tools {
		cause := tool.Unavailable.EN
		if tool.Loading || tool.Disabled || cause == causes[tool.ID] {
			continue
		}
		if causes[tool.ID] = cause; cause == "" {
			o.log.Info("tool is available again", "tool", tool.ID)
		} else {
			o.log.Warn("tool is unavailable", "tool", tool.ID, "cause", cause)
		}
	}
}
