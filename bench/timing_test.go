package bench

import (
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tct/internal/cli"
	"tct/internal/testenv"
)

// timeRoute times one request at a time.
func (d *dashboard) timeRoute(b *testing.B, name, route, body, want string) {
	b.Run(name, func(b *testing.B) {
		d.do(b, route, body, want)
		for b.Loop() && !b.Failed() {
			d.do(b, route, body, want)
		}
	})
}

// timeCommand times all of a command, in this process. It must succeed and print want.
func timeCommand(b *testing.B, name, want string, args ...string) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			var printed strings.Builder
			if exit := cli.Run(b.Context(), args, nil, &printed, b.Output()); exit != 0 || !strings.Contains(printed.String(), want) {
				b.Fatalf("exit status %d, without %q: %.300s", exit, want, &printed)
			}
		}
	})
}

// beside times a call through the sandbox in turn with the same call made directly, so that drift hits both alike.
func beside(b *testing.B, through, direct func()) {
	through()
	direct()
	var sandboxed, alone time.Duration
	for b.Loop() {
		began := time.Now()
		through()
		between := time.Now()
		direct()
		sandboxed, alone = sandboxed+between.Sub(began), alone+time.Since(between)
	}
	b.ReportMetric(0, "ns/op") // it would be the sum of both calls
	for unit, total := range map[string]time.Duration{"sandbox-ms": sandboxed, "direct-ms": alone, "added-ms": sandboxed - alone} {
		b.ReportMetric(total.Seconds()*1000/float64(b.N), unit)
	}
}

// flood sends n requests over all the connections.
func (d *dashboard) flood(b *testing.B, n int, route, body, want string) {
	var sent atomic.Int64
	var senders sync.WaitGroup
	for range connections {
		senders.Go(func() {
			for sent.Add(1) <= int64(n) && !b.Failed() {
				d.do(b, route, body, want)
			}
		})
	}
	senders.Wait()
}

// rate checks one answer, and then returns how many a second wrk gets in two seconds.
func (d *dashboard) rate(b *testing.B, route, body, want string) float64 {
	d.do(b, route, body, want)
	method, path, _ := strings.Cut(route, " ")
	script := fmt.Sprintf("wrk.method = %q\n", method)
	if body != "" {
		script += fmt.Sprintf("wrk.headers['Content-Type'] = 'application/json'\nwrk.headers['Authorization'] = 'Bearer %s'\nwrk.body = [==[%s]==]", token, body)
	}
	report, err := exec.Command(testenv.Program(b, "wrk"), "-t1", fmt.Sprint("-c", connections), "-d2s", "-s", oneFile(b, "request.lua", script), d.url+path).Output()
	rate := regexp.MustCompile(`Requests/sec:\s*(\S+)`).FindSubmatch(report)
	if err != nil || rate == nil || strings.Contains(string(report), "Non-2xx") {
		b.Fatalf("%v: %s", err, report)
	}
	perSecond, _ := strconv.ParseFloat(string(rate[1]), 64)
	return perSecond
}
