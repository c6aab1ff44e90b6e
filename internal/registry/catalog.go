package registry

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"tct/internal/diag"
)

// No tool id is longer than a file's name, which bounds the work on a huge name.
const maxIDBytes = 256

// A Catalog is the tools at one moment. It never changes.
type Catalog struct {
	// Tools are in the order of their ids.
	Tools []*Tool

	byID     map[string]*Tool
	loading  int
	terse    bool
	byMethod func() map[string][]*Method
	index    func() searchIndex
	byTitle  func() []*Tool
	hashed   func() hashedNames
}

func newCatalog(tools []*Tool, indexer *indexer) *Catalog {
	slices.SortFunc(tools, func(a, b *Tool) int { return cmp.Compare(a.ID, b.ID) })
	c := &Catalog{Tools: tools, byID: make(map[string]*Tool, len(tools))}
	for _, tool := range tools {
		c.byID[tool.ID], c.byID[tool.Written] = tool, tool
		if tool.Loading {
			c.loading++
		}
	}
	c.byMethod = sync.OnceValue(func() map[string][]*Method {
		index := map[string][]*Method{}
		for _, method := range c.Methods() {
			index[method.Method] = append(index[method.Method], method)
		}
		return index
	})
	c.index = sync.OnceValue(func() searchIndex { return indexer.index(tools) })
	c.byTitle = sync.OnceValue(c.sortByTitle)
	c.hashed = sync.OnceValue(c.hashNames)
	return c
}

// Terse returns the same catalog, whose failures spend no time on suggestions.
func (c *Catalog) Terse() *Catalog {
	terse := *c
	terse.terse = true
	return &terse
}

// Tool returns the tool with this id, or nil.
func (c *Catalog) Tool(id string) *Tool { return c.byID[id] }

// Methods returns every method, tool by tool.
func (c *Catalog) Methods() []*Method {
	var methods []*Method
	for _, tool := range c.Tools {
		methods = append(methods, tool.Methods...)
	}
	return methods
}

// owners returns the tools whose id starts name.
func (c *Catalog) owners(name string) (tools []*Tool) {
	for i := range min(len(name), maxIDBytes) + 1 {
		if i == len(name) || name[i] == '.' || name[i] == '_' {
			if tool := c.byID[name[:i]]; tool != nil {
				tools = append(tools, tool)
			}
		}
	}
	return tools
}

// qualified reads name as tool, separator, method. down is a tool that it may mean, whose methods are not known.
func (c *Catalog) qualified(name string, separator byte) (methods []*Method, down *Tool) {
	for i := range min(len(name), maxIDBytes) {
		if name[i] != separator {
			continue
		}
		switch tool := c.byID[name[:i]]; {
		case tool == nil:
		case tool.Method(name[i+1:]) != nil:
			methods = append(methods, tool.Method(name[i+1:]))
		case tool.methodsUnknown():
			down = tool
		}
	}
	return methods, down
}

// undotted reads name as tool_method, as a method's own name, and as the id of a tool with one method.
func (c *Catalog) undotted(name string) (methods []*Method, down *Tool) {
	methods, down = c.qualified(name, '_')
	methods = append(methods, c.byMethod()[name]...)
	if tool := c.byID[name]; tool != nil && len(tool.Methods) == 1 && !slices.Contains(methods, tool.Methods[0]) {
		methods = append(methods, tool.Methods[0])
	}
	return methods, down
}

func (t *Tool) methodsUnknown() bool { return len(t.Methods) == 0 && !t.Unavailable.IsZero() }

// Resolve finds the method that a name means: tool.method, or else the one method that fits
// as tool_method, as a method's own name, or as the id of a tool with one method.
// Failing those, it may be a hashed name from [Catalog.PortableName].
func (c *Catalog) Resolve(name string) (*Method, *Failure) {
	methods, down := c.qualified(name, '.')
	if len(methods) > 0 {
		return methods[0], nil
	}
	if down != nil {
		return nil, down.Failure()
	}
	methods, down = c.undotted(name)
	switch len(methods) {
	case 0:
		if method := c.byHashedName(name); method != nil {
			return method, nil
		}
		if down != nil {
			return nil, down.Failure()
		}
		return nil, c.unknown(name)
	case 1:
		return methods[0], nil
	default:
		return nil, &Failure{Code: CodeUnknownTool, Message: diag.T("The name %q is ambiguous. Use %s.", "名称 %q 有歧义。请使用 %s。",
			name, diag.List(fullNames(methods), " or ", " 或 "))}
	}
}

