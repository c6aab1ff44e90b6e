package builtin

import (
	"context"
	"slices"
	"strings"
	"testing"

	"tct/internal/document"
	"tct/internal/registry"
)

// A request is one call of a built-in method, with arguments that nothing has validated.
type request struct {
	Options
	name, arguments string
	maxOutput       int
	progress        func(float64, string)
}

func (r request) run(ctx context.Context, t testing.TB) registry.Output {
	t.Helper()
	arguments, err := document.ParseJSON(r.arguments)
	if err != nil {
		t.Fatal(err)
	}
	id, name, _ := strings.Cut(r.name, ".")
	call := registry.Call{Method: &registry.Method{Method: name}, Arguments: arguments,
		MaxOutput: 16 << 20, Progress: func(float64, string) {}, Log: func(string) {}}
	if r.maxOutput > 0 {
		call.MaxOutput = r.maxOutput
	}
	if r.progress != nil {
		call.Progress = r.progress
	}
	sources := Sources(r.Options)
	return sources[slices.IndexFunc(sources, func(s registry.Source) bool { return s.Identity().ID == id })].Call(ctx, call)
}

func (r request) data(t testing.TB) *document.Value {
	t.Helper()
	out := r.run(t.Context(), t)
	if out.Failure != nil {
		t.Fatalf("%s %s: %s: %s", r.name, r.arguments, out.Failure.Code, out.Failure.Message.EN)
	}
	value, err := document.ParseJSON(string(out.Data))
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func (r request) wantText(t *testing.T, want string) {
	t.Helper()
	if got := r.data(t); got.Kind != document.String || got.Text != want {
		t.Errorf("%s\ngot:\n%s\nwant:\n%s", r.arguments, got.Plain(), want)
	}
}

func wantFailure(t *testing.T, out registry.Output, code string, words ...string) {
	t.Helper()
	if out.Failure == nil {
		t.Fatalf("succeeded with %s, want %s", out.Data, code)
	}
	if out.Failure.Code != code {
		t.Errorf("code = %s (%s), want %s", out.Failure.Code, out.Failure.Message.EN, code)
	}
	for _, word := range words {
		if !strings.Contains(out.Failure.Message.EN, word) {
			t.Errorf("%q does not mention %q", out.Failure.Message.EN, word)
		}
	}
}

type object = map[string]any

func encode(arguments object) string { return string(document.Marshal(arguments)) }

func TestMethodsAreDescribed(t *testing.T) {
	var names, async []string
	for _, source := range Sources(Options{}) {
		tool, err := source.Load(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range tool.Methods {
			names = append(names, source.Identity().ID+"."+m.Method)
			if m.Async {
				async = append(async, m.Method)
			}
			input := m.Input.Document()
			if input.Get("type").Str() != "object" || input.Get("additionalProperties") != nil {
				t.Errorf("%s: want an object that allows undeclared arguments, got %s", m.Method, input)
			}
			for _, property := range input.Get("properties").Fields() {
				if property.Value.Get("description").Str() == "" {
					t.Errorf("%s: %s has no description", m.Method, property.Key)
				}
			}
		}
	}
	want := []string{"directory-tree.generateTree", "tool-calling.getTaskStatus", "tool-calling.cancelTask",
		"tool-calling.retryTask", "tool-calling.testAsyncTask", "tool-calling.testSyncTask",
		"text-diff.generatePatch", "json-formatter.formatJson", "echo.echo"}
	if !slices.Equal(names, want) || !slices.Equal(async, []string{"testAsyncTask"}) {
		t.Errorf("methods = %v, of which %v are async", names, async)
	}
}

func TestEcho(t *testing.T) {
	request{name: "echo.echo", arguments: `{"message":"<b>「始」\n","undeclared":1}`}.wantText(t, "<b>「始」\n")
	request{name: "echo.echo", arguments: `{"message":""}`}.wantText(t, "")
	wantFailure(t, request{name: "echo.echo", arguments: `{"message":"0123456789"}`, maxOutput: 8}.run(t.Context(), t), registry.CodeTooLarge)
}

func TestRawArgumentsAreRefusedByName(t *testing.T) {
	for _, test := range []struct{ method, arguments, names string }{
		{"echo.echo", `{}`, "message"},
		{"echo.echo", `{"message":null}`, "message"},
		{"echo.echo", `{"message":5}`, "message"},
		{"directory-tree.generateTree", `{"path":".","maxDepth":"3"}`, "maxDepth"},
		{"directory-tree.generateTree", `{"path":".","maxDepth":-1}`, "maxDepth"},
		{"directory-tree.generateTree", `{"path":".","maxDepth":1.5}`, "maxDepth"},
		{"directory-tree.generateTree", `{"path":".","showFiles":"yes"}`, "showFiles"},
		{"directory-tree.generateTree", `{"path":".","filterMode":"all"}`, "filterMode"},
		{"json-formatter.formatJson", `{"text":"1","indentSize":1000000000}`, "indentSize"},
		{"text-diff.generatePatch", `{"oldText":"a","newText":["b"]}`, "newText"},
		{"tool-calling.testSyncTask", `{"duration":1e400}`, "duration"},
		{"tool-calling.testSyncTask", `{"duration":1e9999999}`, "duration"},
		{"tool-calling.cancelTask", `{}`, "taskId"},
	} {
		t.Run(test.arguments, func(t *testing.T) {
			out := request{name: test.method, arguments: test.arguments}.run(t.Context(), t)
			wantFailure(t, out, registry.CodeInvalidArguments, test.names)
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		for _, source := range Sources(Options{}) {
			if _, err := source.Load(b.Context(), nil); err != nil {
				b.Fatal(err)
			}
		}
	}
}
