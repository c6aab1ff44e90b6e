package e2e

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"tct/internal/runs"
)

const suiteHead = "tools: [weather.json]\nmocks: {weather: {return: <b>sunny</b>}}\ncases:\n"

// weatherCase asks for a city's weather, and passes if that is Oslo.
func weatherCase(name, city string) string {
	return fmt.Sprintf(`  - {name: %s, user: "How is it?", model: [{calls: [{name: weather, arguments: {city: %s, days: "2"}}]}, {say: It is fine.}],`+
		" expect: {calls: [{name: weather, arguments: {city: Oslo}}]}}\n", name, city)
}

const hangingCase = "  - {name: hangs, timeout: 10m, mocks: {weather: {hang: true}}, steps: [{tool: weather}]}\n"

func weatherSuite(cases ...string) files {
	return files{
		"tct.yaml":            "suites: [suites]\n",
		"suites/weather.json": `[{"name": "weather", "parameters": {"type": "object", "properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}}]`,
		"suites/weather.yaml": suiteHead + strings.Join(cases, ""),
	}
}

func (s *server) suiteQuery(name string) string {
	return "?suite=" + url.QueryEscape(filepath.Join(s.dir, filepath.FromSlash(name)))
}

func (s *server) visitWeatherSuite() *page {
	return s.visit("/suites" + s.suiteQuery("suites/weather.yaml"))
}

func (p *page) runSuite(number int, outcome ...string) {
	p.t.Helper()
	p.click(".suite-title button", "Run")
	p.see("#run-summary", append(outcome, fmt.Sprint("Run ", number))...)
}

func TestASuiteRunsAndACaseShowsItsTrace(t *testing.T) {
	p := serve(t, weatherSuite(weatherCase("right", "Oslo"), weatherCase("wrong", "Bergen"))).visit("/suites")
	p.click("#run-all")
	p.see(`[data-suite="weather.yaml"]`, "1 failed", "1 passed")
	p.click(`[data-suite] a`)
	p.see("#main:focus")
	p.seeExactly(".cases .cover", "wrong", "right")
	p.click(".cases .cover", "wrong")
	p.see(".failure", "Oslo", "Bergen", "line 5")
	p.see(".timeline", "How is it?", "mocked", `"days": "2"`, `"days": 2`, "<b>sunny</b>", "It is fine.")
	p.until(`() => document.querySelector(".call rect").getBoundingClientRect().width > 0`)
	p.until(`async () => (await (await fetch(document.querySelector(".panel [download]").href)).json()).turns[0].calls[0].raw.city === "Bergen"`)
	p.choose("#status", "passed")
	p.seeExactly(".cases .cover", "right")
	p.fill("#q", "WRO")
	p.see("#listing", "No case matches")
	p.choose("#status", "")
	p.reload()
	p.seeExactly(".cases .cover", "wrong")
	p.see(".panel h2", "wrong")
}

func TestARunShowsWhatChanged(t *testing.T) {
	s := serve(t, weatherSuite(weatherCase("twin", "Oslo"), weatherCase("twin", "Rome"),
		weatherCase("breaks", "Oslo"), weatherCase("heals", "Rome"), weatherCase("goes", "Oslo")))
	p := s.visitWeatherSuite()
	p.runSuite(1, "2 failed", "3 passed")
	s.write(weatherSuite(weatherCase("arrives", "Oslo"), weatherCase("twin", "Oslo"), weatherCase("twin", "Rome"),
		weatherCase("breaks", "Bergen"), weatherCase("heals", "Oslo")))
	p.runSuite(2, "1 removed")
	p.seeExactly("#changes .badge", "1 newly failing", "1 fixed", "2 with changed calls", "1 new", "1 removed")
	p.click("#changes .badge", "changed calls")
	p.seeExactly(".cases .cover", "breaks", "heals")
	p.click(".cases .cover", "breaks")
	p.seeExactly(".calls-diff div", `- weather.weather {"city":"Oslo","days":2}`, `+ weather.weather {"city":"Bergen","days":2}`)
	p.click("#changes .badge", "removed")
	p.click(".cases .cover", "goes")
	p.see("#run-summary", "Run 1")
	p.see(".panel h2", "goes")
	p.click("#run-summary a", "newest")
	p.runSuite(3, "nothing changed")
}

func TestARunIsCancelledOrInterrupted(t *testing.T) {
	s := serve(t, weatherSuite(weatherCase("right", "Oslo"), hangingCase))
	p := s.visitWeatherSuite()
	p.runSuite(1, "running", "1 of 2 done")
	p.click(".suite-title button", "Cancel")
	p.see("#run-summary", "cancelled", "1 passed")
	p.runSuite(2, "running", "1 of 2 done")
	p.expectError("ERR_CONNECTION", "WebSocket")
	s.stop()
	s.start(s.addr)
	p.see("#run-summary", "Run 2", "interrupted", "1 passed")
	p.count("#changes", 0)
}

func TestOldRunsAreDropped(t *testing.T) {
	s := serve(t, weatherSuite(weatherCase("right", "Oslo")))
	p := s.visitWeatherSuite()
	for number := 1; number <= runs.KeptRuns+1; number++ {
		s.post("/suites/run", "")
		p.see("#runs a", fmt.Sprint("Run ", number), "passed", "1 passed")
		p.see(".suite-title button", "Run")
	}
	p.count("#runs a", runs.KeptRuns)
	p.open("/suites" + s.suiteQuery("suites/weather.yaml") + "&run=1")
	p.see("#listing", "not kept")
}

func TestSuitesThatAreMissingBrokenOrElsewhere(t *testing.T) {
	s := serve(t, files{"tct.yaml": "suites: [suites]\n", "elsewhere.yaml": suiteHead})
	p := s.visit("/suites")
	sample := await(p, "the sample", func(text string) bool { return text != "" }, `() => document.querySelector(".first-suite pre").textContent`)
	s.write(files{"suites/first.yaml": sample, "suites/broken.yaml": "cases:\n  - title: a\n"})
	p.see(`[data-suite="broken.yaml"]`, "broken.yaml:2", "title")
	p.click("#run-all")
	p.see(`[data-suite="first.yaml"]`, "1 passed")
	p.see(`[data-suite="broken.yaml"] .badge`, "error")
	p.open("/suites" + s.suiteQuery("elsewhere.yaml"))
	p.see(".notice", "is not one of the suites")
	p.expectError("404")
	p.until(`async () => (await fetch("/suites/run" + location.search, {method: "POST"})).status === 404`)
}
