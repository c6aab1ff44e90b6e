package gateway

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

// These bound what one candidate takes of a model's context.
const (
	descriptionBytes = 300
	signatureBytes   = 240
	choicesBytes     = 60
)

// A candidate is a method as a model reads it.
type candidate struct {
	ID           string          `json:"id"`
	Name         string          `json:"name"`
	Description  string          `json:"description"`
	Signature    string          `json:"signature"`
	Async        bool            `json:"async,omitzero"`
	ReadOnly     bool            `json:"readOnly,omitzero"`
	Destructive  bool            `json:"destructive,omitzero"`
	Unavailable  diag.Text       `json:"unavailable,omitzero"`
	Parameters   *document.Value `json:"parameters,omitzero"`
	OutputSchema *document.Value `json:"outputSchema,omitzero"`
}

// id is the name under which this gateway offers a method.
func (g *Gateway) id(catalog *registry.Catalog, m *registry.Method) string {
	if g.options.ExposeAll {
		return catalog.PortableName(m)
	}
	return m.Name
}

func (g *Gateway) brief(catalog *registry.Catalog, m *registry.Method) candidate {
	return candidate{
		ID: g.id(catalog, m), Name: m.Method, Signature: signature(m.Input.Fields()),
		Description: diag.Clip(cmp.Or(m.Description, m.Tool.Description), descriptionBytes),
		Async:       m.Async, ReadOnly: m.ReadOnly, Destructive: m.Destructive, Unavailable: cmp.Or(m.Unavailable, m.Tool.Unavailable),
	}
}

func (g *Gateway) whole(catalog *registry.Catalog, m *registry.Method) candidate {
	c, described := g.brief(catalog, m), m.Describe()
	c.Description, c.Parameters, c.OutputSchema = cmp.Or(m.Description, m.Tool.Description), described.InputSchema, described.OutputSchema
	if err := m.Input.Err(); err != nil {
		c.Unavailable = diag.From(err)
	}
	return c
}

// signature writes parameters like (city: string, unit?: c | f), the required ones first, and counts those that do not fit.
func signature(fields []schema.Field) string {
	var required, optional []string
	for _, field := range fields {
		kind := field.Type
		if choices := strings.Join(field.Options, " | "); field.Control == schema.Select && len(choices) <= choicesBytes {
			kind = choices
		}
		if field.Required {
			required = append(required, field.Name+": "+kind)
		} else {
			optional = append(optional, field.Name+"?: "+kind)
		}
	}
	parts, size := slices.Concat(required, optional), 0
	for i, part := range parts {
		if size += len(part) + len(", "); size > signatureBytes {
			parts = append(parts[:i], fmt.Sprintf("…%d more", len(parts)-i))
			break
		}
	}
	return "(" + strings.Join(parts, ", ") + ")"
}
