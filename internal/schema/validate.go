package schema

import (
	"cmp"
	"errors"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"tct/internal/diag"
	"tct/internal/document"
)

// A run holds what one check remembers. Values never change, so each is known by its address,
// and judging it once by each shared node keeps recursive unions from taking exponential time.
type run struct {
	limits   document.Limits
	verdicts map[visit]faults
	coerced  map[visit]*document.Value
	parsed   map[*document.Value]parsed
	// converted holds the scalars that coercion made, which are not converted again.
	converted map[*document.Value]bool

	timedOut   *pattern
	timedOutOn string
}

type visit struct {
	node  *node
	value *document.Value
}

// maxDigits caps the configured limit, since math/big cannot expand an exponent of any size.
const maxDigits = 100_000

func newRun(limits document.Limits) *run {
	return &run{limits: document.Limits{
		Depth:  cmp.Or(limits.Depth, document.DefaultLimits.Depth),
		Digits: min(cmp.Or(limits.Digits, document.DefaultLimits.Digits), maxDigits),
	}}
}

// remember makes a map on its first use, so that a plain call allocates none.
func remember[K comparable, V any](memory *map[K]V, key K, value V) V {
	if *memory == nil {
		*memory = map[K]V{}
	}
	(*memory)[key] = value
	return value
}

func (r *run) valid(n *node, v *document.Value) bool {
	return n.kinds.has(kindOf(v)) && r.check(n, v) == nil
}

// check returns the faults of a value, or nil.
func (r *run) check(n *node, v *document.Value) faults {
	if !n.shared {
		return r.judge(n, v)
	}
	if found, ok := r.verdicts[visit{n, v}]; ok {
		return found
	}
	return remember(&r.verdicts, visit{n, v}, r.judge(n, v))
}

func (r *run) judge(n *node, v *document.Value) faults {
	for _, e := range n.enums {
		if !e.has(v) {
			return notAChoice(e.values, v)
		}
	}
	kind := kindOf(v)
	if !n.own.has(kind) {
		return r.wrongKind(n.own, v)
	}
	found := checkBounds(n.bounds, v)
	if found == nil && kind == kindString && n.pattern != nil && !r.matches(n.pattern, v.Text) {
		return r.mismatch(n.pattern, v.Text)
	}
	if kind.has(kindContainer) {
		found = found.add("", r.checkChildren(n, v)).add("", checkRequired(n, v)).add("", r.checkContains(n, v))
	}
	for _, part := range n.all {
		found = found.add("", r.check(part, v))
	}
	for _, u := range n.unions {
		found = found.add("", r.checkUnion(u, v))
	}
	for _, part := range r.conditional(n, v) {
		found = found.add("", r.check(part, v))
	}
	if found == nil && n.not != nil && r.valid(n.not, v) {
		return breaks(diag.T("is ruled out by the schema's \"not\"", "被 schema 的 \"not\" 排除"), v)
	}
	if found == nil && kind.has(kindContainer) {
		return r.checkUnevaluated(n, v)
	}
	return found
}

func checkBounds(bounds *jsonschema.Schema, v *document.Value) faults {
	if bounds == nil {
		return nil
	}
	var plain any
	switch {
	case v.Kind == document.Array && !bounds.UniqueItems: // only the size matters
		plain = make([]any, len(v.Items))
	case v.Kind == document.Object:
		keys := make(map[string]any, len(v.Members))
		for _, member := range v.Members {
			keys[member.Key] = nil
		}
		plain = keys
	default:
		plain = toPlain(v)
	}
	if failure, ok := errors.AsType[*jsonschema.ValidationError](bounds.Validate(plain)); ok {
		return breaks(requirement(deepestCause(failure).ErrorKind), v)
	}
	return nil
}

// childNodes appends the subschemas that n itself applies to one member or item.
func (r *run) childNodes(nodes []*node, n *node, at step) []*node {
	if !at.member {
		if at.index < len(n.prefix) {
			return append(nodes, n.prefix[at.index])
		}
		if n.otherItems != nil {
			return append(nodes, n.otherItems)
		}
		return nodes
	}
	before := len(nodes)
	if property := n.properties[at.key]; property != nil {
		nodes = append(nodes, property)
	}
	for _, p := range n.patterned {
		if r.matches(p.key, at.key) {
			nodes = append(nodes, p.node)
		}
	}
	if len(nodes) == before && n.otherMembers != nil {
		return append(nodes, n.otherMembers)
	}
	return nodes
}

