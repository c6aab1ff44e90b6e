package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/match"
	"tct/internal/model"
)

// Find returns the files in paths that may be suites: each file named, and the YAML files in each folder.
// loose tells which of them were merely found, and so may prove to be something else.
func Find(paths []string) (files []string, loose map[string]bool, err error) {
	loose = map[string]bool{}
	add := func(path string, found bool) {
		was, seen := loose[path]
		if !seen {
			files = append(files, path)
		}
		loose[path] = found && (was || !seen)
	}
	for _, root := range paths {
		info, fault := os.Stat(root)
		if fault == nil && !info.IsDir() {
			add(filepath.Clean(root), false)
			continue
		}
		// The separator makes a root that is a link be followed.
		err = errors.Join(err, filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return cmp.Or(fault, err)
			case filepath.Clean(path) != filepath.Clean(root) && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
				return filepath.SkipDir
			case !entry.IsDir() && document.IsYAML(path) && !strings.HasPrefix(entry.Name(), "."):
				add(path, true)
			}
			return nil
		}))
	}
	return files, loose, err
}

// ErrNotASuite marks a file with none of a suite's own keys, such as a file of definitions beside the suites.
var ErrNotASuite = errors.New("not a suite")

// LoadAll reads the suites in paths. Each fault names its file and line, and the other suites are still returned.
func LoadAll(paths []string) (suites []*Suite, faults []error) {
	files, loose, err := Find(paths)
	if err != nil {
		faults = append(faults, err)
	}
	for _, path := range files {
		if s, err := Load(path); err == nil {
			suites = append(suites, s)
		} else if !loose[path] || !errors.Is(err, ErrNotASuite) {
			faults = append(faults, err)
		}
	}
	return suites, faults
}

// Load reads a suite, and refuses whatever is wrong with it that needs no tools to see.
func Load(path string) (*Suite, error) {
	file, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	return FromFile(file)
}

