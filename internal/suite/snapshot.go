package suite

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/sergi/go-diff/diffmatchpatch"

	"tct/internal/diag"
	"tct/internal/document"
)

// snapshots is the file beside a suite that holds each case's calls, by the case's name.
type snapshots struct {
	suite *Suite
	path  string

	mu      sync.Mutex
	stored  map[string]*document.Value
	changed bool
}

func (r *run) loadSnapshots() (*snapshots, error) {
	s := &snapshots{suite: r.Suite, path: r.beside(".snap.json"), stored: map[string]*document.Value{}}
	file, err := document.Read(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return nil, err
	}
	if file.Root != nil && file.Root.Kind != document.Object {
		return nil, file.Error(file.Root, diag.T("these are not snapshots; delete the file and use --update", "这不是快照文件；请删除它并使用 --update"))
	}
	maps.Copy(s.stored, file.Root.Index())
	// Saving drops the snapshots of cases that are gone.
	s.changed = r.Update && len(s.current()) < len(s.stored)
	return s, nil
}

// Behaviour returns a trace's calls with their arguments, in a form that is the same whenever the model did the same:
// keys are sorted, and so are the calls of one turn.
func (t *Trace) Behaviour() *document.Value {
	var all []*document.Value
	for _, turn := range t.Turns {
		first := len(all)
		for _, call := range turn.Calls {
			all = append(all, document.NewObject(
				document.Pair("name", document.NewString(call.Result.Name)), document.Pair("arguments", sorted(call.Result.Arguments))))
		}
		slices.SortFunc(all[first:], func(a, b *document.Value) int { return strings.Compare(a.String(), b.String()) })
	}
	return document.NewArray(all...)
}

func sorted(v *document.Value) *document.Value {
	raw := v.JSON()
	_ = raw.Format(jsontext.ReorderRawObjects(true)) // at worst, the keys keep their order
	if reordered, err := document.ParseJSON(string(raw)); err == nil {
		return reordered
	}
	return v
}

// DiffBehaviour returns the calls that were dropped and added, one a line after - or +.
func DiffBehaviour(before, after *document.Value) string {
	lines := func(calls *document.Value) string {
		var text strings.Builder
		for _, call := range calls.List() {
			text.WriteString(call.Get("name").Plain() + " " + sorted(call.Get("arguments")).String() + "\n")
		}
		return text.String()
	}
	differ := diffmatchpatch.New()
	a, b, table := differ.DiffLinesToRunes(lines(before), lines(after))
	marks := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffDelete: "- ", diffmatchpatch.DiffInsert: "+ "}
	var diff strings.Builder
	for _, part := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), table) {
		for line := range strings.Lines(part.Text) {
			if mark := marks[part.Type]; mark != "" {
				diff.WriteString(mark + diag.Clip(strings.TrimSuffix(line, "\n"), 2000) + "\n")
			}
		}
	}
	return strings.TrimSuffix(diff.String(), "\n")
}

// check compares a masked trace with its snapshot, or stores it and says so.
func (s *snapshots) check(p *play) (note diag.Text) {
	now := p.trace.Behaviour()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch stored, at := s.stored[p.c.Name], p.c.At.Get("snapshot"); {
	case stored.Equal(now):
		p.snapped = true
	case p.run.Update && !p.snapped && len(p.failures) > 0:
		return diag.T("its snapshot was not stored, since it fails", "该用例未通过，因此没有保存快照")
	case p.run.Update && !p.snapped: // the further runs of a repeated case are held to the first
		s.stored[p.c.Name], s.changed, p.snapped = now, true, true
		return diag.T("snapshot stored in %s", "快照已保存到 %s", s.path)
	case stored == nil:
		p.fail(at, diag.T("%s has no snapshot of this case; store one with --update", "%s 中没有该用例的快照；请用 --update 保存", s.path))
	default:
		p.fail(at, diag.T("the calls differ from the snapshot in %s; --update accepts them\n%s", "调用与 %s 中的快照不同；可用 --update 接受\n%s", s.path, DiffBehaviour(stored, now)))
	}
	return diag.Text{}
}

// current returns the stored snapshots that a case still asks for, in the suite's order.
func (s *snapshots) current() (members []document.Member) {
	for _, c := range s.suite.Cases {
		if calls := s.stored[c.Name]; c.Snapshot && calls != nil {
			members = append(members, document.Pair(c.Name, calls))
		}
	}
	return members
}

func (s *snapshots) save() error {
	if !s.changed {
		return nil
	}
	return document.WriteFile(s.path, []byte(document.NewObject(s.current()...).Indented()+"\n"))
}
