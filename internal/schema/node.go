package schema

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"tct/internal/diag"
	"tct/internal/document"
)

// A node is one compiled subschema. The library resolves references and judges bounds and formats;
// the way from a schema to its subschemas is walked here, because the library's own walk
// takes exponential time on recursive unions and cannot be steered by coercion.
type node struct {
	location string
	// own is what the type keyword allows; kinds also heeds enums, allOf and unions.
	own, kinds kinds
	// enums holds enum and const.
	enums   []enum
	pattern *pattern
	// bounds holds the keywords that the library judges, if there are any.
	bounds *jsonschema.Schema
	// shared marks the target of a reference, which a value can reach by more than one way.
	shared bool

	// all holds allOf and the references.
	all []*node
	// flat is this node and everything that all leads to.
	flat                            []*node
	unions                          []union
	not, condition, then, otherwise *node
	dependents                      []dependent

	properties                             map[string]*node
	patterned                              []patterned
	required                               []string
	otherMembers, unevaluatedMembers, keys *node

	prefix                                 []*node
	otherItems, unevaluatedItems, contains *node
	minContains                            int
	maxContains                            *int
}

type enum struct {
	values []*document.Value
	// scalars finds a scalar that is spelt as in the schema without a search.
	scalars map[scalar]bool
}

type scalar struct {
	kind document.Kind
	text string
}

type union struct {
	branches   []*node
	exactlyOne bool
}

type patterned struct {
	key  *pattern
	node *node
}

// A dependent applies to an object that has the key.
type dependent struct {
	key  string
	node *node
}

var (
	anything    = leaf(kindAny)
	nothing     = leaf(0)
	objectsOnly = leaf(kindObject)
)

func leaf(k kinds, required ...string) *node {
	n := &node{own: k, kinds: k, required: required}
	n.flat = []*node{n}
	return n
}

type graph struct {
	nodes map[*jsonschema.Schema]*node
	order []*node
}

func buildGraph(compiled *jsonschema.Schema) (*node, error) {
	g := graph{nodes: map[*jsonschema.Schema]*node{}}
	root := g.node(compiled)
	open := map[*node]bool{}
	for _, n := range g.order {
		if err := n.finish(open); err != nil {
			return nil, err
		}
	}
	return root, nil
}

func (g *graph) node(s *jsonschema.Schema) *node {
	switch {
	case s == nil:
		return nil
	case s.Bool != nil:
		return g.either(*s.Bool)
	case g.nodes[s] != nil:
		return g.nodes[s]
	}
	n := &node{location: s.Location, own: kindAny, required: s.Required, bounds: boundsOf(s)}
	g.nodes[s], g.order = n, append(g.order, n)
	if s.Types != nil {
		n.own = kindsNamed(s.Types.ToStrings()...)
	}
	if s.Const != nil {
		n.enums = append(n.enums, newEnum(*s.Const))
	}
	if s.Enum != nil {
		n.enums = append(n.enums, newEnum(s.Enum.Values...))
	}
	n.pattern, _ = s.Pattern.(*pattern)
	g.combine(n, s)
	g.members(n, s)
	g.items(n, s)
	return n
}

// either reads a keyword that the library holds as a boolean, a list of required keys or a schema.
func (g *graph) either(keyword any) *node {
	switch keyword := keyword.(type) {
	case *jsonschema.Schema:
		return g.node(keyword)
	case []string:
		return leaf(kindAny, keyword...)
	case bool:
		if keyword {
			return anything
		}
		return nothing
	}
	return nil
}

func (g *graph) list(schemas []*jsonschema.Schema) (nodes []*node) {
	for _, s := range schemas {
		nodes = append(nodes, g.node(s))
	}
	return nodes
}

func (g *graph) combine(n *node, s *jsonschema.Schema) {
	target := cmp.Or(s.Ref, s.RecursiveRef)
	if target == nil && s.DynamicRef != nil {
		target = s.DynamicRef.Ref
	}
	if target != nil {
		n.all = []*node{g.node(target)}
		if target.Bool == nil {
			n.all[0].shared = true
		}
	}
	n.all = append(n.all, g.list(s.AllOf)...)
	if len(s.AnyOf) > 0 {
		n.unions = append(n.unions, union{g.list(s.AnyOf), false})
	}
	if len(s.OneOf) > 0 {
		n.unions = append(n.unions, union{g.list(s.OneOf), true})
	}
	n.not, n.condition, n.then, n.otherwise = g.node(s.Not), g.node(s.If), g.node(s.Then), g.node(s.Else)
	addDependents(g, n, s.Dependencies)
	addDependents(g, n, s.DependentRequired)
	addDependents(g, n, s.DependentSchemas)
}

func addDependents[T any](g *graph, n *node, byKey map[string]T) {
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		n.dependents = append(n.dependents, dependent{key, g.either(byKey[key])})
	}
}

