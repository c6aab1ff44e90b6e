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

type toolText struct {
	title, all string
	methods    []string
}

func (c *Catalog) lowerTexts() map[*Tool]toolText {
	texts := make(map[*Tool]toolText, len(c.Tools))
	for _, tool := range c.Tools {
		text := toolText{title: strings.ToLower(tool.Title), all: strings.ToLower(tool.ID + "\n" + tool.Title + "\n" + tool.Description)}
		for _, method := range tool.Methods {
			text.methods = append(text.methods, strings.ToLower(method.Name+"\n"+method.Description))
		}
		texts[tool] = text
	}
	return texts
}

// List returns the tools that pass a filter.
func (c *Catalog) List(f Filter) []Listing {
	texts := c.texts()
	wanted, excluded := strings.Fields(strings.ToLower(f.Query)), strings.Fields(strings.ToLower(f.Exclude))
	var listings []Listing
	for _, tool := range c.Tools {
		text := texts[tool]
		if f.Kind != "" && tool.Kind != f.Kind || holdsAny(text.all, excluded) {
			continue
		}
		missing := slices.DeleteFunc(slices.Clone(wanted), func(word string) bool { return strings.Contains(text.all, word) })
		listing := Listing{Tool: tool}
		for i, method := range tool.Methods {
			if f.Mode.keeps(method) && !holdsAny(text.methods[i], excluded) && holdsAll(text.methods[i], missing) {
				listing.Methods = append(listing.Methods, method)
			}
		}
		if len(listing.Methods) > 0 || len(tool.Methods) == 0 && len(missing) == 0 && f.Mode == "" {
			listings = append(listings, listing)
		}
	}
	slices.SortStableFunc(listings, func(a, b Listing) int {
		if f.Order == ByMethodCount && len(a.Methods) != len(b.Methods) {
			return len(b.Methods) - len(a.Methods)
		}
		return cmp.Compare(texts[a.Tool].title, texts[b.Tool].title)
	})
	return listings
}

func (m Mode) keeps(method *Method) bool { return m == "" || method.Async == (m == Async) }

func holdsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func holdsAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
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
