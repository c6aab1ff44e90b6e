package schema

import (
	"slices"
	"strings"

	"tct/internal/document"
)

// coerce returns the value converted as far as n gives it one reading. What does not change keeps its address.
func (r *run) coerce(n *node, v *document.Value) *document.Value {
	if !kindOf(v).has(kindContainer) {
		return r.coerceScalar(n, v)
	}
	if converted, ok := r.coerced[visit{n, v}]; ok {
		return converted
	}
	if !n.kinds.has(kindOf(v)) || r.valid(n, v) {
		return v
	}
	return remember(&r.coerced, visit{n, v}, r.coerceContainer(n, v))
}

func (r *run) coerceScalar(n *node, v *document.Value) *document.Value {
	if r.converted[v] || r.valid(n, v) {
		return v
	}
	reading := r.read(v, n.kinds)
	if reading == nil {
		return v
	}
	if kindOf(reading).has(kindContainer) {
		reading = r.coerce(n, reading)
	}
	// Text that may stay text is only at fault as text, unless the other reading is right.
	if n.kinds.has(kindOf(v)) && !r.valid(n, reading) {
		return v
	}
	remember(&r.converted, reading, true)
	return reading
}

// coerceContainer converts by the parts that always apply first, so that unions and conditions see converted tags.
func (r *run) coerceContainer(n *node, v *document.Value) *document.Value {
	var buffer [4]*node
	v = r.coerceChildren(n.flat, v, func(at step) []*node { return r.childNodesOf(buffer[:0], n.flat, at) })
	for _, part := range n.flat {
		for _, u := range part.unions {
			v = r.coerceUnion(u, v)
		}
		for _, chosen := range r.conditional(part, v) {
			v = r.coerce(chosen, v)
		}
	}
	for _, part := range n.flat {
		if rule := part.unevaluated(v); rule != nil {
			parts, given := r.applying(nil, part, v), v
			v = r.coerceChildren(nil, given, func(at step) []*node {
				if r.evaluates(parts, given, at) {
					return nil
				}
				return []*node{rule}
			})
		}
	}
	return v
}

// coerceChildren converts each child by its rules, and drops the blanks that parents declare as optional.
func (r *run) coerceChildren(parents []*node, v *document.Value, rules func(step) []*node) *document.Value {
	changed := v
	for at, child := range children(v) {
		converted := child
		for _, rule := range rules(at) {
			if at.member && r.blank(rule, child) && declares(parents, at.key) && !requires(parents, at.key) {
				converted = nil
				break
			}
			converted = r.coerce(rule, converted)
		}
		if converted == child {
			continue
		}
		if changed == v {
			changed = &document.Value{Kind: v.Kind, Span: v.Span, Items: slices.Clone(v.Items), Members: slices.Clone(v.Members)}
		}
		if at.member {
			changed.Members[at.index].Value = converted
		} else {
			changed.Items[at.index] = converted
		}
	}
	if changed != v {
		changed.Members = slices.DeleteFunc(changed.Members, func(m document.Member) bool { return m.Value == nil })
	}
	return changed
}

// blank reports whether v is an empty box or a null that the rule cannot take as a value.
func (r *run) blank(rule *node, v *document.Value) bool {
	return notGiven(v) && (v.Text == "" || !rule.kinds.has(kindString)) && !r.valid(rule, v)
}

func notGiven(v *document.Value) bool {
	return kindOf(v) == kindNull || v.Kind == document.String && strings.TrimSpace(v.Text) == ""
}

// appendChanges lists where two values differ. Coercion keeps the order of children and only ever drops members.
func appendChanges(changes []Coercion, path string, from, to *document.Value) []Coercion {
	if from == to {
		return changes
	}
	if from.Kind != to.Type() || !kindOf(from).has(kindContainer) {
		return append(changes, Coercion{Path: path, From: from, To: to})
	}
	rest := to.Members
	for at, child := range children(from) {
		var converted *document.Value
		if !at.member {
			converted = to.Items[at.index]
		} else if len(rest) > 0 && rest[0].Key == at.key {
			converted, rest = rest[0].Value, rest[1:]
		}
		if converted != child {
			changes = appendChanges(changes, path+at.pointer(), child, converted)
		}
	}
	return changes
}
