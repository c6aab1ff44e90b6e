package folder

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/source/declared"
)

// settings are a method's keys beyond its definition. At the top of a manifest they hold for every method.
type settings struct {
	Async         bool              `json:"async"`
	Timeout       time.Duration     `json:"timeout"`
	AgentCallable bool              `json:"agentCallable"`
	Keywords      []string          `json:"keywords"`
	Aliases       map[string]string `json:"aliases"`
	Env           []string          `json:"env"`
}

var (
	settingKeys = []string{"async", "timeout", "agentCallable", "keywords", "aliases", "env"}
	knownKeys   = slices.Concat(settingKeys, declared.SchemaKeys,
		[]string{"name", "title", "description", "version", "icon", "methods", "outputSchema"})
)

type manifestReader struct {
	file     *document.File
	host     registry.Host
	envNames []string
}

// readManifest returns the tool, and the names of the variables that it asks for.
func readManifest(path string, host registry.Host) (*registry.Tool, []string, error) {
	file, err := document.Read(path)
	if err != nil {
		return nil, nil, err
	}
	root := file.Root
	if root.Type() != document.Object {
		return nil, nil, file.Error(root, diag.T(`write one object, with "name", "description" and "parameters"`,
			`请写一个对象，包含 "name"、"description" 和 "parameters"`))
	}
	r := manifestReader{file: file, host: host}
	shared, err := r.settings(root, settings{AgentCallable: true})
	if err != nil {
		return nil, nil, err
	}
	tool := &registry.Tool{
		Title:       root.Get("title").Str(),
		Description: root.Get("description").Str(),
		Version:     root.Get("version").Plain(),
		Icon:        root.Get("icon").Str(),
	}
	switch methods := root.Get("methods"); methods.Type() {
	case document.Unset:
		method := r.method(root, shared)
		method.Method = cmp.Or(method.Method, filepath.Base(filepath.Dir(path)))
		tool.Methods = []*registry.Method{method}
	case document.Array:
		tool.Title = cmp.Or(tool.Title, root.Get("name").Str())
		tool.Methods, err = declared.Methods(file, methods.Items, host, func(definition *document.Value) (*registry.Method, error) {
			own, err := r.settings(definition, shared)
			return r.method(definition, own), err
		})
	default:
		err = file.Error(methods, diag.T(`"methods" must be a list of definitions`, `"methods" 必须是定义的列表`))
	}
	return tool, r.envNames, err
}

// settings lays an object's settings over inherited ones. Keys meant for other hosts are passed over.
func (r *manifestReader) settings(object *document.Value, inherited settings) (settings, error) {
	var own []document.Member
	for _, member := range object.Members {
		if slices.Contains(settingKeys, member.Key) {
			own = append(own, member)
		} else if !slices.Contains(knownKeys, member.Key) {
			r.warnOfNearMiss(member)
		}
	}
	err := r.file.Decode(document.NewObject(own...), &inherited)
	r.envNames = append(r.envNames, inherited.Env...)
	return inherited, err
}

func (r *manifestReader) warnOfNearMiss(member document.Member) {
	// A key that merely holds a known one, such as displayName, is no slip.
	near := slices.DeleteFunc(diag.Near(member.Key, knownKeys), func(known string) bool { return len(member.Key) > len(known)+2 })
	if len(near) > 0 {
		message := diag.T("the key %q is unknown and has no effect.", "键 %q 未知，不起作用。", member.Key).Then(diag.DidYouMean(near))
		r.host.Warn(r.file.ErrorAt(member.KeySpan.Start, message))
	}
}

func (r *manifestReader) method(definition *document.Value, s settings) *registry.Method {
	method := declared.Method(r.file, definition)
	method.Async, method.Timeout, method.PeopleOnly = s.Async, s.Timeout, !s.AgentCallable
	method.Keywords, method.Aliases = s.Keywords, s.Aliases
	return method
}
