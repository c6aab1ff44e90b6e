// Package schema compiles JSON Schemas, coerces and validates arguments, and describes a schema as a form.
// It does no I/O.
package schema

import (
	"cmp"
	"sync"

	"tct/internal/diag"
	"tct/internal/document"
)

// A Schema is a user's JSON Schema. It compiles on first use and is safe for concurrent use.
type Schema struct {
	doc *document.Value

	compileOnce sync.Once
	root        *node
	err         error

	fieldsOnce sync.Once
	fields     []Field
}

// New wraps a schema document. A nil document accepts any object.
func New(doc *document.Value) *Schema {
	return &Schema{doc: cmp.Or(doc, anyObject)}
}

var anyObject = document.NewObject(
	document.Pair("type", document.NewString("object")),
	document.Pair("properties", document.NewObject()))

// Document returns the schema as it was written.
func (s *Schema) Document() *document.Value { return s.doc }

// Err compiles the schema if need be, and returns a [diag.Text] that says why it cannot be used, or nil.
func (s *Schema) Err() error {
	s.compileOnce.Do(func() { s.root, s.err = compile(s.doc) })
	return s.err
}

// A Problem is one faulty place in a value.
type Problem struct {
	// Path is the JSON pointer of the wrong, missing or unknown argument.
	Path    string    `json:"path"`
	Message diag.Text `json:"message"`
}

// A Coercion is one change made to the arguments.
type Coercion struct {
	Path string          `json:"path"`
	From *document.Value `json:"from"`
	// To is nil for an argument that was dropped as not given.
	To *document.Value `json:"to,omitzero"`
	// RenamedTo is the parameter for which the key at Path is an alias.
	RenamedTo string `json:"renamedTo,omitempty"`
}

// Options adjust [Schema.Check].
type Options struct {
	// Limits that are zero stand for [document.DefaultLimits].
	Limits document.Limits
	// Aliases map other names of top-level parameters to the declared ones.
	Aliases map[string]string
}

// Checked is the verdict on a call's arguments, which may run if there are no Problems.
type Checked struct {
	// Arguments are converted as far as they could be, and are never nil.
	Arguments          *document.Value
	Coercions          []Coercion
	Problems, Warnings []Problem
}

// Check renames aliases, converts what has one reading under the schema, and validates the outcome.
// Valid values stay as they are, and so does the input. No arguments at all count as an empty object.
func (s *Schema) Check(arguments *document.Value, o Options) Checked {
	if notGiven(arguments) {
		arguments = document.NewObject()
	}
	c := Checked{Arguments: arguments}
	r := newRun(o.Limits)
	if c.Problems = s.refuse(arguments, r.limits); c.Problems != nil {
		return c
	}
	if arguments.Kind != document.Object {
		c.Arguments = r.coerce(objectsOnly, arguments)
		if c.Problems = problems(r.check(objectsOnly, c.Arguments), argumentName); c.Problems != nil {
			return c
		}
		c.Coercions = []Coercion{{From: arguments, To: c.Arguments}}
	}
	clashes := c.rename(s.root, o.Aliases)
	faults := r.check(s.root, c.Arguments)
	if given := c.Arguments; faults != nil {
		c.Arguments = r.coerce(s.root, given)
		c.Coercions = appendChanges(c.Coercions, "", given, c.Arguments)
		if c.Problems = s.refuse(c.Arguments, r.limits); c.Problems != nil {
			return c
		}
		faults = r.check(s.root, c.Arguments)
	}
	c.Problems = problems(clashes.add("", r.orTimeout(faults)), argumentName)
	if s.doc != anyObject {
		c.Warnings = problems(r.undeclared([]*node{s.root}, c.Arguments, true), argumentName)
	}
	return c
}

// Validate checks any JSON value as it stands, within the default limits.
func (s *Schema) Validate(v *document.Value) []Problem {
	r := newRun(document.DefaultLimits)
	if refusal := s.refuse(v, r.limits); refusal != nil {
		return refusal
	}
	if v == nil {
		v = document.NewNull()
	}
	return problems(r.orTimeout(r.check(s.root, v)), valueName)
}

// refuse says why validation cannot start, if it cannot.
func (s *Schema) refuse(v *document.Value, limits document.Limits) []Problem {
	if err := s.Err(); err != nil {
		return []Problem{{Message: diag.From(err)}}
	}
	message := limits.Check(v)
	if message.IsZero() {
		return nil
	}
	for _, member := range v.Fields() {
		if own := limits.Check(document.NewObject(member)); !own.IsZero() {
			path := document.Pointer("", member.Key)
			return []Problem{{path, diag.T("%s is past a limit.", "%s 超出了限制。", valueName(path)).Then(own)}}
		}
	}
	return []Problem{{Message: message}}
}
