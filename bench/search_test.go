package bench

import (
	"slices"
	"testing"
	"time"

	"tct/internal/app"
	"tct/internal/registry"
)

func BenchmarkSearch(b *testing.B) {
	tools := newApp(b, app.Config{Tools: toolFolders(b, 10_000)}).Registry
	catalog := tools.All(b.Context())
	search := func(b *testing.B, catalog *registry.Catalog, query string) time.Duration {
		began := time.Now()
		if len(catalog.Search(query, registry.DefaultMatches, nil)) == 0 {
			b.Fatalf("%q finds nothing", query)
		}
		return time.Since(began)
	}
	building := search(b, catalog, "invoice")
	median := func(name string, once func(*testing.B) time.Duration) {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				times = append(times, once(b))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(building.Seconds()*1000, "index-ms")
		})
	}
	for _, c := range [][2]string{
		{"prefix", "inv"}, {"name", "cancel_flight"}, {"typo", "calender"}, {"chinese", "请帮我取消明天的航班并发送发票"},
		{"sentence", "Could you cancel my flight to Paris next Tuesday, and send the invoice for that order to my contact in accounting?"},
	} {
		median(c[0], func(b *testing.B) time.Duration { return search(b, catalog, c[1]) })
	}
	median("after-reload", func(b *testing.B) time.Duration {
		tools.Renew(b.Context(), "tool-7")
		return search(b, tools.Catalog(), "inv")
	})
}
