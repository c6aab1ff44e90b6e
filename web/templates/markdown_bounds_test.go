package templates

import (
	"strings"
	"testing"
)

func TestCostlyMarkdownStaysText(t *testing.T) {
	wide := strings.Repeat("|a", 100) + "|\n" + strings.Repeat("|-", 100) + "|\n"
	for _, c := range []struct {
		name, text, part string
		want             int
	}{
		{"marks past the bound", strings.Repeat("*a* ", mostMarks), "*a*", mostMarks / 2},
		{"the bound is for each paragraph", strings.Repeat("*a*\n\n", mostMarks), "<em>", mostMarks},
		{"a full table", wide + strings.Repeat(strings.Repeat("|b", 100)+"|\n", 100), "<td>b", 100 * 100},
		{"a table of padding", wide + strings.Repeat("b\n", 100), "<td>", 0},
	} {
		var out strings.Builder
		if err := markdown(c.text).Render(t.Context(), &out); err != nil || strings.Count(out.String(), c.part) != c.want {
			t.Errorf("%s: %d of %q, want %d; %v", c.name, strings.Count(out.String(), c.part), c.part, c.want, err)
		}
	}
}
