package builtin

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tct/internal/registry"
	"tct/internal/testenv"
)

func treeRequest(arguments object, roots ...string) request {
	return request{Options: Options{Roots: roots}, name: "directory-tree.generateTree", arguments: encode(arguments)}
}

func project(t *testing.T) string {
	return testenv.WriteFiles(t, filepath.Join(t.TempDir(), "project"), map[string]string{
		".gitignore": "*.log\nbuild/\n/src/secret.txt\n", ".git/HEAD": "",
		"a.txt": strings.Repeat("x", 1536), "B.txt": "", "debug.log": "", "build/out/app": "",
		"src/.gitignore": "!keep.log\n!build/\n", "src/keep.log": "12345", "src/drop.log": "1", "src/secret.txt": "",
		"src/build/gen.go": "1234567",
	})
}

func TestGenerateTree(t *testing.T) {
	root := project(t)
	for name, test := range map[string]struct {
		arguments object
		want      string
	}{
		"nested rules and negation": {object{"path": "."},
			"project\n├── src/\n│   ├── build/\n│   │   └── gen.go\n│   └── keep.log\n├── a.txt\n└── B.txt\n"},
		"depth 1 is the direct children": {object{"path": root, "maxDepth": 1}, "project\n├── src/\n├── a.txt\n└── B.txt\n"},
		"a parent's rules apply":         {object{"path": "src/", "maxDepth": 1}, "src\n├── build/\n└── keep.log\n"},
		"an ignored folder, by name":     {object{"path": "build"}, "build\n└── out/\n    └── app\n"},
		"folders only, with no filter or limit": {object{"path": "", "showFiles": false, "filterMode": "none", "maxDepth": 0},
			"project\n├── build/\n│   └── out/\n└── src/\n    └── build/\n"},
		"hidden names, but not .git": {object{"path": ".", "maxDepth": 1, "showHidden": true},
			"project\n├── src/\n├── .gitignore\n├── a.txt\n└── B.txt\n"},
		"custom patterns start at the path": {object{"path": "src", "filterMode": "custom", "customPattern": "# note\n/build\nkeep.*"},
			"src\n├── drop.log\n└── secret.txt\n"},
		"both filters": {object{"path": "src", "filterMode": "both", "customPattern": "build"}, "src\n└── keep.log\n"},
		"folder sizes reach past the depth": {object{"path": ".", "maxDepth": 1, "showSize": true, "showDirSize": true},
			"project (1.51 KB)\n├── src/ (12 B)\n├── a.txt (1.50 KB)\n└── B.txt\n"},
	} {
		t.Run(name, func(t *testing.T) { treeRequest(test.arguments, root).wantText(t, test.want) })
	}
}

func TestTreeMetadata(t *testing.T) {
	got := treeRequest(object{"path": ".", "includeMetadata": true}, project(t)).data(t).Text
	for _, want := range []string{"- Folders: 2\n- Files: 4\n", "maxDepth=5, filterMode=gitignore", "\n    project\n    ├── src/\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestTreeFailures(t *testing.T) {
	root := project(t)
	run := func(arguments object) registry.Output { return treeRequest(arguments, root).run(t.Context(), t) }
	wantFailure(t, run(object{"path": "missing"}), registry.CodeToolError, `"missing" does not exist`)
	wantFailure(t, run(object{"path": "a.txt"}), registry.CodeToolError, `"a.txt" is not a folder`)
	wantFailure(t, run(object{"path": ".", "filterMode": "custom", "customPattern": "a\n[[:nope:]]"}), registry.CodeInvalidArguments, "line 2")

	r := treeRequest(object{"path": "."}, root)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	wantFailure(t, r.run(cancelled, t), registry.CodeCancelled)
	r.maxOutput = 20
	wantFailure(t, r.run(t.Context(), t), registry.CodeTooLarge)
}

func TestTreeStaysInsideItsRoots(t *testing.T) {
	dir := testenv.WriteFiles(t, t.TempDir(), map[string]string{"root/sub/in.txt": "", "root-2/sub/out.txt": "", "second/two.txt": ""})
	root, outside, second := filepath.Join(dir, "root"), filepath.Join(dir, "root-2"), filepath.Join(dir, "second")
	for link, target := range map[string]string{
		"root/absolute": outside, "root/relative": "../root-2", "root/dangling": "../missing",
		"root/inner": filepath.Join(root, "sub"), "root/across": "../second", "alias": root,
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			testenv.Missing(t, err.Error())
		}
	}

	refusals := map[string]bool{}
	for _, path := range []string{outside, outside + "/missing", "..", "../missing", "sub/../../root-2",
		"absolute", "absolute/sub", "absolute/missing", "absolute/sub/out.txt/x", "relative", "relative/missing", "dangling"} {
		t.Run(strings.TrimPrefix(path, dir), func(t *testing.T) {
			out := treeRequest(object{"path": path}, root, second).run(t.Context(), t)
			wantFailure(t, out, registry.CodeDenied, "--root", "second")
			_, reason, _ := strings.Cut(out.Failure.Message.EN, " is outside")
			refusals[reason] = true
		})
	}
	if len(refusals) != 1 {
		t.Errorf("the refusals tell paths apart: %v", refusals)
	}
	wantFailure(t, treeRequest(object{"path": root}).run(t.Context(), t), registry.CodeDenied)

	treeRequest(object{"path": "."}, root).wantText(t,
		"root\n├── sub/\n│   └── in.txt\n├── absolute\n├── across\n├── dangling\n├── inner\n└── relative\n")
	treeRequest(object{"path": "inner"}, root).wantText(t, "sub\n└── in.txt\n")
	treeRequest(object{"path": "sub"}, filepath.Join(dir, "alias")).wantText(t, "sub\n└── in.txt\n")
	for _, path := range []string{second, "../second", "across"} {
		treeRequest(object{"path": path}, root, second).wantText(t, "second\n└── two.txt\n")
	}
}

func BenchmarkTree100000Files(b *testing.B) {
	files := map[string]string{".gitignore": "*.log\nnode_modules/\n/dist\n*.tmp\n!keep.tmp\n"}
	for i := range 100_000 {
		files[fmt.Sprintf("d%d/e%d/f%d.txt", i/10_000, i/100, i)] = ""
	}
	r := treeRequest(object{"path": "."}, testenv.WriteFiles(b, b.TempDir(), files))
	for b.Loop() {
		r.data(b)
	}
}
