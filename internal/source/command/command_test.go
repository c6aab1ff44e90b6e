//go:build unix

package command_test

import (
	"slices"
	"testing"

	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/source/folder"
	"tct/internal/source/sourcetest"
	"tct/internal/testenv"
)

type files = map[string]string

var confined = folder.Options{Confine: func(id, dir string) *process.Confinement {
	return &process.Confinement{Tool: id, Write: []string{dir}}
}}

func TestContract(t *testing.T) {
	sourcetest.Contract(t, func(t *testing.T) (registry.Source, func()) {
		dir := testenv.WriteFiles(t, t.TempDir(), files{
			".env": "VERSION=1",
			"tool.json": `{"command": ["sh", "main.sh"],
				"methods": [{"name":"echo"}, {"name":"fail"}, {"name":"hang"}, {"name":"version"}, {"name":"pid"}]}`,
			"main.sh": `case $TOOL_METHOD in
				echo) cat;; version) echo $VERSION;; pid) echo $$;;
				fail) echo broken on purpose >&2; exit 1;;
				hang) echo '{"progress": 1}' >&2; sleep 100;;
				esac`,
		})
		return folder.New(dir, confined), func() { testenv.WriteFiles(t, dir, files{".env": "VERSION=2"}) }
	})
}

func script(t *testing.T, text string) *sourcetest.Probe {
	return sourcetest.Load(t, folder.New(testenv.WriteFiles(t, t.TempDir(), files{
		"tool.json": `{"name": "run", "command": ["sh", "main.sh"], "env": ["LISTED_KEY"]}`, "main.sh": text,
	}), confined))
}

func TestResults(t *testing.T) {
	for _, c := range []struct{ script, data, code, message string }{
		{script: `true`},
		{script: `printf '{ "b": 1.10,\n "a": 12345678901234567890 }\n'`, data: `{"b":1.10,"a":12345678901234567890}`},
		{script: `echo ' two words'`, data: `" two words"`},
		{script: `echo '{"cut": '`, data: `"{\"cut\": "`},
		{script: `printf '"\377"'`, data: "\"\\\"\uFFFD\\\"\""},
		{`echo '{"error":"no city","code":"gone"}'; exit 1`, `{"error":"no city","code":"gone"}`, "gone", "no city"},
		{`echo '{"success":false}'`, `{"success":false}`, "tool_error", "gave no reason"},
		{`seq 5000 >&2; printf last >&2; exit 3`, ``, "tool_error", "5000\nlast"},
		{`echo usage; exit 2`, `"usage"`, "tool_error", "(exit status 2). usage"},
		{`yes`, ``, "too_large", "limits.result"},
	} {
		t.Run(c.script, func(t *testing.T) {
			out := script(t, c.script).Call("run", `{}`)
			if c.code != "" {
				sourcetest.WantFailure(t, out, c.code, c.message)
				out.Failure = nil
			}
			sourcetest.WantData(t, out, c.data)
		})
	}
}

func TestEnvironmentLogAndMessages(t *testing.T) {
	t.Setenv("LISTED_KEY", "long-enough")
	t.Setenv("OTHER_KEY", "not-for-tools")
	p := script(t, `echo note >&2; echo '{"progress": 40, "message": "half"}' >&2; echo "$LISTED_KEY,$OTHER_KEY"`)
	out := p.Call("run", `{"a":1}`)
	sourcetest.WantData(t, out, `"long-enough,"`)
	got := slices.Concat(p.Logs.Lines(), p.Progress.Lines(), p.Host.Secrets.Lines())
	if want := []string{"note", "40 half", "long-enough"}; !slices.Equal(got, want) {
		t.Errorf("log, progress and secrets = %q, want %q", got, want)
	}
	if want := []registry.Message{{Sent: true, Text: `{"a":1}`}, {Text: "long-enough,"}}; !slices.Equal(out.Messages, want) {
		t.Errorf("messages = %v", out.Messages)
	}
}
