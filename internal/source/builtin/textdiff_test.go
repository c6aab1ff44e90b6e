package builtin

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"tct/internal/registry"
	"tct/internal/testenv"
)

func patchRequest(arguments object) request {
	return request{name: "text-diff.generatePatch", arguments: encode(arguments)}
}

func TestGeneratePatch(t *testing.T) {
	const header = "--- original\n+++ modified\n"
	for name, test := range map[string]struct {
		arguments object
		want      string
	}{
		"equal texts": {object{"oldText": "a\n", "newText": "a\n"}, ""},
		"three lines of context": {object{"oldText": "1\n2\n3\n4\n5\n", "newText": "1\n2\n3\n4\nx\n"},
			header + "@@ -2,4 +2,4 @@\n 2\n 3\n 4\n-5\n+x\n"},
		"trailing space is ignored, and kept in the context": {object{"oldText": "a \r\nb\n", "newText": "a\nc\n"},
			header + "@@ -1,2 +1,2 @@\n a \r\n-b\n+c\n"},
		"trailing space counts on request": {object{"oldText": "a \n", "newText": "a\n", "ignoreWhitespace": false},
			header + "@@ -1,1 +1,1 @@\n-a \n+a\n"},
		"leading space always counts": {object{"oldText": " a\n", "newText": "a\n"}, header + "@@ -1,1 +1,1 @@\n- a\n+a\n"},
		"a name cannot add lines": {object{"oldText": "", "newText": "a\n", "newFileName": "x\ny"},
			"--- original\n+++ \"x\\ny\"\n@@ -0,0 +1,1 @@\n+a\n"},
	} {
		t.Run(name, func(t *testing.T) { patchRequest(test.arguments).wantText(t, test.want) })
	}
}

func TestPatchesApply(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		var lines strings.Builder
		for range random.IntN(30) {
			lines.WriteString([]string{"a\n", "a\n", "a\n", "b\n", "\n", "-- c\n", "城市 \n"}[random.IntN(7)])
		}
		return lines.String() + []string{"", "a", "end"}[random.IntN(3)]
	}
	for _, command := range [][]string{{"patch", "-p1", "--fuzz=0", "--batch"}, {"git", "apply", "--unidiff-zero"}} {
		t.Run(command[0], func(t *testing.T) {
			program := testenv.Program(t, command[0])
			files, want := map[string]string{}, map[string]string{}
			var patches strings.Builder
			for i := range 300 {
				name := fmt.Sprintf("file %d.txt", i)
				files[name], want[name] = text(), text()
				patches.WriteString(patchRequest(object{"oldText": files[name], "newText": want[name], "context": i % 4,
					"oldFileName": "a/" + name, "newFileName": "b/" + name}).data(t).Text)
			}
			apply := exec.CommandContext(t.Context(), program, command[1:]...)
			apply.Dir, apply.Stdin = testenv.WriteFiles(t, t.TempDir(), files), strings.NewReader(patches.String())
			if out, err := apply.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			for name, text := range want {
				if got, err := os.ReadFile(filepath.Join(apply.Dir, name)); err != nil || string(got) != text {
					t.Errorf("%s: %q became %q (%v), want %q", name, files[name], got, err, text)
				}
			}
		})
	}
}

func TestGeneratePatchRefusesTooManyLines(t *testing.T) {
	out := patchRequest(object{"oldText": strings.Repeat("\n", maxDiffLines+1), "newText": ""}).run(t.Context(), t)
	wantFailure(t, out, registry.CodeTooLarge, "100000 lines")
}

func BenchmarkPatch100000Lines(b *testing.B) {
	var text strings.Builder
	for i := range maxDiffLines {
		fmt.Fprintf(&text, "line %d\n", i)
	}
	r := patchRequest(object{"oldText": text.String(), "newText": strings.ReplaceAll(text.String(), "00\n", "00 changed\n")})
	for b.Loop() {
		r.data(b)
	}
}
