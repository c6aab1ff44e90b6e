package folder

import (
	"path/filepath"
	"testing"

	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/source/sourcetest"
	"tct/internal/testenv"
)

func TestEachMethodChoosesHowItRuns(t *testing.T) {
	p, _ := load(t, Options{}, files{"handler.js": `module.exports = () => "handler"`, Manifest: `{"methods": [
		{"name": "js"}, {"name": "program", "command": ["node", "-p", "process.env.TOOL_METHOD"]},
		{"name": "missing", "command": ["no-such-program --flag"]}, {"name": "remote", "url": "${UNSET_BASE}/x"}]}`})
	sourcetest.WantData(t, p.Call("js", `{}`), `"handler"`)
	sourcetest.WantData(t, p.Call("program", `{}`), `"program"`)
	sourcetest.WantFailure(t, p.Call("missing", `{}`), registry.CodeUnavailable, "one item for each word")
	sourcetest.WantFailure(t, p.Call("remote", `{}`), registry.CodeUnavailable, "UNSET_BASE is not set")
	if !p.Tool.Unavailable.IsZero() || p.Tool.Methods[2].Unavailable.IsZero() {
		t.Errorf("the tool is unavailable: %q; the method: %q", p.Tool.Unavailable, p.Tool.Methods[2].Unavailable)
	}
}

func TestHandlerIsConfined(t *testing.T) {
	outside := testenv.WriteFiles(t, t.TempDir(), files{"kept": "old"})
	p, _ := load(t, Options{Confine: func(_, dir string) *process.Confinement {
		return &process.Confinement{Tool: "mine", Write: []string{dir}}
	}}, handler(`require("fs").writeFileSync(args.path ?? require("os").tmpdir() + "/x", "new"); return 1`))
	if !p.Tool.Confined {
		t.Skip(p.Tool.Isolation)
	}
	sourcetest.WantData(t, p.Call("run", `{"path": "own.txt"}`), `1`)
	sourcetest.WantData(t, p.Call("run", `{}`), `1`)
	sourcetest.WantFailure(t, p.Call("run", `{"path": "`+filepath.Join(outside, "new")+`"}`), "EACCES", "policy: {mine: {write: ["+outside+"]}}")
}
