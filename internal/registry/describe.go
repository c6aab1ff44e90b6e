package registry

import (
	"tct/internal/diag"
	"tct/internal/document"
)

// ToolDescription is a tool as the API and the CLI print it.
type ToolDescription struct {
	ID          string              `json:"id"`
	Title       string              `json:"title"`
	Source      string              `json:"source"`
	Origin      string              `json:"origin,omitempty"`
	Description string              `json:"description"`
	Version     string              `json:"version,omitempty"`
	Isolation   diag.Text           `json:"isolation,omitzero"`
	Available   bool                `json:"available"`
	Error       diag.Text           `json:"error,omitzero"`
	Warnings    []diag.Text         `json:"warnings,omitempty"`
	Methods     []MethodDescription `json:"methods"`
}

// MethodDescription is a method as the API and the CLI print it.
type MethodDescription struct {
	Name          string          `json:"name"`
	Tool          string          `json:"tool"`
	Method        string          `json:"method"`
	Description   string          `json:"description"`
	InputSchema   *document.Value `json:"inputSchema"`
	Async         bool            `json:"async"`
	OutputSchema  *document.Value `json:"outputSchema,omitzero"`
	Inferred      bool            `json:"inferred,omitzero"`
	ReadOnly      bool            `json:"readOnly,omitzero"`
	Destructive   bool            `json:"destructive,omitzero"`
	AgentCallable bool            `json:"agentCallable"`
	Error         diag.Text       `json:"error,omitzero"`
}

// Description is the whole catalog as the API and the CLI print it.
type Description struct {
	Tools []ToolDescription `json:"tools"`
}

// Describe returns every tool with its methods.
func (c *Catalog) Describe() Description {
	tools := make([]ToolDescription, len(c.Tools))
	for i, tool := range c.Tools {
		tools[i] = tool.Describe()
	}
	return Description{tools}
}

// Describe returns the tool with its methods.
func (t *Tool) Describe() ToolDescription {
	methods := make([]MethodDescription, len(t.Methods))
	for i, method := range t.Methods {
		methods[i] = method.Describe()
	}
	return ToolDescription{
		ID: t.ID, Title: t.Title, Source: t.Kind, Origin: t.Origin, Description: t.Description, Version: t.Version,
		Isolation: t.Isolation, Available: t.Unavailable.IsZero(), Error: t.Unavailable, Warnings: t.Warnings, Methods: methods,
	}
}

// Describe returns the method with its schema.
func (m *Method) Describe() MethodDescription {
	var output *document.Value
	if m.Output != nil {
		output = m.Output.Document()
	}
	return MethodDescription{
		OutputSchema: output, Inferred: m.Inferred, ReadOnly: m.ReadOnly, Destructive: m.Destructive,
		Name: m.Name, Tool: m.Tool.ID, Method: m.Method, Description: m.Description,
		InputSchema: m.Input.Document(), Async: m.Async, AgentCallable: !m.PeopleOnly, Error: m.Unavailable,
	}
}