// FromFile is [Load] for a file that has been read.
func FromFile(file *document.File) (*Suite, error) {
	ownKey := func(key string) bool { return key == "mocks" || key == "real" || diag.IsSlip(key, "cases") }
	if !slices.ContainsFunc(file.Root.Keys(), ownKey) {
		return nil, fmt.Errorf("%w (%w)", file.Error(file.Root, diag.T(`there are no "cases" here`, `这里没有 "cases"`)), ErrNotASuite)
	}
	s := &Suite{file: file}
	if err := cmp.Or(file.Decode(file.Root, s), s.prepare(file)); err != nil {
		return nil, err
	}
	locator, snapshots := diag.NewLocator(file.Text), map[string]bool{}
	for i, c := range s.Cases {
		c.start, c.Name = locator.Position(c.At.Span.Start), cmp.Or(c.Name, fmt.Sprint("case ", i+1))
		if c.Snapshot && snapshots[c.Name] {
			return nil, file.Error(c.At, diag.T("two cases with snapshots are named %q", "有两个使用快照的用例都叫 %q", c.Name))
		}
		if c.Snapshot {
			snapshots[c.Name] = true
		}
		if err := c.prepare(file); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Path returns the suite's file.
func (s *Suite) Path() string { return s.file.Path }

// beside returns the path of a file that belongs to the suite.
func (s *Suite) beside(ending string) string {
	return strings.TrimSuffix(s.Path(), filepath.Ext(s.Path())) + ending
}

func (s *Suite) resolvePath(path string) string {
	return document.PathFrom(filepath.Dir(s.Path()), path)
}

func (s *Setting) prepare(file *document.File) error {
	for _, member := range s.At.Get("mocks").Fields() {
		if len(s.Mocks[member.Key]) == 0 {
			return file.ErrorAt(member.KeySpan.Start, diag.T("the mock %q is empty", "模拟 %q 是空的", member.Key))
		}
		for _, mock := range s.Mocks[member.Key] {
			if err := mock.prepare(file); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Mock) prepare(file *document.File) (err error) {
	answers := 0
	for _, given := range []bool{m.Return != nil, m.Fail != "", m.Hang} {
		if given {
			answers++
		}
	}
	switch {
	case answers > 1 || answers == 0 && m.Delay == 0:
		return file.Error(m.At, diag.T(`a mock needs just one of "return", "fail" and "hang"`, `模拟需要 "return"、"fail"、"hang" 中的一个`))
	case m.Fail == "" && (m.Code != "" || m.Retryable):
		return file.Error(m.At, diag.T(`"code" and "retryable" go with "fail"`, `"code" 和 "retryable" 需要与 "fail" 一起使用`))
	}
	m.when, err = match.Compile(file, m.When)
	return err
}

func (c *Case) prepare(file *document.File) error {
	if err := cmp.Or(c.Setting.prepare(file), c.prepareModel(file), c.prepareSampling(file), c.prepareSteps(file), c.Expect.prepare(file)); err != nil {
		return err
	}
	switch hasModel := len(c.script) > 0 || c.source.Replay+c.source.Live != ""; {
	case c.source.Replay != "" && c.source.Live != "":
		return file.Error(c.Model, diag.T(`a model is either "live" or "replay"`, `模型只能是 "live" 或 "replay" 之一`))
	case len(c.Agent) > 0 && !hasModel:
		return file.Error(c.At, diag.T(`the agent of %q needs a "model" to talk to`, `用例 %q 的智能体需要一个 "model"`, c.Name))
	case hasModel == (len(c.Steps) > 0):
		return file.Error(c.At, diag.T(`the case %q needs either "model" or "steps"`, `用例 %q 需要 "model" 或 "steps" 二者之一`, c.Name))
	case hasModel && !c.Snapshot && !c.Expect.checksSomething():
		return file.Error(c.At, diag.T(`the case %q checks nothing; give it "expect" or "snapshot: true"`, `用例 %q 没有任何检查；请加上 "expect" 或 "snapshot: true"`, c.Name))
	}
	return nil
}

func (c *Case) prepareModel(file *document.File) error {
	if c.Model.Type() == document.Object {
		return file.Decode(c.Model, &c.source)
	}
	return cmp.Or(file.Decode(c.Model, &c.script), model.CheckTurns(file, c.script))
}

func (c *Case) prepareSteps(file *document.File) error {
	named := map[string]bool{}
	for _, step := range c.Steps {
		switch {
		case step.Tool == "":
			return file.Error(step.At, diag.T(`a step needs a "tool"`, `步骤需要 "tool"`))
		case named[step.ID]:
			return file.Error(step.At.Get("id"), diag.T("two steps have the id %q", "有两个步骤的 ID 都是 %q", step.ID))
		case step.ID != "":
			named[step.ID] = true
		}
		step.ID, step.Expect = cmp.Or(step.ID, step.Tool), cmp.Or(step.Expect, &Outcome{At: step.At})
		if err := step.Expect.prepare(file); err != nil {
			return err
		}
	}
	return nil
}

func (e *Expect) checksSomething() bool {
	return e != nil && (len(e.Calls) > 0 || e.Calls != nil && !e.Extra || len(e.Never) > 0 || e.Answer != nil || e.Count != nil)
}

func (e *Expect) prepare(file *document.File) (err error) {
	if e == nil {
		return nil
	}
	if e.Order != "" && e.Order != "any" && e.Order != "strict" {
		return file.Error(e.At.Get("order"), diag.T(`"order" must be any or strict`, `"order" 必须是 any 或 strict`))
	}
	for _, call := range e.Calls {
		if call.Name == "" {
			return file.Error(call.At, diag.T(`an expected call needs a "name"`, `期望的调用需要 "name"`))
		}
		if err := call.prepare(file); err != nil {
			return err
		}
	}
	answer := e.Answer
	if answer.Type() == document.Number || answer.Type() == document.Bool { // an answer is always text
		answer = &document.Value{Kind: document.String, Text: answer.Text, Span: answer.Span}
	}
	if e.answer, err = match.Compile(file, answer); err != nil {
		return err
	}
	e.count, err = match.Compile(file, e.Count)
	return err
}
