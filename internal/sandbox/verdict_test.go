package sandbox

import (
	"cmp"
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still choose another
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestAVerdictIsWhatARunMeets(t *testing.T) {
	for _, c := range []struct {
		tool, method, n, status string
		line                    int
	}{
		{"lab", "echo", "3", Ready, 0},
		{"lab", "echo", "三", "invalid_arguments", 5},
		{"lob", "echo", "3", "unknown_tool", 3},
		{"lab", "ehco", "3", "unknown_method", 4},
		{"lab", "private", "3", "not_callable", 4},
		{"lab", "guarded", "3", "denied", 4},
		{"lab", "badSchema", "3", "unavailable", 3},
	} {
		s, calls := newLab(t)
		report := s.Judge(t.Context(), "好的\n<<<[TOOL_REQUEST]>>>\ntool_name:「始」"+c.tool+"「末」,\ncommand:「始」"+c.method+"「末」,\nn:「始」"+c.n+"「末」\n<<<[END_TOOL_REQUEST]>>>", parser.Options{})
		v := report.Calls[0]
		if v.Status != c.status || v.Position != (diag.Position{Line: 2, Column: 1}) || report.OK() != (c.status == Ready) || calls.Load() != 0 {
			t.Errorf("%+v: ran %d times and gave %s", c, calls.Load(), document.Marshal(report))
		}
		if c.line > 0 && (len(v.Diagnostics) == 0 || v.Diagnostics[0].Line != c.line) {
			t.Errorf("%+v: diagnostics are %s", c, document.Marshal(v.Diagnostics))
		}
		result := mustRun(t.Context(), t, s, Request{Name: v.Title(), Arguments: v.Input, Agent: true})
		if cmp.Or(string(result.Code), Ready) != v.Status || !result.Arguments.Equal(v.Arguments) {
			t.Errorf("%+v: the run gave %s", c, document.Marshal(result))
		}
	}
}

func TestAWrittenBlockIsJudgedAsTheSameCall(t *testing.T) {
	s, _ := newLab(t)
	ctx := t.Context()
	text := rapid.Custom(func(t *rapid.T) (text string) {
		pieces := []string{"a", "北京", " ", "\n", `"`, `\`, "007", "null", "「始」", "「末」", "```", "<<<[END_TOOL_REQUEST]>>>"}
		for _, piece := range rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4).Draw(t, "pieces") {
			text += piece
		}
		return text
	})
	rapid.Check(t, func(t *rapid.T) {
		name, arguments := "my-shell.run", document.NewObject(
			document.Pair("command", document.NewString(rapid.SampledFrom([]string{"run", "ls -l", "a\nb"}).Draw(t, "command"))))
		if rapid.Bool().Draw(t, "typed") {
			name, arguments = "lab.echo", document.NewObject(
				document.Pair("n", document.NewNumber(rapid.StringMatching(`-?[1-9][0-9]{0,24}`).Draw(t, "n"))),
				document.Pair("on", document.NewBool(rapid.Bool().Draw(t, "on"))),
				document.Pair("list", document.NewArray(document.NewString(text.Draw(t, "item")))))
		}
		arguments = arguments.With("text", document.NewString(text.Draw(t, "text")))
		method, _ := s.Registry.All(ctx).Resolve(name)
		block, err := WriteVCP(method, arguments)
		if err != nil {
			t.Skip(err) // rapid fails a property that skips too often
		}
		report := s.Judge(ctx, block, parser.Options{})
		if len(report.Calls) != 1 || !report.OK() || report.Calls[0].Name != name || !report.Calls[0].Arguments.Equal(arguments) {
			t.Fatalf("%s\nwas written as\n%s\nand judged as\n%s", arguments, block, document.Marshal(report))
		}
	})
}
