// Package registry holds every tool that the tester knows, and resolves names to methods.
package registry

import (
	"strings"
	"time"

	"tct/internal/diag"
	"tct/internal/schema"
)

// Identity is what is known of a tool before its source has started.
type Identity struct {
	// ID holds no dot.
	ID string
	// Written is the id as the source spells it, dots included. It resolves too.
	Written string
	// Kind names the kind of source, such as builtin, folder or declared.
	Kind string
	// Origin is the file, folder or URL that the tool comes from.
	Origin string
	// Slow means that loading starts a process or a connection, so it is waited for only when needed.
	Slow bool
	// Disabled means that the user has switched the source off, so it gives way to another with its id.
	Disabled bool
}

// NewIdentity derives the id from the source's own name.
func NewIdentity(name, kind, origin string) Identity {
	return Identity{ID: strings.ReplaceAll(name, ".", "-"), Written: name, Kind: kind, Origin: origin}
}

// A Tool is what one [Source] supplies. Nobody changes it once the registry has it.
type Tool struct {
	// Identity is set by the registry.
	Identity
	// Title is the name for people, and defaults to the id.
	Title       string
	Description string
	Version     string
	// Icon is an emoji or a letter or two, and may be empty.
	Icon    string
	Methods []*Method
	// Isolation says what keeps the tool's processes in bounds, and Confined whether that includes their writes.
	Isolation diag.Text
	Confined  bool
	// Unavailable says why no method can run. The methods may still be listed.
	Unavailable diag.Text
	// Warnings are set by the registry, from [Host.Warn].
	Warnings []diag.Text
	// Loading is set by the registry until the source has answered for the first time.
	Loading bool
	// Broken is set by the registry if the source could not be loaded at all.
	Broken bool
	// Clash is set by the registry if two sources claim the id.
	Clash bool

	source Source
	byName map[string]*Method
}

// A Method is one thing that can be called.
type Method struct {
	// Tool and Name, which is tool.method, are set by the registry.
	Tool *Tool
	Name string

	Method      string
	Description string
	// Input is never nil once the registry has the method.
	Input *schema.Schema
	// Output is nil unless the method declares the shape of its data.
	Output *schema.Schema
	// Inferred means that Input was recovered from prose. Only a missing required argument stops such a call,
	// any other problem is a warning, and nothing is coerced.
	Inferred bool
	// Plugin is nil unless the method belongs to a VCPToolBox plugin.
	Plugin *PluginCommand
	// ReadOnly and Destructive are what the tool says of itself.
	ReadOnly, Destructive bool
	Async                 bool
	// PeopleOnly is true where agentCallable is false: a person may run the method, a model may not.
	PeopleOnly bool
	// Timeout replaces the default limit if it is not zero.
	Timeout  time.Duration
	Keywords []string
	// Aliases maps other names of arguments to the declared ones.
	Aliases map[string]string
	// Unavailable says why this one method cannot run.
	Unavailable diag.Text
}

// Method returns the method of that name, or nil.
func (t *Tool) Method(name string) *Method { return t.byName[name] }

// Source returns the source that runs the tool.
func (t *Tool) Source() Source { return t.source }
