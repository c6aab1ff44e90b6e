package tasks

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func (f *fixture) flood(count, submitters int) {
	var taken atomic.Int64
	var group sync.WaitGroup
	for range submitters {
		group.Go(func() {
			for taken.Add(1) <= int64(count) {
				_, err := f.Submit(f.t.Context(), Submission{Name: "tool-calling.testAsyncTask", Arguments: jsontext.Value(`{"duration":5}`)})
				if err != nil {
					f.t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkSubmit(b *testing.B) {
	for _, workers := range []string{"idle", "running"} {
		b.Run(workers, func(b *testing.B) {
			f := newFixture(b, Limits{Pending: b.N})
			if workers == "running" {
				f.serve()
			}
			b.ResetTimer()
			f.flood(b.N, 32)
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "tasks/s")
		})
	}
}

func BenchmarkList100000(b *testing.B) {
	f := newFixture(b, Limits{})
	f.flood(100_000, 512)
	f.exec(`UPDATE tasks SET status = iif(seq % 10, 'completed', 'failed')`)
	for name, query := range map[string]Query{
		"all": {}, "status": {Status: Failed}, "deep": {Cursor: "500"}, "match": {Text: "async"}, "no-match": {Text: "tool-missing"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				f.list(query)
			}
		})
	}
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			f.restart()
		}
	})
}
