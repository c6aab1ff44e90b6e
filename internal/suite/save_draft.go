package suite

import (
	"path/filepath"
	"slices"
	"strings"

	"tct/internal/document"
	"tct/internal/parser"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

// Larger data would bury the case, and is seldom the same twice.
const mostPinnedBytes = 4 << 10

func textMember(key, value string) document.Member {
	return document.Pair(key, document.NewString(value))
}

func exactly(v *document.Value) *document.Value {
	if v.Type() < document.Array {
		return v
	}
	return document.NewObject(document.Pair("$exact", v))
}

// CaseOfCall returns a case that makes a call again and expects the same result, for [AddCase].
// For a task, which may not have ended, it expects success.
func CaseOfCall(name string, input *document.Value, result *sandbox.Result) string {
	expect := document.NewObject(textMember("status", string(result.Status)))
	if !result.Success {
		expect = expect.With("code", document.NewString(string(result.Code)))
	} else if result.TaskID == "" && len(result.Data) <= mostPinnedBytes && !sandbox.HoldsMask(result.Data) {
		expect = expect.With("result", exactly((&Call{Result: result}).Data()))
	}
	step := document.NewObject(textMember("tool", result.Name), document.Pair("params", escapeReferences(input)), document.Pair("expect", expect))
	return asItem(textMember("name", name), document.Pair("steps", document.NewArray(step)))
}

func escapeReferences(v *document.Value) *document.Value {
	escaped := document.Value{Kind: v.Kind, Text: v.Text}
	if v.Kind == document.String && (strings.HasPrefix(v.Text, "$") || strings.Contains(v.Text, "$$")) {
		escaped.Text = strings.ReplaceAll(v.Text, "$", "$$")
	}
	for _, item := range v.Items {
		escaped.Items = append(escaped.Items, escapeReferences(item))
	}
	for _, member := range v.Members {
		escaped.Members = append(escaped.Members, document.Pair(member.Key, escapeReferences(member.Value)))
	}
	return &escaped
}

// CaseOfReply returns a case in which a model gives this reply, its tools are mocked, and its calls must be read as now.
func CaseOfReply(name, reply string, report *sandbox.Report) string {
	mocks, calls := document.NewObject(), document.NewArray()
	for _, verdict := range report.Calls {
		if verdict.Status == string(parser.Ignored) {
			continue
		}
		call := document.NewObject(textMember("name", verdict.Title()))
		if verdict.Status == sandbox.Ready {
			mocks = mocks.With(verdict.Name, document.NewObject(textMember("return", "ok")))
			call = call.With("arguments", exactly(verdict.Arguments))
		} else {
			call = call.With("code", document.NewString(verdict.Status))
		}
		calls.Items = append(calls.Items, call)
	}
	members := []document.Member{textMember("name", name)}
	if len(mocks.Members) > 0 {
		members = append(members, document.Pair("mocks", mocks))
	}
	return asItem(append(members,
		document.Pair("model", document.NewArray(document.NewObject(textMember("reply", reply)))),
		document.Pair("expect", document.NewObject(document.Pair("calls", calls))))...)
}

func asItem(members ...document.Member) string {
	return document.NewArray(document.NewObject(members...)).YAML()
}

// Head returns the keys by which a new suite at path finds these tools, whatever the flags that it is run with.
func Head(path string, tools []*registry.Tool) *document.Value {
	head := document.NewObject()
	dir, _ := filepath.Abs(filepath.Dir(path)) // with no working directory, no path is relative to it
	for _, tool := range tools {
		key := "tools"
		if tool.Slow {
			key = "mcp"
		}
		relative, err := filepath.Rel(dir, tool.Origin)
		if origin := document.NewString(filepath.ToSlash(relative)); err == nil && !slices.ContainsFunc(head.Get(key).List(), origin.Equal) {
			head = head.With(key, document.NewArray(append(head.Get(key).List(), origin)...))
		}
	}
	return head
}
