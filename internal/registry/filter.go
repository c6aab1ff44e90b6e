package registry

import (
	"cmp"
	"slices"
	"strings"
)

// Mode narrows a listing to synchronous or asynchronous methods.
type Mode string

// The empty mode keeps both.
const (
	Sync  Mode = "sync"
	Async Mode = "async"
)

// Order is the order of a listing.
type Order string

// The empty order is by best match, and by name where there is no query.
const (
	ByName        Order = "name"
	ByMethodCount Order = "methods"
)

// A Filter chooses tools and methods. Its zero value keeps all.
type Filter struct {
	Query string
	// Exclude drops each method whose names or description hold one of its words, and each tool that does.
	Exclude string
	Mode    Mode
	Kind    string
	Order   Order
}

// A Listing is a tool with those of its methods that pass a filter.
type Listing struct {
	Tool    *Tool
	Methods []*Method
}

// List returns the tools that pass a filter.
func (c *Catalog) List(f Filter) []Listing {
	excluded := strings.Fields(strings.ToLower(f.Exclude))
	dropsMethod := func(method *Method) bool {
		return !f.Mode.keeps(method) || holdsAny(excluded, method.Name, method.Description)
	}
	listings := c.matching(strings.TrimSpace(f.Query), f.Order == ByName)
	kept := listings[:0]
	for _, listing := range listings {
		tool := listing.Tool
		if f.Kind != "" && tool.Kind != f.Kind || holdsAny(excluded, tool.ID, tool.Title, tool.Description) {
			continue
		}
		if slices.ContainsFunc(listing.Methods, dropsMethod) {
			listing.Methods = slices.DeleteFunc(slices.Clone(listing.Methods), dropsMethod)
		}
		if len(listing.Methods) > 0 || len(tool.Methods) == 0 && f.Mode == "" {
			kept = append(kept, listing)
		}
	}
	if f.Order == ByMethodCount {
		slices.SortStableFunc(kept, func(a, b Listing) int { return len(b.Methods) - len(a.Methods) })
	}
	return kept
}

// matching groups what a query finds by tool. A tool stands where its best method does, unless byName.
func (c *Catalog) matching(query string, byName bool) (listings []Listing) {
	if query == "" {
		listings = make([]Listing, len(c.Tools))
		for i, tool := range c.byTitle() {
			listings[i] = Listing{tool, tool.Methods}
		}
		return listings
	}
	index := c.index()
	places := map[*Tool]int{}
	for _, position := range index.Filter(query, index.glossary) {
		found := index.items[position]
		place, listed := places[found.tool]
		if !listed {
			place, places[found.tool] = len(listings), len(listings)
			listings = append(listings, Listing{Tool: found.tool})
		}
		if found.method != nil {
			listings[place].Methods = append(listings[place].Methods, found.method)
		}
	}
	if !byName {
		return listings
	}
	sorted := make([]Listing, 0, len(listings))
	for _, tool := range c.byTitle() {
		if place, listed := places[tool]; listed {
			slices.SortFunc(listings[place].Methods, func(a, b *Method) int { return cmp.Compare(a.Method, b.Method) })
			sorted = append(sorted, listings[place])
		}
	}
	return sorted
}

func (c *Catalog) sortByTitle() []*Tool {
	tools := slices.Clone(c.Tools)
	slices.SortStableFunc(tools, func(a, b *Tool) int { return cmp.Compare(strings.ToLower(a.Title), strings.ToLower(b.Title)) })
	return tools
}

func (m Mode) keeps(method *Method) bool { return m == "" || method.Async == (m == Async) }

// holdsAny reports whether one of the texts holds one of the words, which are in lower case.
func holdsAny(words []string, texts ...string) bool {
	return len(words) > 0 && slices.ContainsFunc(texts, func(text string) bool {
		text = strings.ToLower(text)
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	})
}

// Kinds returns the kinds of source that are present, in order.
func (c *Catalog) Kinds() []string {
	var kinds []string
	for _, tool := range c.Tools {
		if !slices.Contains(kinds, tool.Kind) {
			kinds = append(kinds, tool.Kind)
		}
	}
	slices.Sort(kinds)
	return kinds
}
