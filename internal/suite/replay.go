package suite

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/match"
	"tct/internal/model"
	"tct/internal/parser"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

// traceFiles keeps each file's traces, since many cases may replay one report.
type traceFiles map[string][]*Trace

// find reads a file that holds one trace, or the output of tct test --json, from which it takes the named case.
func (files traceFiles) find(path, name string) (*Trace, error) {
	if files[path] == nil {
		traces, err := readTraces(path)
		if err != nil {
			return nil, err
		}
		files[path] = traces
	}
	traces := files[path]
	if len(traces) == 1 {
		return traces[0], nil
	}
	if i := slices.IndexFunc(traces, func(t *Trace) bool { return t.Case == name }); i >= 0 {
		return traces[i], nil
	}
	return nil, diag.T("%s holds %d traces, and none of a case named %q", "%s 中有 %d 条轨迹，但没有名为 %q 的用例", path, len(traces), name)
}

func readTraces(path string) (traces []*Trace, err error) {
	file, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	holders := file.Root.Get("cases").List()
	if holders == nil {
		holders = []*document.Value{file.Root}
	}
	for _, holder := range holders {
		if holder.Get("trace") != nil {
			holder = holder.Get("trace")
		}
		if holder.Get("turns") == nil {
			continue
		}
		trace := &Trace{}
		if err := json.Unmarshal(holder.JSON(), trace); err != nil || !trace.whole() {
			return nil, file.Error(holder, diag.T("this is not a whole trace", "这不是一条完整的轨迹"))
		}
		traces = append(traces, trace)
	}
	if traces == nil {
		return nil, file.Error(file.Root, diag.T("there is no trace here; tct test --record saves one", "这里没有轨迹；可用 tct test --record 保存"))
	}
	return traces, nil
}

func (t *Trace) whole() bool {
	return !slices.ContainsFunc(t.Turns, func(turn *Turn) bool {
		return turn == nil || slices.ContainsFunc(turn.Calls, func(call *Call) bool { return call == nil || call.Result == nil })
	})
}

// script returns the turns that say again what the model said. A chain's steps become calls.
// An agent is sent a provider's reply as its calls and words, since it may ask in another shape.
func (t *Trace) script(forAgent bool) (turns []model.Turn) {
	for _, turn := range t.Turns {
		scripted := model.Turn{Say: &turn.Say, Verbatim: true}
		if turn.Reply != "" {
			scripted.Reply = &turn.Reply
		}
		if forAgent && turn.Reply != "" {
			read := parser.Read(turn.Reply, parser.Options{})
			if scripted.Say, scripted.Reply = &read.Answer, nil; len(read.Calls) == 0 || read.Calls[0].Format != read.Format || read.Answer == turn.Reply {
				turns = append(turns, scripted) // any calls are in the words
				continue
			}
		}
		for _, call := range turn.Calls {
			scripted.Calls = append(scripted.Calls, model.Call{ID: call.ID, Name: call.Name, Arguments: call.Raw})
		}
		turns = append(turns, scripted)
	}
	return turns
}

// mocks returns the results that each method gave, in order.
// A call that never reached a tool is left to be turned away again.
func (t *Trace) mocks() map[string][]*Mock {
	mocks, partlyTurnedAway := map[string][]*Mock{}, map[string]bool{}
	for _, call := range t.Calls() {
		if turnedAway(call) {
			partlyTurnedAway[call.Result.Name] = true
		}
	}
	for _, call := range t.Calls() {
		result := call.Result
		if turnedAway(call) || len(result.Problems) > 0 || result.Code == registry.CodeNotCallable || result.Code == sandbox.CodeMalformed {
			continue
		}
		mock := &Mock{Fail: result.Error.EN, Code: string(result.Code), Retryable: result.Retryable}
		if partlyTurnedAway[result.Name] { // or else the refused call would take another's answer
			mock.When, mock.when = result.Arguments, match.Exact(result.Arguments)
		}
		if result.HasData() {
			mock.Return = call.Data()
		}
		mocks[result.Name] = append(mocks[result.Name], mock)
	}
	return mocks
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN]+`)

// record saves each trace where model: {replay: FILE} can play it.
func (r *run) record(results []*CaseResult) (err error) {
	if !r.Record {
		return nil
	}
	taken, replayed := map[string]bool{}, map[string]bool{}
	for _, c := range r.Cases {
		replayed[c.Name] = c.source.Replay != ""
	}
	for _, result := range results {
		if result.Trace == nil || replayed[result.Name] {
			continue
		}
		name := strings.Trim(unsafeInFileName.ReplaceAllString(diag.Clip(strings.ToLower(result.Name), 100), "-"), "-")
		if name == "" || taken[name] {
			name = fmt.Sprintf("%s-%08x", name, crc32.ChecksumIEEE(fmt.Append(nil, result.Name, result.Line)))
		}
		taken[name] = true
		path := filepath.Join(r.beside(".traces"), name+".json")
		if fault := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), document.WriteFile(path, result.Trace.Export())); fault != nil {
			return fault
		}
		result.Recorded = path
	}
	return nil
}

// Export returns the trace as a file that can be replayed.
func (t *Trace) Export() []byte { return []byte(document.Indent(document.Marshal(t)) + "\n") }