func (g *graph) members(n *node, s *jsonschema.Schema) {
	if s.Properties != nil {
		n.properties = make(map[string]*node, len(s.Properties))
	}
	for _, key := range slices.Sorted(maps.Keys(s.Properties)) {
		n.properties[key] = g.node(s.Properties[key])
	}
	for key, value := range s.PatternProperties {
		n.patterned = append(n.patterned, patterned{key.(*pattern), g.node(value)})
	}
	slices.SortFunc(n.patterned, func(a, b patterned) int { return strings.Compare(a.key.source, b.key.source) })
	n.otherMembers, n.unevaluatedMembers = g.either(s.AdditionalProperties), g.node(s.UnevaluatedProperties)
	n.keys = g.node(s.PropertyNames)
}

func (g *graph) items(n *node, s *jsonschema.Schema) {
	n.prefix, n.otherItems = g.list(s.PrefixItems), cmp.Or(g.node(s.Items2020), g.either(s.Items))
	if tuple, ok := s.Items.([]*jsonschema.Schema); ok {
		n.prefix, n.otherItems = g.list(tuple), g.either(s.AdditionalItems)
	}
	n.unevaluatedItems = g.node(s.UnevaluatedItems)
	n.contains, n.minContains, n.maxContains = g.node(s.Contains), 1, s.MaxContains
	if s.MinContains != nil {
		n.minContains = *s.MinContains
	}
}

func boundsOf(s *jsonschema.Schema) *jsonschema.Schema {
	if s.Format == nil && !s.UniqueItems &&
		cmp.Or(s.MinLength, s.MaxLength, s.MinItems, s.MaxItems, s.MinProperties, s.MaxProperties) == nil &&
		cmp.Or(s.Minimum, s.Maximum, s.ExclusiveMinimum, s.ExclusiveMaximum, s.MultipleOf) == nil {
		return nil
	}
	return &jsonschema.Schema{
		DraftVersion: s.DraftVersion, Format: s.Format, MinLength: s.MinLength, MaxLength: s.MaxLength,
		MinItems: s.MinItems, MaxItems: s.MaxItems, UniqueItems: s.UniqueItems,
		MinProperties: s.MinProperties, MaxProperties: s.MaxProperties,
		Minimum: s.Minimum, Maximum: s.Maximum, MultipleOf: s.MultipleOf,
		ExclusiveMinimum: s.ExclusiveMinimum, ExclusiveMaximum: s.ExclusiveMaximum,
	}
}

// finish works out flat and kinds, and refuses a schema that applies itself to the same value without end.
func (n *node) finish(open map[*node]bool) error {
	if n == nil || n.flat != nil {
		return nil
	}
	if open[n] {
		return invalidAt(fragment(n.location), diag.T("its references go round in a circle", "引用形成了循环"))
	}
	open[n] = true
	inPlace := append([]*node{n.not, n.condition, n.then, n.otherwise}, n.all...)
	for _, u := range n.unions {
		inPlace = append(inPlace, u.branches...)
	}
	for _, d := range n.dependents {
		inPlace = append(inPlace, d.node)
	}
	for _, other := range inPlace {
		if err := other.finish(open); err != nil {
			return err
		}
	}
	n.kinds, n.flat = n.own, []*node{n}
	for _, e := range n.enums {
		n.kinds &= kindsOf(e.values)
	}
	for _, part := range n.all {
		n.kinds &= part.kinds
		n.flat = appendNew(n.flat, part.flat...)
	}
	for _, u := range n.unions {
		n.kinds &= u.kinds()
	}
	return nil
}

func (u union) kinds() (k kinds) {
	for _, branch := range u.branches {
		k |= branch.kinds
	}
	return k
}

func appendNew(nodes []*node, more ...*node) []*node {
	for _, n := range more {
		if !slices.Contains(nodes, n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func newEnum(plain ...any) enum {
	e := enum{scalars: map[scalar]bool{}}
	for _, value := range plain {
		v := fromPlain(value)
		e.values = append(e.values, v)
		if !kindOf(v).has(kindContainer) {
			e.scalars[scalar{v.Kind, v.Text}] = true
		}
	}
	return e
}

func (e enum) has(v *document.Value) bool {
	return e.scalars[scalar{v.Kind, v.Text}] || v.Kind != document.String && slices.ContainsFunc(e.values, v.Equal)
}

// A step leads from a container to a member or an item.
type step struct {
	key    string
	index  int
	member bool
}

func (s step) pointer() string {
	if s.member {
		return document.Pointer("", s.key)
	}
	return "/" + strconv.Itoa(s.index)
}

// children yields the members of an object or the items of an array.
func children(v *document.Value) iter.Seq2[step, *document.Value] {
	return func(yield func(step, *document.Value) bool) {
		for i := range len(v.Fields()) + len(v.List()) {
			if !yield(childAt(v, i)) {
				return
			}
		}
	}
}

func childAt(v *document.Value, i int) (step, *document.Value) {
	if v.Kind == document.Object {
		return step{v.Members[i].Key, i, true}, v.Members[i].Value
	}
	return step{index: i}, v.Items[i]
}

// declares reports whether any of the nodes lists a property.
func declares(nodes []*node, key string) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return n.properties[key] != nil })
}

func requires(nodes []*node, key string) bool {
	return slices.ContainsFunc(nodes, func(n *node) bool { return slices.Contains(n.required, key) })
}