// childNodesOf is childNodes for several nodes that apply to the same container.
func (r *run) childNodesOf(nodes, parents []*node, at step) []*node {
	for _, parent := range parents {
		nodes = r.childNodes(nodes, parent, at)
	}
	return nodes
}

func (r *run) checkChildren(n *node, v *document.Value) (found faults) {
	var buffer [2]*node
	for at, child := range children(v) {
		if at.member && n.keys != nil {
			if wrong := r.check(n.keys, document.NewString(at.key)); wrong != nil {
				found = found.add(at.pointer(), badKey(wrong[0]))
			}
		}
		for _, rule := range r.childNodes(buffer[:0], n, at) {
			if rule == nothing && at.member && n.properties[at.key] == nil {
				found = found.add(at.pointer(), unknownKey(n.flat, v, at.key))
			} else if wrong := r.check(rule, child); wrong != nil {
				found = found.add(at.pointer(), wrong)
			}
		}
		if found.full() {
			break
		}
	}
	return found
}

func checkRequired(n *node, v *document.Value) (found faults) {
	if v.Kind != document.Object {
		return nil
	}
	const worthAnIndex = 16
	var index map[string]*document.Value
	if len(n.required) > worthAnIndex {
		index = v.Index()
	}
	for _, key := range n.required {
		given := index[key]
		if index == nil {
			given = v.Get(key)
		}
		if given == nil && !found.full() {
			found = found.add(document.Pointer("", key), missingKey(n, v, key))
		}
	}
	return found
}

func (r *run) checkContains(n *node, v *document.Value) faults {
	if n.contains == nil || v.Kind != document.Array {
		return nil
	}
	count := 0
	for _, item := range v.Items {
		if r.valid(n.contains, item) {
			count++
		}
	}
	bound := diag.T("at least %d", "至少 %d", n.minContains)
	if count >= n.minContains {
		if n.maxContains == nil || count <= *n.maxContains {
			return nil
		}
		bound = diag.T("at most %d", "至多 %d", *n.maxContains)
	}
	return breaks(diag.T("must have %s of the items that \"contains\" describes", "应有%s 项符合 \"contains\"", bound), v)
}

// conditional returns the subschemas that n applies to this value by if, then, else and dependencies.
func (r *run) conditional(n *node, v *document.Value) (parts []*node) {
	if n.condition != nil {
		chosen := n.otherwise
		if r.valid(n.condition, v) {
			chosen = n.then
		}
		if chosen != nil {
			parts = append(parts, chosen)
		}
	}
	for _, d := range n.dependents {
		if v.Get(d.key) != nil {
			parts = append(parts, d.node)
		}
	}
	return parts
}

// applying appends n and every subschema that applies with it to this same value.
func (r *run) applying(nodes []*node, n *node, v *document.Value) []*node {
	for _, part := range n.flat {
		if slices.Contains(nodes, part) {
			continue
		}
		nodes = append(nodes, part)
		more := r.conditional(part, v)
		if part.condition != nil && r.valid(part.condition, v) {
			more = append(more, part.condition)
		}
		for _, u := range part.unions {
			for _, branch := range u.branches {
				if r.valid(branch, v) {
					more = append(more, branch)
				}
			}
		}
		for _, other := range more {
			nodes = r.applying(nodes, other, v)
		}
	}
	return nodes
}

func (n *node) unevaluated(v *document.Value) *node {
	if v.Kind == document.Object {
		return n.unevaluatedMembers
	}
	return n.unevaluatedItems
}

func (r *run) checkUnevaluated(n *node, v *document.Value) (found faults) {
	rule := n.unevaluated(v)
	if rule == nil {
		return nil
	}
	parts := r.applying(nil, n, v)
	for at, child := range children(v) {
		switch {
		case found.full():
			return found
		case r.evaluates(parts, v, at):
		case rule == nothing && at.member:
			found = found.add(at.pointer(), unknownKey(parts, v, at.key))
		default:
			found = found.add(at.pointer(), r.check(rule, child))
		}
	}
	return found
}

// evaluates reports whether a child is out of reach of the unevaluated keyword of parts[0].
func (r *run) evaluates(parts []*node, v *document.Value, at step) bool {
	return r.childNodesOf(nil, parts, at) != nil || slices.ContainsFunc(parts, func(part *node) bool {
		return part != parts[0] && part.unevaluated(v) != nil ||
			!at.member && part.contains != nil && r.valid(part.contains, v.Items[at.index])
	})
}
