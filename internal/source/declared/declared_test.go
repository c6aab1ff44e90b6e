package declared

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"tct/internal/registry"
	"tct/internal/source/sourcetest"
	"tct/internal/testenv"
)

func source(t testing.TB, name, text string) *Source {
	return New(filepath.Join(testenv.WriteFiles(t, t.TempDir(), map[string]string{name: text}), name))
}

func TestShapes(t *testing.T) {
	const schema = `{"type":"object","properties":{"z":{"maximum":9007199254740993},"a":true}}`
	const named = `"name": "get", "description": "Gets."`
	for name, text := range map[string]string{
		"chat.json":      `{"model": "m", "tools": [{"type": "function", "function": {` + named + `, "parameters": %s}}]}`,
		"responses.json": `[{"type": "function", ` + named + `, "parameters": %s}, /* end */]`,
		"anthropic.json": `{` + named + `, "input_schema": %s, "result": {}}`,
		"gemini.json":    `{"tools": [{"functionDeclarations": [{` + named + `, "parametersJsonSchema": %s}]}]}`,
		"mcp.json":       `{"jsonrpc": "2.0", "id": 1, "result": {"tools": [{` + named + `, "inputSchema": %s}]}}`,
		"list.yaml":      "- name: get\n  description: Gets.\n  parameters: %s",
	} {
		t.Run(name, func(t *testing.T) {
			p := sourcetest.Load(t, source(t, name, fmt.Sprintf(text, schema)))
			if m := p.Tool.Methods[0]; len(p.Tool.Methods) != 1 || m.Description != "Gets." || m.Input.Document().String() != schema {
				t.Errorf("method = %+v with %s", m, m.Input.Document())
			}
			sourcetest.WantFailure(t, p.Call("get", `{}`), registry.CodeNoHandler, name)
		})
	}
}

func TestGeminiSchemas(t *testing.T) {
	for written, want := range map[string]string{
		`{"type":"OBJECT","properties":{"type":{"type":"STRING"}},"default":{"type":"STRING"}}`: `{"type":"object","properties":{"type":{"type":"string"}},"default":{"type":"STRING"}}`,
		`{"type":"ARRAY","minItems":"1","items":{"type":"INTEGER","enum":["1","2"]}}`:           `{"type":"array","minItems":1,"items":{"type":"integer","enum":[1,2]}}`,
		`{"type":"STRING","enum":["1"],"nullable":true}`:                                        `{"type":["string","null"],"enum":["1",null]}`,
		`{"anyOf":[{"type":"NUMBER"}],"nullable":true}`:                                         `{"anyOf":[{"type":"number"},{"type":"null"}]}`,
	} {
		p := sourcetest.Load(t, source(t, "g.json", `{"name": "a", "parameters": `+written+`}`))
		if got := p.Tool.Methods[0].Input.Document().String(); got != want {
			t.Errorf("%s became %s, want %s", written, got, want)
		}
	}
}

func TestBadDefinitionHarmsOnlyItself(t *testing.T) {
	p := sourcetest.Load(t, source(t, "d.yaml", "- name: a\n- description: nameless\n- name: a\n- 5\n- {name: b, parameters: text}"))
	logs, methods := p.Host.Logs.Lines(), p.Tool.Methods
	if len(logs) != 3 || len(methods) != 2 {
		t.Fatalf("%d methods, log = %q", len(methods), logs)
	}
	for i, fault := range append(logs, methods[1].Unavailable.EN) {
		if place := fmt.Sprintf("d.yaml:%d:", i+2); !strings.Contains(fault, place) {
			t.Errorf("%q does not name %s", fault, place)
		}
	}
}

func TestFileWithNoDefinitionIsAnError(t *testing.T) {
	for _, text := range []string{"", "[]", `{"a": 1}`, `{"tools": [`} {
		if _, err := source(t, "d.json", text).Load(t.Context(), &sourcetest.Host{}); err == nil || !strings.Contains(err.Error(), "d.json:1:") {
			t.Errorf("%q: error = %v", text, err)
		}
	}
}

func BenchmarkLoad10000(b *testing.B) {
	list := make([]string, 10_000)
	for i := range list {
		list[i] = fmt.Sprintf(`{"type": "function", "function": {"name": "tool_%d", "description": "Get the forecast for a city.", "parameters":
			{"type": "object", "required": ["city"], "properties": {"city": {"type": "string"}, "days": {"type": "integer"}}}}}`, i)
	}
	p := sourcetest.Load(b, source(b, "many.json", "["+strings.Join(list, ",")+"]"))
	for b.Loop() {
		p.Reload()
	}
}
