package provider

import (
	"strings"
	"testing"

	"tct/internal/document"
	"tct/internal/parser"
	"tct/internal/schema"
)

const definitions = `[
	{"name": "plain", "description": "<天气>", "parameters": {"type": "object", "required": ["z", "a"],
		"properties": {"z": {"type": "integer", "minimum": 9007199254740993}, "a": {"type": "array", "items": {"enum": ["x"]}}}}},
	{"name": "math.sum", "parameters": {"type": "object", "required": ["n"], "properties": {"n": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"type": "number"}}}},
	{"name": "nullable", "parameters": {"type": "object", "properties": {"s": {"type": "string", "nullable": true}}}}]`

func TestExportLoadsAgain(t *testing.T) {
	catalog := load(t, definitions)
	for _, format := range []string{"openai", "responses", "anthropic", "gemini", "mcp"} {
		exported, err := Export(catalog, catalog.Methods(), format)
		if err != nil {
			t.Fatal(err)
		}
		again := load(t, exported).Methods()
		for i, m := range catalog.Methods() {
			if back, _ := catalog.Resolve(again[i].Method); back != m || again[i].Description != m.Description || again[i].Input.Document().String() != m.Input.Document().String() {
				t.Errorf("%s changed %s:\n%s", format, m.Name, exported)
			}
		}
	}
}

func TestGeminiGetsJSONSchemaOnlyWhereNeeded(t *testing.T) {
	catalog := load(t, definitions)
	for i, key := range []string{"parameters", "parametersJsonSchema", "parametersJsonSchema"} {
		if got := Definition(catalog, catalog.Methods()[i], "gemini"); got.Get(key) == nil {
			t.Errorf("no %s in %s", key, got)
		}
	}
}

func TestExportLeavesOutWhatAModelMayNotCall(t *testing.T) {
	catalog := load(t, definitions)
	catalog.Methods()[0].PeopleOnly = true
	for _, format := range ExportFormats {
		if got, err := Export(catalog, catalog.Methods(), format); err != nil || strings.Contains(got, "plain") || !strings.Contains(got, "nullable") {
			t.Errorf("%s: %v\n%s", format, err, got)
		}
	}
}

func TestPromptHasAValidExampleOfEachMethod(t *testing.T) {
	catalog := load(t, definitions)
	calls := parser.Read(prompt(catalog.Methods()), parser.Options{Format: "vcp"}).Calls
	if len(calls) != len(catalog.Methods()) {
		t.Fatalf("got %d calls", len(calls))
	}
	for i, m := range catalog.Methods() {
		if problems := m.Input.Check(calls[i].Raw, schema.Options{}).Problems; calls[i].Method != m.Method || problems != nil {
			t.Errorf("%s: %v, %v", m.Name, calls[i], problems)
		}
	}
}

func TestWrittenCallsReadBack(t *testing.T) {
	catalog := load(t, definitions)
	m := catalog.Tools[0].Method("math.sum")
	arguments, _ := document.ParseJSON(`{"z": "\"北京\"\n</tool_call> <think> 「末」", "n": 9007199254740993}`)
	for _, format := range CallFormats {
		written, err := WriteCall(catalog, m, arguments, format)
		calls := parser.Read(written, parser.Options{}).Calls
		if err != nil || len(calls) != 1 || calls[0].Reading != parser.WellFormed || calls[0].Format != format {
			t.Errorf("%s: %v, %v from\n%s", format, err, calls, written)
			continue
		}
		back, _ := catalog.ResolveParts(calls[0].Tool, calls[0].Method)
		if got := m.Input.Check(calls[0].Raw, schema.Options{}).Arguments; back != m || got.String() != arguments.String() {
			t.Errorf("%s: read %s from\n%s", format, got, written)
		}
	}
	if _, err := WriteCall(catalog, m, document.NewArray(), "openai"); err == nil {
		t.Error("a list was written as arguments")
	}
}
