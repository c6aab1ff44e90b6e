package registry

import (
	"context"
	_ "embed"
	"sync"
	"time"

	"tct/internal/document"
	"tct/internal/registry/rank"
)

//go:embed glossary.tsv
var glossaryTable string

// The index is built once the catalog has been still for this long, so that it does not compete with loading.
const indexDelay = 150 * time.Millisecond

// An item is what can be found: a method, or a tool that has none.
type item struct {
	tool   *Tool
	method *Method
}

type searchIndex struct {
	*rank.Index
	items    []item
	glossary *rank.Glossary
}

// An indexer carries the work of indexing over from one catalog to the next.
type indexer struct {
	mu       sync.Mutex
	ranker   rank.Indexer[item]
	extra    map[string]string
	glossary *rank.Glossary
}

func (x *indexer) index(tools []*Tool) searchIndex {
	items := make([]item, 0, len(tools))
	for _, tool := range tools {
		if len(tool.Methods) == 0 {
			items = append(items, item{tool: tool})
		}
		for _, method := range tool.Methods {
			items = append(items, item{tool, method})
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.glossary == nil {
		x.glossary = rank.NewGlossary(glossaryTable, x.extra)
	}
	return searchIndex{x.ranker.Index(items, item.document), items, x.glossary}
}

// ExtendGlossary gives Chinese words further English ones, separated by spaces. Call it before any search.
func (r *Registry) ExtendGlossary(words map[string]string) { r.indexer.extra = words }

// KeepIndexed builds the search index after each change until ctx ends, so that no query waits for it.
func (r *Registry) KeepIndexed(ctx context.Context) {
	still := time.NewTimer(indexDelay)
	defer still.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.changes:
			still.Reset(indexDelay)
		case <-still.C:
			r.Catalog().index()
		}
	}
}

func (it item) document() rank.Document {
	tool, method := it.tool, it.method
	d := rank.Document{Group: tool.ID, Name: tool.ID, Description: tool.Description}
	if tool.Title != tool.ID {
		d.Labels = []string{tool.Title}
	}
	if method == nil {
		return d
	}
	d.Name, d.Description, d.Labels = method.Method, method.Description, append(d.Labels, method.Keywords...)
	if tool.Description != method.Description {
		d.Values = []string{tool.Description}
	}
	addSchema(&d, method.Input.Document())
	return d
}

// addSchema adds the names, descriptions and allowed values of parameters at any depth.
func addSchema(d *rank.Document, schema *document.Value) {
	for _, branch := range schema.List() {
		addSchema(d, branch)
	}
	for _, keyword := range schema.Fields() {
		switch keyword.Key {
		case "description":
			d.Details = append(d.Details, keyword.Value.Str())
		case "const":
			d.Values = append(d.Values, keyword.Value.Str())
		case "enum":
			for _, value := range keyword.Value.List() {
				d.Values = append(d.Values, value.Str())
			}
		case "properties", "$defs", "definitions":
			for _, property := range keyword.Value.Fields() {
				d.Details = append(d.Details, property.Key)
				addSchema(d, property.Value)
			}
		case "items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf":
			addSchema(d, keyword.Value)
		}
	}
}
