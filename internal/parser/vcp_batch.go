package parser

import (
	"cmp"
	"slices"
	"strings"
)

// maxBatchGrowth bounds the copies of a batch's shared fields, as a multiple of the block's size.
// Without it, a block's calls could be quadratic in its length.
const maxBatchGrowth = 64

// A batchPart is one commandN and the fields that end in its index, which is cut from their keys.
type batchPart struct {
	index  string
	fields []field
}

func (f field) startsCall() bool { return batchIndex(f.key) != "" }

// A suffixTree holds the parts of a batch by their indexes, last digit first.
type suffixTree struct {
	longer map[byte]*suffixTree
	part   *batchPart
}

func (t *suffixTree) insert(part *batchPart) {
	for i := len(part.index) - 1; i >= 0; i-- {
		digit := part.index[i]
		if t.longer == nil {
			t.longer = map[byte]*suffixTree{}
		}
		if t.longer[digit] == nil {
			t.longer[digit] = &suffixTree{}
		}
		t = t.longer[digit]
	}
	t.part = part
}

// owner returns the part with the longest index that ends key and leaves a name before it, or nil.
func (t *suffixTree) owner(key string) (part *batchPart) {
	for i := len(key) - 1; i > 0; i-- {
		if t = t.longer[key[i]]; t == nil {
			break
		}
		part = cmp.Or(t.part, part)
	}
	return part
}

// splitBatch makes a call for each commandN from whole, the block read as one call.
// It reports an error and returns nil if they would be too large.
func (b *block) splitBatch(whole Call) []Call {
	parts, shared := groupByIndex(b.fields)
	sharedBytes := 0
	for _, f := range shared {
		sharedBytes += f.valueSpan.End - f.keySpan.Start
	}
	if sharedBytes*len(parts) > maxBatchGrowth*(whole.Span.End-whole.Span.Start) {
		b.add(batchTooLarge(b.start, len(parts)))
		return nil
	}
	calls := make([]Call, len(parts))
	var fields []field
	for i, part := range parts {
		calls[i] = whole
		fields = part.appendWith(fields[:0], shared)
		b.fill(&calls[i], fields)
		calls[i].ID += "_" + part.index
	}
	return calls
}

// groupByIndex returns the parts of a batch in numeric order, and the fields that belong to none.
func groupByIndex(fields []field) (parts []*batchPart, shared []field) {
	var tree suffixTree
	for _, f := range fields {
		if index := batchIndex(f.key); index != "" {
			part := &batchPart{index: index}
			parts = append(parts, part)
			tree.insert(part)
		}
	}
	for _, f := range fields {
		if part := tree.owner(f.key); part != nil {
			f.key = strings.TrimSuffix(f.key, part.index)
			part.fields = append(part.fields, f)
		} else {
			shared = append(shared, f)
		}
	}
	slices.SortStableFunc(parts, func(a, b *batchPart) int {
		x, y := strings.TrimLeft(a.index, "0"), strings.TrimLeft(b.index, "0")
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y))
	})
	return parts, shared
}

// appendWith lists the part's own fields and the shared ones that they do not replace, in text order.
func (p *batchPart) appendWith(fields, shared []field) []field {
	own := make(map[string]bool, len(p.fields))
	for _, f := range p.fields {
		own[f.key] = true
	}
	fields = append(fields, p.fields...)
	for _, f := range shared {
		if !own[f.key] {
			fields = append(fields, f)
		}
	}
	slices.SortFunc(fields, func(a, b field) int { return cmp.Compare(a.keySpan.Start, b.keySpan.Start) })
	return fields
}