// ResolveParts finds the method for a call that names its tool and its method apart. The method may be empty.
func (c *Catalog) ResolveParts(id, method string) (*Method, *Failure) {
	tool := c.byID[id]
	switch {
	case tool == nil && method == "":
		return c.Resolve(id)
	case tool == nil:
		return nil, c.unknownTool(id, method)
	case method == "" && len(tool.Methods) == 1:
		return tool.Methods[0], nil
	case tool.Method(method) != nil:
		return tool.Method(method), nil
	case method == "" && tool.Method(id) != nil:
		return tool.Method(id), nil
	default:
		return nil, c.unknownMethod(tool, method)
	}
}

// Failure returns the failure of a call to a tool that is unavailable.
func (t *Tool) Failure() *Failure {
	return &Failure{Code: CodeUnavailable, Message: diag.T("The tool %q is unavailable: %s", "工具 %q 不可用：%s", t.ID, t.Unavailable)}
}

func fullNames(methods []*Method) []string {
	names := make([]string, len(methods))
	for i, method := range methods {
		names[i] = method.Name
	}
	return names
}

func (c *Catalog) unknownMethod(t *Tool, method string) *Failure {
	if t.methodsUnknown() {
		return t.Failure()
	}
	message := diag.T("The tool %q has no method %q.", "工具 %q 没有方法 %q。", t.ID, diag.Clip(method, maxIDBytes))
	if method == "" {
		message = diag.T("The tool %q has %d methods, so the call must name one.", "工具 %q 有 %d 个方法，调用时必须指明其中一个。", t.ID, len(t.Methods))
	}
	if c.terse {
		return &Failure{Code: CodeUnknownMethod, Message: message}
	}
	names := make([]string, len(t.Methods))
	for i, each := range t.Methods {
		names[i] = each.Method
	}
	hint := diag.DidYouMean(diag.Near(method, names))
	if hint.IsZero() && len(names) > 0 {
		hint = diag.T("Its methods are %s.", "它的方法有 %s。", diag.List(names, ", ", "、"))
	}
	return &Failure{Code: CodeUnknownMethod, Message: message.Then(hint)}
}

func (c *Catalog) unknownTool(id, method string) *Failure {
	message := diag.T("There is no tool named %q.", "没有名为 %q 的工具。", diag.Clip(id, maxIDBytes))
	if c.terse {
		return &Failure{Code: CodeUnknownTool, Message: message}
	}
	near := diag.Near(id, c.ids())
	for _, owner := range slices.Concat(c.byMethod()[id], c.byMethod()[method]) {
		if len(near) < 3 && !slices.Contains(near, owner.Tool.ID) {
			near = append(near, owner.Tool.ID)
		}
	}
	return &Failure{Code: CodeUnknownTool, Message: message.Then(c.hint(near))}
}

func (c *Catalog) ids() []string {
	ids := make([]string, len(c.Tools))
	for i, tool := range c.Tools {
		ids[i] = tool.ID
	}
	return ids
}

func (c *Catalog) hint(near []string) diag.Text {
	if len(near) > 0 {
		return diag.DidYouMean(near)
	}
	return diag.T("The tools are %s.", "现有的工具有 %s。", diag.List(c.ids(), ", ", "、"))
}

func (c *Catalog) unknown(name string) *Failure {
	if c.terse {
		return c.unknownTool(name, "")
	}
	near := c.near(name)
	for _, tool := range slices.Backward(c.owners(name)) {
		rest := strings.TrimPrefix(strings.TrimPrefix(name, tool.ID), tool.Written)
		// A bare method's name may start with a tool's id by chance.
		if !strings.HasPrefix(rest, "_") || len(near) == 0 || strings.HasPrefix(near[0], tool.ID+".") {
			return c.unknownMethod(tool, rest[min(1, len(rest)):])
		}
	}
	message := diag.T("There is no tool or method named %q.", "没有名为 %q 的工具或方法。", diag.Clip(name, maxIDBytes)).Then(c.hint(near))
	// The name may be a method of a tool that could not be read.
	if i := slices.IndexFunc(c.Tools, func(tool *Tool) bool { return tool.Broken }); i >= 0 && len(near) == 0 {
		message = message.Then(c.Tools[i].Failure().Message)
	}
	return &Failure{Code: CodeUnknownTool, Message: message}
}

// near returns the full names of the methods, and the ids of the tools, that name may have meant.
func (c *Catalog) near(name string) []string {
	methods := c.Methods()
	spellings := c.ids()
	for _, method := range methods {
		spellings = append(spellings, method.Method, method.Name)
	}
	var near []string
	for _, spelling := range diag.Near(name, spellings) {
		meant := []string{spelling}
		if named := c.byMethod()[spelling]; len(named) > 0 {
			meant = fullNames(named)
		} else if tool := c.byID[spelling]; tool != nil && len(tool.Methods) == 1 {
			meant = fullNames(tool.Methods)
		}
		for _, each := range meant {
			if len(near) < 3 && !slices.Contains(near, each) {
				near = append(near, each)
			}
		}
	}
	return near
}
