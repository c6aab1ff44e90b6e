package bench

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"tct/internal/app"
)

func BenchmarkSuitePages(b *testing.B) {
	const cases = 10_000
	path := oneFile(b, "large.yaml", "mocks: {tool-calling.testSyncTask: {return: done}}\ncases:\n"+repeated(cases, "\n", func(i int) string {
		return fmt.Sprintf("  - {name: case %d, model: [{calls: [{name: tool-calling.testSyncTask}]}], expect: {count: %d}}", i, min(i%100, 1))
	}))
	d := start(b, app.Config{Suites: []string{path}})
	page := "GET /suites?suite=" + url.QueryEscape(path)
	b.Run("run and store", func(b *testing.B) {
		for b.Loop() {
			d.do(b, "POST /suites/run", "", "")
			for strings.Contains(d.do(b, "GET /suites", "", "large.yaml"), "cancel-all") {
				time.Sleep(20 * time.Millisecond)
			}
		}
	})
	d.timeRoute(b, "suites", "GET /suites", "", "9,900 passed")
	d.timeRoute(b, "run", page, "", "100 failed")
	d.timeRoute(b, "last page", page+"&page=200", "", "case 9999")
	d.timeRoute(b, "search miss", page+"&q=nothing", "", "No case matches")
	d.timeRoute(b, "case", page+"&case=9000", "", "timeline")
}
