package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"tct/internal/app"
	"tct/internal/document"
)

// BenchmarkGrowth reports what ten times the size costs, for each kind of input. Linear is 10.
func BenchmarkGrowth(b *testing.B) {
	echo := func(arguments string) string {
		return `{"name": "echo.echo", "arguments": {"message": ` + arguments + `}}`
	}
	parse := func(reply string) string { return `{"text": ` + document.NewString(reply).String() + `}` }
	block := vcpBlock("echo", "message:「始」hi「末」")
	wireCall := func(i int) string {
		return fmt.Sprintf(`{"id": "c%d", "type": "function", "function": {"name": "echo", "arguments": "{\"message\": \"hi\"}"}}`, i)
	}
	for _, kind := range []struct {
		name, route, want string
		body              func(n int) string
	}{
		{"long string", "POST /api/call", `"success":true`, func(n int) string { return echo(`"` + strings.Repeat("some words", 100*n) + `"`) }},
		{"long list", "POST /api/call", `"success":true`, func(n int) string { return echo(`"hi", "x": [` + strings.Repeat("0,", 20*n) + `0]`) }},
		{"many keys", "POST /api/call", `"success":true`, func(n int) string {
			return echo(`"hi", ` + repeated(n, ",", func(i int) string { return fmt.Sprintf(`"key%d": 1`, i) }))
		}},
		{"prose", "POST /api/parse", `"calls":[]`, func(n int) string { return parse(strings.Repeat("Some `words` <here>.\n", 20*n)) }},
		{"VCP blocks", "POST /api/parse", `"ready"`, func(n int) string { return parse(strings.Repeat(block, n)) }},
		{"broken blocks", "POST /api/parse", `"malformed"`, func(n int) string { return parse(strings.Repeat("<<<[TOOL_REQUEST]>>>\n", n)) }},
		{"unknown tools", "POST /api/parse", `"unknown_tool"`, func(n int) string {
			return parse(repeated(n, "\n", func(i int) string { return fmt.Sprintf(`<tool_call>{"name": "t%d", "arguments": {}}</tool_call>`, i) }))
		}},
		{"OpenAI calls", "POST /api/parse", `"ready"`, func(n int) string {
			return parse(`{"role": "assistant", "tool_calls": [` + repeated(n, ",", wireCall) + `]}`)
		}},
		{"parser page", "POST /parser/check", "data-verdict", func(n int) string { return strings.Repeat(block, n) }},
		{"search words", "POST /api/search", "results", func(n int) string {
			return `{"queries": ["` + repeated(n, " ", func(i int) string { return nouns[i%len(nouns)] }) + `"]}`
		}},
	} {
		b.Run(kind.name, func(b *testing.B) {
			d, usual, tenfold := start(b, app.Config{}), kind.body(1000), kind.body(10_000)
			cost := func(body string, times int) float64 {
				started := time.Now()
				for range times {
					d.do(b, kind.route, body, kind.want)
				}
				return time.Since(started).Seconds() / float64(times)
			}
			var small, large float64
			for b.Loop() && !b.Failed() {
				small += cost(usual, 10)
				large += cost(tenfold, 1)
			}
			b.ReportMetric(large/small, "ratio")
			b.ReportMetric(1000*large/float64(b.N), "ms/tenfold")
		})
	}
}
