package source

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tct/internal/testenv"
)

type files = map[string]string

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestScan(t *testing.T) {
	t.Chdir(testenv.WriteFiles(t, t.TempDir(), files{
		"tools/a.b/tool.json": "", "tools/a.b/data.json": "", "tools/defs.yaml": "", "tools/empty/notes.txt": "",
		"tools/package.json": "", "tools/tsconfig.node.json": "", "tools/.hidden/tool.json": "", "tools/node_modules/tool.json": "",
		"elsewhere/tool.json": "", "lone/tool.json": "", "one.json": "",
	}))
	must(t, os.Symlink("../elsewhere", "tools/linked"))
	found, err := Scan([]string{"tools", "missing", "./tools/a.b/", "one.json", "lone/tool.json", "lone"}, Options{})
	if err == nil || !strings.HasPrefix(err.Error(), "missing: ") {
		t.Errorf("error = %v", err)
	}
	var got []string
	for _, f := range found {
		identity := f.Open().Identity()
		got = append(got, identity.Kind+" "+identity.ID)
	}
	if want := []string{"folder a-b", "declared defs", "folder linked", "declared one", "folder lone"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
}

func TestScanOfPlugins(t *testing.T) {
	root := testenv.WriteFiles(t, t.TempDir(), files{
		"Plugin/On/plugin-manifest.json": "", "Plugin/Off/plugin-manifest.json.block": "", "Plugin/Sample/plugin-manifest.json.example": "",
		"Plugin/cache.json": `{"name": "x"}`, "Plugin/defs.json": `{"name": "x", "parameters": {}}`,
	})
	found, err := Scan([]string{filepath.Join(root, "Plugin")}, Options{})
	must(t, err)
	var got []string
	for _, f := range found {
		got = append(got, f.Open().Identity().Kind+" "+filepath.Base(f.Key))
	}
	if want := []string{"vcp Off", "vcp On", "declared defs.json"}; !slices.Equal(got, want) {
		t.Errorf("found %q, want %q", got, want)
	}
	o := Options{Write: func(id string) []string { return []string{id} }}
	for parent, more := range map[string][]string{"Plugin": {"p", root}, "other": {"p"}} {
		dir := filepath.Join(root, parent, "On")
		if got, want := o.confinePlugin("p", dir).Write, append([]string{dir}, more...); !slices.Equal(got, want) {
			t.Errorf("a plugin in %s may write to %q, want %q", parent, got, want)
		}
	}
}

func TestWatch(t *testing.T) {
	t.Chdir(testenv.WriteFiles(t, t.TempDir(), files{
		"tools/a/tool.json": "", "tools/a/handler.js": "", "tools/a/lib/x.js": "", "tools/b/tool.json": "",
		"defs.json": "", "elsewhere/tool.json": "", "tools/draft/handler.js": "",
	}))
	must(t, os.Symlink("../elsewhere", "tools/linked"))
	w, err := newWatcher([]string{"tools", "defs.json", "later/tools"}, []string{"conf/mcp.json"}, func(err error) { t.Error(err) })
	must(t, err)
	changes := make(chan string, 100)
	var watching sync.WaitGroup
	t.Cleanup(watching.Wait)
	watching.Go(func() {
		w.run(t.Context(), func(keys []string) {
			for i, key := range keys {
				keys[i] = filepath.Base(key)
			}
			changes <- strings.Join(keys, " ")
		})
	})
	write := func(names ...string) {
		for _, name := range names {
			testenv.WriteFiles(t, ".", files{name: time.Now().String()})
		}
	}
	// want skips reports of nothing, into which a slow machine may split a step.
	want := func(step, keys string) {
		t.Helper()
		for {
			select {
			case got := <-changes:
				if got == keys {
					return
				} else if got != "" {
					t.Fatalf("%s: changed %q, want %q", step, got, keys)
				}
			case <-time.After(10 * time.Second):
				t.Fatalf("%s: no change", step)
			}
		}
	}
	write("tools/a/lib/x.js")
	want("code in a subfolder", "a")
	write("tools/a/cache.json", "tools/a/out/result.txt", "tools/a/node_modules/m/index.js", "tools/b/.env")
	want("data beside an env file", "b")
	write("tools/a/new/deep/y.js")
	want("code in a new subfolder", "a")
	for range 2 {
		write(".swap")
		must(t, os.Rename(".swap", "defs.json"))
		want("an atomic save", "defs.json")
	}
	write("elsewhere/handler.js")
	want("a linked folder", "linked")
	write("tools/draft/tool.json")
	want("a folder becomes a tool", "")
	must(t, os.RemoveAll("tools"))
	want("the folder is deleted", "")
	write("tools/c/tool.json")
	want("the folder is made again", "")
	write("fresh/tool.json")
	must(t, os.Rename("tools/c", "old"))
	must(t, os.Rename("fresh", "tools/c"))
	want("a tool is swapped", "c")
	write("tools/c/handler.js")
	want("a save in the swapped tool", "c")
	write("later/tools/d/tool.json")
	want("a missing path is made", "")
	for _, step := range []string{"a plain file is made", "a plain file is saved"} {
		write("conf/mcp.json")
		want(step, "mcp.json")
	}
}

func BenchmarkScanAndLoad10000(b *testing.B) {
	content := files{}
	for i := range 10_000 {
		content[fmt.Sprintf("t%d/tool.json", i)] = `{"name": "run", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}`
		content[fmt.Sprintf("t%d/handler.js", i)] = `module.exports = () => 1`
	}
	dir := testenv.WriteFiles(b, b.TempDir(), content)
	for b.Loop() {
		found, err := Scan([]string{dir}, Options{})
		must(b, err)
		for _, f := range found {
			_, err := f.Open().Load(b.Context(), nil)
			must(b, err)
		}
	}
}
