package e2e

import "testing"

func TestACallBecomesAPassingTest(t *testing.T) {
	s := serve(t, files{"tct.yaml": "suites: [suites]\n"})
	p := s.visit("/sandbox?method=echo.echo")
	p.fill(`[data-field="message"] textarea`, "$price: 007")
	p.click("#run")
	p.click(".result button", "Save as test")
	p.click("#save")
	p.see("#sheet", "Saved", "echo.yaml")

	p.open("/parser")
	p.choose("#samples", "Broken JSON")
	p.see(".verdict", "malformed")
	p.click("[data-save-reply]")
	p.fill(`#sheet [name="file"]`, s.dir+"/suites/echo.yaml")
	p.click("#save")
	p.click("#sheet a", "Open the suite")
	p.click("main button", "Run")
	p.see("main", "2 passed")
}
