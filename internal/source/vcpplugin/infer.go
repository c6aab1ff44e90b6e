package vcpplugin

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/schema"
)

const commandKey = registry.CommandKey

// withheld are the fields of a block that VCPToolBox keeps to itself.
var withheld = []string{"tool_name", "archery", "ink", "river", "vref"}

// anyPluginTakes are the fields that a caller may add to any call.
var anyPluginTakes = []string{"maid", "Maid", "valet", "timely_contact"}

// A parameter is all that an entry says of one name.
type parameter struct {
	mention
	samples []string
}

// parameters are kept in the order of their first mention.
type parameters struct {
	list   []*parameter
	byName map[string]*parameter
}

func (ps *parameters) add(m mention) *parameter {
	p := ps.byName[m.name]
	if p == nil {
		p = &parameter{mention: mention{name: m.name, doubtful: true}}
		ps.list, ps.byName[m.name] = append(ps.list, p), p
	}
	p.need, p.kind, p.initial = max(p.need, m.need), cmp.Or(p.kind, m.kind), cmp.Or(p.initial, m.initial)
	p.text = cmp.Or(p.text, strings.TrimSpace(strings.Join(m.remarks, ", ")+" "+m.text))
	p.doubtful = p.doubtful && m.doubtful
	return p
}

// inferMethod recovers a method from one of invocationCommands. listed has the names of them all.
func inferMethod(name string, entry *document.Value, listed map[string]bool) *registry.Method {
	description := entry.Get("description").Str()
	shown := append(readExamples(description), readExamples(entry.Get("example").Str())...)
	own := slices.DeleteFunc(slices.Clone(shown), func(e example) bool {
		return e.sample(commandKey) != name && listed[e.sample(commandKey)]
	})
	ps := gather(append(readDeclared(entry.Get("parameters")), readProse(description)...), own)
	if showsModes(shown) {
		ps.relax(own)
	}
	command := ps.settleCommand(name, own)
	return &registry.Method{Method: name, Description: description, Inferred: true, Plugin: command, Input: ps.schema(command)}
}

// readDeclared reads structured parameters: a list of {name, type, required, description}, or a JSON Schema.
func readDeclared(declared *document.Value) (mentions []mention) {
	add := func(name string, about *document.Value, isRequired bool) {
		m := mention{name: name, text: about.Get("description").Str()}
		m.kind, m.initial, m.need = readNote(about.Get("type").Str()).kind, about.Get("default").Plain(), optional
		if isRequired {
			m.need = required
		}
		mentions = append(mentions, m)
	}
	for _, item := range declared.List() {
		add(item.Get("name").Str(), item, item.Get("required").Is(true))
	}
	for _, property := range declared.Get("properties").Fields() {
		add(property.Key, property.Value, slices.ContainsFunc(declared.Get("required").List(), document.NewString(property.Key).Equal))
	}
	return mentions
}

func gather(mentions []mention, examples []example) *parameters {
	ps := &parameters{byName: map[string]*parameter{}}
	for _, m := range mentions {
		ps.add(m)
	}
	for _, e := range examples {
		for _, field := range e {
			m := mention{name: field.key, note: readNote(field.note), text: field.instruction}
			if m.need == required && conditionText.MatchString(m.text) {
				m.need = optional
			}
			if ps.byName[m.name] == nil && field.note == "" && slices.Contains(anyPluginTakes, m.name) {
				continue
			}
			if p := ps.add(m); field.sample != "" && !slices.Contains(p.samples, field.sample) {
				p.samples = append(p.samples, field.sample)
			}
		}
	}
	ps.list = slices.DeleteFunc(ps.list, func(p *parameter) bool { return p.doubtful || p.name == "" || slices.Contains(withheld, p.name) })
	return ps
}

// relax is for an entry that covers several operations: what one of them does without is not required.
func (ps *parameters) relax(examples []example) {
	uses := map[string]int{}
	for _, e := range examples {
		for _, field := range e {
			uses[field.key]++
		}
	}
	for _, p := range ps.list {
		if uses[p.name] < len(examples) {
			p.need = optional
		}
	}
}

// settleCommand decides what becomes of the command field: it is the entry's name, or the caller's, or not sent.
func (ps *parameters) settleCommand(name string, examples []example) *registry.PluginCommand {
	command := ps.byName[commandKey]
	if command == nil || command.doubtful {
		if len(examples) > 0 {
			return &registry.PluginCommand{}
		}
		return &registry.PluginCommand{Sent: name}
	}
	if fixed := fixedValue.FindStringSubmatch(command.text); fixed != nil && command.samples == nil {
		command.samples = fixed[1:]
	}
	switch {
	case !slices.Contains(command.samples, name):
		return &registry.PluginCommand{}
	case len(command.samples) == 1:
		ps.list = slices.DeleteFunc(ps.list, func(p *parameter) bool { return p == command })
	default:
		command.need, command.initial = optional, name
	}
	return &registry.PluginCommand{Sent: name}
}

func (ps *parameters) schema(command *registry.PluginCommand) *schema.Schema {
	var properties []document.Member
	var needed []*document.Value
	// A plugin may take a numbered series of any parameter, so those are expected too.
	expected, numbered := slices.Concat(anyPluginTakes, withheld), []string{commandKey}
	if command.Sent != "" {
		expected = append(expected, commandKey)
	}
	for _, p := range ps.list {
		properties, numbered = append(properties, document.Pair(p.name, p.schema())), append(numbered, regexp.QuoteMeta(withoutIndex(p.name)))
		if p.need == required {
			needed = append(needed, document.NewString(p.name))
		}
	}
	others := "^(" + strings.Join(expected, "|") + "|(" + strings.Join(slices.Compact(numbered), "|") + ")[0-9]+)$"
	doc := document.NewObject(
		document.Pair("type", document.NewString("object")),
		document.Pair("properties", document.NewObject(properties...)))
	if needed != nil {
		doc = doc.With("required", document.NewArray(needed...))
	}
	return schema.New(doc.With("patternProperties", document.NewObject(document.Pair(others, new(parameter).schema()))))
}

func (p *parameter) schema() *document.Value {
	kind := cmp.Or(p.kind, "string")
	doc := document.NewObject(document.Pair("type", document.NewString(kind)))
	if p.text != "" {
		doc = doc.With("description", document.NewString(p.text))
	}
	if p.initial != "" {
		doc = doc.With("default", typed(kind, p.initial))
	}
	var samples []*document.Value
	for _, sample := range p.samples {
		if value := typed(kind, sample); value != nil {
			samples = append(samples, value)
		}
	}
	if samples != nil {
		doc = doc.With("examples", document.NewArray(samples...))
	}
	return doc
}

// typed reads text as a value of a kind, and returns nil if it is none.
func typed(kind, text string) *document.Value {
	if kind == "string" {
		return document.NewString(text)
	}
	value, err := document.ParseJSON(text)
	if err != nil || value.Kind.String() != strings.Replace(kind, "integer", "number", 1) {
		return nil
	}
	return value
}
