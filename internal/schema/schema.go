// Package schema compiles JSON Schemas, coerces and validates arguments, and describes a schema as a form.
// It does no I/O.
package schema

import "tct/internal/document"

// A Schema is a user's JSON Schema. It compiles on first use and is safe for concurrent use.
type Schema struct {
	doc *document.Value
}

// New wraps a schema document. A nil document accepts any object.
func New(doc *document.Value) *Schema {
	if doc == nil {
		doc = document.NewObject(
			document.Pair("type", document.NewString("object")),
			document.Pair("properties", document.NewObject()))
	}
	return &Schema{doc: doc}
}

// Document returns the schema as it was written.
func (s *Schema) Document() *document.Value { return s.doc }
