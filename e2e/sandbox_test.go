package e2e

import (
	"fmt"
	"strings"
	"testing"

	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const (
	newest     = "#results > .result:first-of-type"
	jsonEditor = "#json-editor .cm-content"
	// A result can show before its request has ended, and until then the form starts no other.
	idleDraft = "#draft:not([data-calling])"
	willSend  = "#check .sends .mono"
)

// field selects the control of a parameter.
func field(name string) string {
	return fmt.Sprintf(`[data-field=%q] .control :is(input, textarea, select, .cm-content)`, name)
}

// run starts the draft as a "call", a "task" or "raw".
func (p *page) run(how string) {
	p.t.Helper()
	p.click(idleDraft + ` [data-run="` + how + `"]`)
}

func (p *page) pick(search, method string) {
	p.t.Helper()
	p.fill("[data-picker] input", search)
	p.count("[data-pick]", 1)
	p.click("[data-pick]")
	p.at("/sandbox?method=" + method)
}

func TestSandboxRunsAForm(t *testing.T) {
	p := serve(t, orderTool).visit("/sandbox")
	p.pick("groceries", "shop.order")
	p.seeExactly(field("count"), "2")
	p.see("#check .bad", "item")
	p.fill(field("item"), "tea")
	p.seeExactly(willSend, `{"item":"tea"}`)
	p.press(kb.Enter, chromedp.ModifierCtrl)
	p.seeExactly(newest+" [data-region] pre", `{ "item": "tea" }`)

	p.fill(field("count"), "5")
	p.choose(field("size"), "large")
	p.click(field("gift"))
	p.fill(field("tags"), `["a"]`)
	p.run("call")
	p.seeExactly(newest+" [data-region] pre", `{ "item": "tea", "count": 5, "size": "large", "gift": true, "tags": [ "a" ] }`)

	p.click("#show-json")
	p.fill(jsonEditor, `{"item": "tea", "count": "7"}`)
	p.run("call")
	p.see(newest+" .coercions", `"7" → 7`)
	p.fill(jsonEditor, `{"count": "many"}`)
	p.run("call")
	p.see(newest+" .problems", "count")
	p.run("raw")
	p.seeExactly(newest+" [data-region] pre", `{ "count": "many" }`)
}

func TestSandboxLosesNothingOfADraft(t *testing.T) {
	s := serve(t, orderTool)
	p := s.visit("/sandbox?method=shop.order")
	p.click("#show-json")
	p.fill(jsonEditor, `{"item": "tea", "count": 9007199254740993, "extra": {"id": 12345678901234567890}}`)
	p.click("#show-form")
	p.seeExactly(field("count"), "9007199254740993")
	p.fill(field("tags"), `["half`)
	p.click("#show-json")
	p.see(jsonEditor, "9007199254740993", "12345678901234567890", "half")
	p.click("#show-form")
	p.seeExactly(field("tags"), `["half`)

	p.fill(field("count"), "1e")
	p.click("#choose")
	p.pick("echo.echo", "echo.echo")
	p.back()
	p.at("/sandbox?method=shop.order")
	p.seeExactly(field("count"), "1e")
	p.reload()
	p.seeExactly(field("count"), "1e")
	p.see(field("extra"), "12345678901234567890")

	s.write(files{"tools/shop/tool.json": strings.Replace(orderTool["tools/shop/tool.json"], `"gift"`, `"wrapped"`, 1)})
	p.see(field("wrapped"))
	p.seeExactly(field("tags"), `["half`)

	p.click("#show-json")
	p.fill(jsonEditor, `{"item": "cof`)
	p.click("#show-form")
	p.see("#check .bad")
	p.reload()
	p.seeExactly(jsonEditor, `{"item": "cof`)
	p.click("#reset")
	p.click("#show-form")
	p.seeExactly(field("count"), "2")
}

func TestSandboxCancelsACallAndFollowsATask(t *testing.T) {
	s := serve(t, gateTool)
	p := s.visit("/sandbox?method=gate.wait")
	p.run("call")
	s.awaitFile("tools/gate/open.started")
	p.click("#cancel")
	s.awaitFile("tools/gate/open.aborted")
	p.see(newest, "cancel")

	p.run("task")
	p.see(newest+" [data-follows]", "25%", "at the gate")
	p.see(newest+" > summary", "submitted")
	s.write(files{"open": ""})
	p.see(newest+" [data-follows]", "through the gate")
}

func TestSandboxCopies(t *testing.T) {
	for name, script := range map[string]string{
		"with the clipboard API": "",
		"as over plain HTTP":     "delete Navigator.prototype.clipboard",
	} {
		t.Run(name, func(t *testing.T) {
			p := serve(t).visit("/sandbox?method=echo.echo", func(p *page) {
				call(p, cdppage.AddScriptToEvaluateOnNewDocument, cdppage.AddScriptToEvaluateOnNewDocumentParams{Source: script})
			})
			for format, want := range map[string]string{"vcp": "<<<[TOOL_REQUEST]>>>", "curl": "$TCT_TOKEN"} {
				p.fill(field("message"), name)
				p.until(`() => !(document.querySelector("#toast").textContent = "")`)
				p.click(`[data-copy-as="` + format + `"]`)
				p.see("#toast", "Copied")
				p.press(kb.Escape)
				p.fill(field("message"), "")
				p.command("v", "paste")
				if pasted := p.see(field("message"), want, name); strings.Contains(pasted, token) {
					t.Errorf("the copy holds the token: %s", pasted)
				}
			}
		})
	}
}

func TestSandboxKeepsResults(t *testing.T) {
	s := serve(t)
	s.post("/api/call", `{"name": "echo.echo", "arguments": {"message": "from elsewhere"}}`)
	p := s.visit("/sandbox?method=echo.echo")
	for i := range 11 {
		message := fmt.Sprintf("# Run %d", i)
		p.fill(field("message"), message)
		p.see(idleDraft)
		p.press(kb.Enter, chromedp.ModifierCtrl)
		p.see(newest, message)
	}
	p.count("#results > .result", 10)
	p.see(newest+" .markdown h1", "Run 10")
	p.click(newest + ` [data-view="json"]`)
	p.seeExactly(newest+" [data-region] pre", `"# Run 10"`)
	p.click(newest + ` [data-view="raw"]`)
	p.seeExactly(newest+" [data-region] pre", "# Run 10")
	p.click(newest + ` [data-view="markdown"]`)
	p.see(newest+" .markdown h1", "Run 10")

	p.click("#results a", "All history")
	p.count("tbody tr", 12)
	p.click("tbody tr:last-child a")
	p.see(".panel", "from elsewhere")
	p.click(".panel button", "Run again")
	p.count("tbody tr", 13)
	p.click(".panel a", "Edit")
	p.at("/sandbox?method=echo.echo")
	p.seeExactly(field("message"), "from elsewhere")
	p.fill(field("message"), "edited")
	p.run("call")
	p.see(newest, "edited")
}

func TestAControlIsTiedToItsDescriptionAndProblems(t *testing.T) {
	const announced = `(selector, invalid, text) => {
		const [control] = shown(selector);
		const said = control.getAttribute("aria-describedby").split(" ").map((id) => document.getElementById(id).textContent);
		return (control.ariaInvalid === "true") === invalid && said.join(" ").includes(text);
	}`
	p := serve(t, orderTool).visit("/sandbox?method=echo.echo")
	p.until(announced, field("message"), true, "The text to return.")
	p.fill(field("message"), "hello")
	p.until(announced, field("message"), false, "required")
	p.open("/sandbox?method=shop.order")
	p.fill(field("tags"), `[{}]`)
	p.until(announced, field("tags"), true, p.see(`[data-problem="tags"]`))
}
