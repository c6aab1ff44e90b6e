package registry

import (
	"slices"

	"tct/internal/document"
)

// CommandKey is the field of a VCP block that usually names the method.
const CommandKey = "command"

// A PluginCommand says how a method of a VCPToolBox plugin is asked for.
// To such a plugin command is an ordinary argument, and the method's name only a label.
type PluginCommand struct {
	// Sent is the command that the plugin gets unless the caller gives one. It is empty where nothing is added.
	Sent string
}

// Parameter returns the schema of a top-level parameter, or nil.
func (m *Method) Parameter(name string) *document.Value {
	return m.Input.Document().Get("properties", name)
}

// PluginMethod returns the method of a VCPToolBox plugin that a block means, given its command, which may be
// empty, and its other fields. It returns nil if none takes that command, and for any other kind of tool.
func (t *Tool) PluginMethod(command string, arguments *document.Value) *Method {
	for _, fits := range []func(*Method) bool{
		func(m *Method) bool { return command != "" && m.Plugin.Sent == command },
		func(m *Method) bool { return m.Method == command || m.shows(CommandKey, command) },
		func(m *Method) bool {
			return m.Plugin.Sent == "" && (m.Parameter(CommandKey) == nil) == (command == "")
		},
		func(m *Method) bool { return m.Plugin.Sent == "" },
	} {
		candidates := slices.DeleteFunc(slices.Clone(t.Methods), func(m *Method) bool { return m.Plugin == nil || !fits(m) })
		if len(candidates) > 0 {
			return slices.MaxFunc(candidates, func(a, b *Method) int { return a.fit(arguments) - b.fit(arguments) })
		}
	}
	return nil
}

// shows reports whether an example of the method gives a parameter this value.
func (m *Method) shows(name, value string) bool {
	return slices.ContainsFunc(m.Parameter(name).Get("examples").List(), document.NewString(value).Equal)
}

// fit scores how well arguments suit the method. A value from its examples counts most,
// since that is how a field such as action selects it.
func (m *Method) fit(arguments *document.Value) (score int) {
	for _, argument := range arguments.Fields() {
		if m.shows(argument.Key, argument.Value.Str()) {
			score += 4
		} else if m.Parameter(argument.Key) != nil {
			score++
		}
	}
	for _, name := range m.Input.Document().Get("required").List() {
		if arguments.Get(name.Str()) == nil {
			score--
		}
	}
	return score
}
