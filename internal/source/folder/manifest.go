package folder

import (
	"cmp"
	"maps"
	"net/http"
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
	Command       []string          `json:"command"`
	URL           string            `json:"url"`
	Headers       map[string]string `json:"headers"`
}

var (
	settingKeys = []string{"async", "timeout", "agentCallable", "keywords", "aliases", "env", "command", "url", "headers"}
	knownKeys   = slices.Concat(settingKeys, declared.SchemaKeys,
		[]string{"name", "title", "description", "version", "icon", "methods", "outputSchema"})
)

// A manifest is what a tool.json says.
type manifest struct {
	tool     *registry.Tool
	settings map[*registry.Method]settings
	// envNames has the variables that any method asks for.
	envNames []string
}

type manifestReader struct {
	file  *document.File
	host  registry.Host
	found manifest
}

func readManifest(path string, host registry.Host) (manifest, error) {
	file, err := document.Read(path)
	if err != nil {
		return manifest{}, err
	}
	root := file.Root
	if root.Type() != document.Object {
		return manifest{}, file.Error(root, diag.T(`write one object, with "name", "description" and "parameters"`,
			`请写一个对象，包含 "name"、"description" 和 "parameters"`))
	}
	r := manifestReader{file: file, host: host, found: manifest{settings: map[*registry.Method]settings{}}}
	shared, err := r.settings(root, settings{AgentCallable: true})
	if err != nil {
		return manifest{}, err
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
	r.found.tool = tool
	return r.found, err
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
	s := inherited
	s.Env, s.Headers = nil, nil
	if object.Get("command") != nil || object.Get("url") != nil {
		s.Command, s.URL = nil, ""
	}
	if err := r.file.Decode(document.NewObject(own...), &s); err != nil {
		return s, err
	}
	r.found.envNames = append(r.found.envNames, s.Env...)
	headers := map[string]string{}
	for _, layer := range []map[string]string{inherited.Headers, s.Headers} {
		for _, name := range slices.Sorted(maps.Keys(layer)) {
			headers[http.CanonicalHeaderKey(name)] = layer[name]
		}
	}
	s.Env, s.Headers = slices.Concat(inherited.Env, s.Env), headers
	switch command := object.Get("command"); {
	case len(s.Command) > 0 && s.URL != "":
		return s, r.file.Error(command, diag.T(`give "command" or "url", not both`, `"command" 和 "url" 只能二选一`))
	case command != nil && command.Kind != document.Null && (len(s.Command) == 0 || s.Command[0] == ""):
		return s, r.file.Error(command, diag.T(`"command" must start with a program, as in ["python3", "main.py"]`,
			`"command" 必须以程序开头，例如 ["python3", "main.py"]`))
	}
	return s, nil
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
	r.found.settings[method] = s
	return method
}
