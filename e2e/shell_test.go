package e2e

import (
	"strconv"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestLanguageAndThemeFollowTheBrowserUntilSwitched(t *testing.T) {
	const isDark = `(dark) => (Number(getComputedStyle(document.body).color.match(/\d+/)) > 128) === dark`
	p := serve(t).visit("/tools", speaking("zh-CN"), func(p *page) {
		call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}},
		})
	})
	p.see("[data-tab][aria-current]", "工具")
	p.until(isDark, true)
	p.click("[data-theme-switch]")
	p.until(isDark, false)
	p.click("[data-language]")
	p.see("[data-tab][aria-current]", "Tools")
	p.click("[data-tab]", "Tasks")
	p.see(".empty", "No tasks yet")
	p.until(isDark, false)
}

func TestKeyboardAloneFindsAndRunsATool(t *testing.T) {
	p := serve(t, orderTool).visit("/tools")
	p.press("/")
	p.see("#q:focus")
	p.command("a", "selectAll") // chromedp types a key even where its keydown was prevented
	p.press("groceries")
	p.count(".card.tool", 1)
	p.tabTo(`[data-tool="shop"]`)
	p.press(kb.Enter)
	p.see(".panel:focus")
	p.press(kb.Escape)
	p.count(".panel", 0)
	p.see(`[data-tool="shop"]:focus`)
	p.press(kb.Enter)
	p.tabTo(".panel .method a")
	p.press(kb.Enter)
	p.at("/sandbox?method=shop.order")

	p.tabTo(field("item"))
	p.press("tea")
	p.tabTo("#run")
	p.press(kb.Enter)
	p.see(newest, `"item": "tea"`)
	p.press("k", chromedp.ModifierCtrl)
	p.press("echo.echo" + kb.Enter)
	p.at("/sandbox?method=echo.echo")
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `</textarea></pre><b class="planted">bold</b>`
	quoted := strconv.Quote(markup)
	p := serve(t, files{
		"tools/odd/tool.json": `{"name": "show", "title": ` + quoted + `, "description": ` + quoted + `, "parameters":
			{"type": "object", "properties": {"text": {"type": "string", "default": ` + quoted + `}}}}`,
		"tools/odd/handler.js": `module.exports = async (_, { progress }) => {
			const text = ` + quoted + `;
			console.log(text);
			progress(50, text);
			return "# Title\n\nSome " + text;
		};`,
	}).visit("/tools?tool=odd")
	asText := func(selectors ...string) {
		t.Helper()
		for _, selector := range selectors {
			p.see(selector, markup)
		}
		p.count(".planted", 0)
	}
	asText(toolNames, ".panel h2", ".panel .prose")
	p.click(".panel a", "Open in sandbox")
	asText(field("text"), "#draft .prose")
	p.click(`[data-run="task"]`)
	p.click(newest+" details summary", "Log")
	asText(newest+" .markdown", newest+" [data-follows] details pre")
	p.click(newest + " [data-follows] a.mono")
	asText("#task .log", "#task .markdown")
	p.open("/parser")
	p.fill(replyEditor, vcpBlock("odd", "show", "text:「始」"+markup+"「末」"))
	asText(".arguments .value")
}

func TestBrowserErrorsAreNoticed(t *testing.T) {
	p := serve(t).visit("/tools")
	p.until(`() => new Promise((resolve) => {
		console.error("logged");
		document.body.append(Object.assign(document.createElement("script"), { text: "0" }));
		setTimeout(() => { throw new Error("thrown") });
		setTimeout(resolve, 0, true);
	})`)
	if got := p.unexpectedErrors(); len(got) != 3 {
		t.Errorf("want a console error, a CSP violation and an exception, got %q", got)
	}
	p.expectError("logged", "Content Security Policy", "thrown")
}
