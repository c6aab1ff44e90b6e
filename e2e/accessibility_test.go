package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"tct/internal/testenv"
)

// withAxe loads axe-core into every page, and stills the animations that would change a colour under it.
func withAxe(p *page) {
	source, err := os.ReadFile(filepath.Join(testenv.Package(p.t, "axe-core"), "axe.min.js"))
	must(p.t, err)
	call(p, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: string(source)})
	call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-reduced-motion", Value: "reduce"}},
	})
}

// violations returns what axe-core rates serious or critical. Only colours differ by theme.
func (p *page) violations() []string {
	p.t.Helper()
	return await(p, "axe-core's findings", func([]string) bool { return true }, `async () => {
		const found = [];
		for (const [theme, runOnly] of [["light"], ["dark", ["color-contrast", "link-in-text-block"]]]) {
			document.documentElement.dataset.theme = theme;
			const { violations } = await axe.run({ runOnly, resultTypes: ["violations"], preload: false });
			for (const { id, nodes } of violations) {
				for (const node of nodes.filter(({ impact }) => impact === "serious" || impact === "critical")) {
					found.push([location.pathname, theme, id, node.target, node.failureSummary].join(" "));
				}
			}
		}
		return found;
	}`)
}

// audit waits for a match, and then holds the whole page to axe-core.
func (p *page) audit(selector string, parts ...string) {
	p.t.Helper()
	p.see(selector, parts...)
	for _, violation := range p.violations() {
		p.t.Errorf("with %s: %s", selector, violation)
	}
}

func TestAxeNoticesAFault(t *testing.T) {
	p := serve(t).visit("/tasks", withAxe)
	p.until(`() => document.body.appendChild(document.createElement("button"))`)
	if got := p.violations(); len(got) != 1 {
		t.Errorf("want the button without a name, got %q", got)
	}
}

func TestAxeOnToolsAndSources(t *testing.T) {
	p := serve(t, orderTool, files{"tools/broken/tool.json": "{"}).visit("/tools?tool=shop", withAxe)
	p.click(".panel summary", "Lint findings")
	p.click(".panel summary", "JSON Schema")
	p.audit(".panel .code")
	p.click(".panel button", "Export")
	p.audit("#sheet .code")
	p.open("/sources?tool=broken")
	p.audit(".panel .notice")
	p.do(chromedp.EmulateViewport(800, 900))
	p.click("[data-language]")
	p.audit(".panel", "重新连接")
	p.expectError("404", "401")
	p.do(chromedp.Navigate("http://" + p.server.addr + "/nowhere"))
	p.audit(".gate", "404")
	p.server.restartWithToken("another")
	p.do(chromedp.Navigate("http://" + p.server.addr + "/tools"))
	p.audit(`.gate [name="token"]`)
}

func TestAxeOnSandboxAndHistory(t *testing.T) {
	p := serve(t, orderTool).visit("/sandbox?method=missing", withAxe)
	p.audit("#unresolved")
	p.open("/sandbox?method=shop.order")
	p.run("call")
	p.audit(newest + " .problems")
	p.click("#show-json")
	p.fill(jsonEditor, `{"item": "tea", "count": "7"}`)
	p.run("call")
	p.audit(newest + " .coercions")
	for _, dialog := range [][2]string{{"#choose", ""}, {"[data-copy-as]", "Copy as"}, {newest + " button", "Save as test"}} {
		p.click(dialog[0], dialog[1])
		p.audit("dialog[open]")
		p.press(kb.Escape)
	}
	p.open("/history")
	p.click("tbody a")
	p.audit(".panel .result")
}

func TestAxeOnParserAndTasks(t *testing.T) {
	s := serve(t, gateTool)
	p := s.visit("/parser", withAxe)
	p.choose("#samples", "Broken JSON")
	p.audit(".verdict", "malformed")
	p.choose("#samples", "VCP runtimes disagree")
	p.audit(".readings")
	s.submit("gate.wait", `{}`)
	s.submit("directory-tree.generateTree", `{"path": "missing"}`)
	p.open("/tasks")
	p.audit(taskRows, "at the gate")
	p.click("#clear-all")
	p.audit("#confirm")
	p.press(kb.Escape)
	p.click(taskRows + ":last-child a")
	p.audit("#task .log")
}

func TestAxeOnSuites(t *testing.T) {
	s := serve(t, weatherSuite(weatherCase("right", "Oslo"), weatherCase("breaks", "Oslo")))
	p := s.visit("/suites"+s.suiteQuery("suites/weather.yaml"), withAxe)
	p.runSuite(1, "2 passed")
	s.write(weatherSuite(weatherCase("right", "Oslo"), weatherCase("breaks", "Bergen")))
	p.runSuite(2, "1 failed")
	p.click(".cases .cover", "breaks")
	p.audit(".timeline")
	p.open("/suites")
	p.audit("[data-suite]", "1 failed")
}
