package templates

import (
	"strings"
	"testing"

	"tct/internal/diag"
	"tct/internal/suite"
)

func TestRunFiguresInBothLanguages(t *testing.T) {
	runs := &suite.Runs{Runs: 4, Passed: 3, Needed: 2, PassRate: 0.75, Tokens: suite.Tokens{Input: 80, Output: 24}, LatencyMs: 250}
	for language, parts := range map[diag.Language][]string{
		diag.English: {"Pass rate 75%: 3 of 4 runs, 2 needed", "80 tokens in, 24 out", milliseconds(250) + " a reply"},
		diag.Chinese: {"通过率 75%：3/4 次运行通过，需要 2 次", "输入 80 token，输出 24 token"},
	} {
		var page strings.Builder
		if err := runFigures(runs).Render(WithViewer(t.Context(), Viewer{Language: language}), &page); err != nil {
			t.Fatal(err)
		}
		for _, part := range parts {
			if !strings.Contains(page.String(), part) {
				t.Errorf("no %q in %s", part, page.String())
			}
		}
	}
}
