package bench

import (
	"fmt"
	"strings"
	"testing"

	"tct/internal/app"
	"tct/internal/document"
	"tct/internal/sandbox"
)

const (
	echoCall = `{"name": "echo.echo", "arguments": {"message": "hi"}}`
	echoTask = `{"name": "echo.echo", "arguments": {"message": "hi"}, "async": true}`
)

// run makes a call that must succeed, without HTTP.
func run(b *testing.B, a *app.App, name, arguments string) *sandbox.Result {
	value, err := document.ParseJSON(arguments)
	if err != nil {
		b.Fatal(err)
	}
	result, err := a.Sandbox.Run(b.Context(), sandbox.Request{Name: name, Arguments: value, Wait: true})
	if err != nil || !result.Success {
		b.Fatal(err, result)
	}
	return result
}

func BenchmarkParse(b *testing.B) {
	d := start(b, app.Config{})
	for _, blocks := range []int{2, 1000} {
		reply := strings.Repeat(vcpBlock("echo", "message:「始」"+strings.Repeat("some words ", 80)+"「末」"), blocks)
		d.timeRoute(b, fmt.Sprint("api ", blocks, " blocks"), "POST /api/parse", `{"text": `+document.NewString(reply).String()+`}`, `"ready"`)
		d.timeRoute(b, fmt.Sprint("page ", blocks, " blocks"), "POST /parser/check", reply, "data-verdict")
	}
}

func BenchmarkCall(b *testing.B) {
	d := start(b, app.Config{})
	d.timeRoute(b, "echo", "POST /api/call", echoCall, `"data":"hi"`)
	d.timeRoute(b, "echo 1 MB", "POST /api/call", strings.Replace(echoCall, "hi", strings.Repeat("some words", 100_000), 1), `"success":true`)
	d.timeRoute(b, "task submission", "POST /api/call", echoTask, "taskId")
}

// BenchmarkThroughput gives rates over 32 connections. wrk shares the machine, so each is also a share of healthz's.
func BenchmarkThroughput(b *testing.B) {
	for _, load := range [][3]string{{"recorded echo calls", echoCall, `"data":"hi"`}, {"durable task submissions", echoTask, "taskId"}} {
		b.Run(load[0], func(b *testing.B) {
			d := start(b, app.Config{})
			healthz, rate := d.rate(b, "GET /healthz", "", "ok"), d.rate(b, "POST /api/call", load[1], load[2])
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(healthz, "healthz-req/s")
			b.ReportMetric(rate, "req/s")
			b.ReportMetric(rate/healthz, "share")
		})
	}
}
