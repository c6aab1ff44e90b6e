package declared

import (
	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

// SchemaKeys are the keys under which providers put the schema of a method's arguments.
var SchemaKeys = []string{"parametersJsonSchema", "parameters_json_schema", "inputSchema", "input_schema", "parameters"}

// Finding a line costs a pass over the file, so only so many faults are told one by one.
const maxFaults = 50

// Method reads one definition. One whose schema is no schema is listed, and unavailable.
func Method(file *document.File, definition *document.Value) *registry.Method {
	method := &registry.Method{Method: definition.Get("name").Str(), Description: definition.Get("description").Str()}
	var input *document.Value
	for _, key := range SchemaKeys {
		v := definition.Get(key)
		if kind := v.Type(); kind == document.Unset || kind == document.Null {
			continue
		} else if kind == document.Object || kind == document.Bool {
			input = v
		} else {
			method.Unavailable = diag.From(file.Error(v, diag.T("%q must be a JSON Schema object", "%q 必须是 JSON Schema 对象", key)))
		}
		if key == "parameters" {
			input = fromGemini(input)
		}
		break
	}
	method.Input = schema.New(input)
	return method
}

// Methods reads a list of definitions through read. One with no name or a repeated name, or that read
// refuses, is logged with its place and left out. The error says why there is no method at all.
func Methods(file *document.File, list []*document.Value, host registry.Host,
	read func(definition *document.Value) (*registry.Method, error),
) ([]*registry.Method, error) {
	methods := make([]*registry.Method, 0, len(list))
	seen := make(map[string]bool, len(list))
	var faults []error
	for _, definition := range list {
		name := definition.Get("name").Str()
		if name == "" || seen[name] {
			if len(faults) < maxFaults {
				faults = append(faults, file.Error(definition, nameFault(name)))
			}
			continue
		}
		seen[name] = true
		if method, err := read(definition); err != nil {
			faults = append(faults, err)
		} else {
			methods = append(methods, method)
		}
	}
	for _, fault := range faults {
		host.Warn(fault)
	}
	if untold := len(list) - len(methods) - len(faults); untold > 0 {
		host.Warn(file.Error(nil, diag.T("%d more definitions are left out", "另有 %d 个定义被略过", untold)))
	}
	switch {
	case len(methods) > 0:
		return methods, nil
	case len(faults) > 0:
		return nil, faults[0]
	default:
		return nil, file.Error(file.Root, diag.T("the file holds no tool definition", "文件中没有工具定义"))
	}
}

func nameFault(name string) diag.Text {
	if name == "" {
		return diag.T(`this definition has no "name", and is left out`, `此定义没有 "name"，已略过`)
	}
	return diag.T("%q is already defined above; this definition is left out", "%q 已在上文定义；此定义已略过", name)
}
