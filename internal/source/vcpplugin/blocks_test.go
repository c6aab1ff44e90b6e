package vcpplugin

import (
	"slices"
	"strings"
	"testing"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

func TestBlocksReachAPluginAsInVCPToolBox(t *testing.T) {
	entry := func(name, description string) string {
		return `{"commandIdentifier":"` + name + `","description":` + document.NewString(description).String() + `}`
	}
	named := entry("Add", "- text (必需)"+block("command=Add", "text=a")) + "," + entry("Poll", block("command=Poll", "request_id=1"))
	byAction := entry("Read", "- url (必需)"+block("url=a")) + "," + entry("Find", block("action=find", "q=a")) + "," + entry("Rank", block("action=rank", "q=a"))
	renamed := entry("Draw", block("command=new", "q=a")) + "," + entry("Edit", block("command=edit", "q=a"))
	shell := entry("Shell", "- command (必需)"+block("command=ls"))
	for _, c := range []struct {
		entries, fields, method, stdin string
		diagnostics                    int
	}{
		{named, "command=Add,text= a\n,maid=Ann,ink=mark", "Add", `{"command":"Add","text":"a","maid":"Ann"}`, 0},
		{named, "command=Poll,request_id=job-7", "Poll", `{"command":"Poll","request_id":"job-7"}`, 0},
		{named, "command=Add,text=a,txet=b", "Add", `{"command":"Add","text":"a","txet":"b"}`, 1},
		{named, "command=Add", "Add", "invalid_arguments", 1},
		{named, "command=Nope", "", "unknown_method", 1},
		{named, "text=a", "", "unknown_method", 1},
		{entry("Only", ""), "", "Only", `{"command":"Only"}`, 1},
		{byAction, "url=b", "Read", `{"url":"b"}`, 0},
		{byAction, "action=rank,q=b,q2=c", "Rank", `{"action":"rank","q":"b","q2":"c"}`, 0},
		{byAction, "command=Read,url=b", "Read", `{"command":"Read","url":"b"}`, 1},
		{renamed, "command=edit,q=b", "Edit", `{"command":"edit","q":"b"}`, 0},
		{shell, "command=echo hi", "Shell", `{"command":"echo hi"}`, 0},
		{"", "a=1", "Lab1.0", `{"a":"1"}`, 0},
	} {
		s := sandboxOf(t, writePlugin(t, `"capabilities":{"invocationCommands":[`+c.entries+`]}`, `ok(stdin)`))
		fields := strings.FieldsFunc(c.fields, func(r rune) bool { return r == ',' })
		v := s.Judge(t.Context(), strings.Replace(block(fields...), "Misnamed", "Lab1.0", 1), parser.Options{}).Calls[0]
		// What the runtimes would do differently is the parser's concern.
		v.Diagnostics = slices.DeleteFunc(v.Diagnostics, func(d diag.Diagnostic) bool { return strings.HasSuffix(d.Code, "-differs") })
		if strings.TrimPrefix(v.Name, "Lab1-0.") != c.method || len(v.Diagnostics) != c.diagnostics || v.Status != sandbox.Ready && v.Status != c.stdin {
			t.Errorf("%s: verdict = %s", c.fields, document.Marshal(v))
		}
		if v.Status != sandbox.Ready {
			continue
		}
		result, err := s.Run(t.Context(), sandbox.Request{Name: v.Name, Arguments: v.Input})
		if err != nil || inspect(result.Data).Str() != c.stdin {
			t.Errorf("%s: the run gave %s, %v", c.fields, document.Marshal(result), err)
		}
		written, err := sandbox.WriteVCP(v.Resolved, v.Input)
		command := valueOf(t, c.stdin).Get("command").Str()
		if err != nil || !strings.Contains(written, "tool_name:「始」Lab1.0「末」") || readExamples(written)[0].sample("command") != command {
			t.Fatalf("%s: wrote %s, %v", c.fields, written, err)
		}
		if again := s.Judge(t.Context(), written, parser.Options{}).Calls[0]; again.Name != v.Name || !again.Input.Equal(v.Input) {
			t.Errorf("%s: read back as %s", c.fields, document.Marshal(again))
		}
	}
}

func sandboxOf(t *testing.T, dir string) *sandbox.Sandbox {
	r := registry.New(registry.Hooks{})
	t.Cleanup(func() { _ = r.Close() })
	r.Sync([]registry.Provider{{Key: dir, Open: func() registry.Source { return New(dir, Options{}) }}})
	return &sandbox.Sandbox{Registry: r, Secrets: &sandbox.Secrets{},
		Limits: sandbox.Limits{Values: document.DefaultLimits, ResultBytes: 1 << 20, CallTimeout: time.Minute}}
}
