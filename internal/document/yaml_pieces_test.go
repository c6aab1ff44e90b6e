package document

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPiecesGiveTheSameValuesAndPlaces(t *testing.T) {
	for text, inPieces := range map[string]bool{
		"a: &x 1\ncases:\n  - é: *x\n  # note\n\n  - &y [b]\n  - *y\nz: *y\n": true,
		"---\na:\n- 1\n- |+\n  - text\n\n- 3\nb:\r\n  - 4\r\n  - 5":           true,
		"a:\n  - \"one\n  - two\"\n":                                          false,
		"a: |\n  - one\n  - two\n":                                            false,
		"a: &x\n  - 1\n  - 2\n":                                               false,
		"a:\n  b:\n  - 1\n  - 2\n":                                            false,
		"a:\n  - 1\n  - 2\na: 3\n":                                            false,
		"a:\n  - 1\n  - 2\n---\nb: 3\n":                                       false,
	} {
		got := parseInPieces(text, cutLists(text, 1))
		if want, _ := parseWhole(text); (got != nil) != inPieces || inPieces && !reflect.DeepEqual(got, want) {
			t.Errorf("%q in pieces is %v, and whole %v", text, got, want)
		}
	}
}

func TestPiecesNeverDisagreeWithTheWhole(t *testing.T) {
	odd := []string{
		"b:", "c: &x", "d: *x", "<<: {a: 1, e: 2}", "<<: {}", "---", "...", "", "# note", "- 1", "  - &x {k: v}", "  - *x", "  - ", "  - k:",
		"    - 2", "    j: 3", "  - |+", "  - \"open", "  - shut\"", "  - [", "  ]", "  k: v", "f: |", ".: 1", "  - 1\rg:\r  - 2", "\t",
	}
	line := rapid.OneOf(rapid.Just("  - item"), rapid.SampledFrom(odd))
	rapid.Check(t, func(t *rapid.T) {
		opening := rapid.SampledFrom([]string{"a:\n", "a:\n", "  a:\n", "&x\na:\n", "<<:\n a:\n", ""}).Draw(t, "opening")
		text := opening + strings.Join(rapid.SliceOfN(line, 2, 8).Draw(t, "lines"), "\n")
		got := parseInPieces(text, cutLists(text, rapid.IntRange(1, 20).Draw(t, "size")))
		if want, err := parseWhole(text); got != nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("%q in pieces is %v, and whole %v (%v)", text, got, want, err)
		}
	})
}
