// Package rank finds documents by words in English or Chinese, or by a part of their name.
// It scores by BM25F, and knows nothing of tools.
package rank

import (
	"math"
	"slices"
)

var fieldWeights = [fieldCount]float32{nameField: 2, descriptionField: 1, valuesField: 1, detailsField: 0.6}

const (
	// lengthEffect is BM25's b.
	lengthEffect = 0.6
	// saturation is BM25's k1.
	saturation = 1.2
)

// An Index ranks a list of documents. It never changes, and is safe for concurrent use.
type Index struct {
	parts []part
	// entries and weights are by position in the list. A weight allows for the length of its field.
	entries []*entry
	weights [][fieldCount]float32
}

// A part is a segment as one index uses it.
type part struct {
	*segment
	// positions holds each document's position in the list, or gone.
	positions []int32
	live      int
}

const gone = -1

// An Indexer makes indexes of a list that changes, and reads again only a fraction of what stayed.
// Its zero value is ready. It is not safe for concurrent use.
type Indexer[Key comparable] struct {
	// Each batch was more than twice the size of the next when that was made, so they are few.
	batches []batch[Key]
}

type batch[Key comparable] struct {
	*segment
	places map[Key]int
}

// Index returns the index of the documents with these keys. A key must always stand for the same document.
// Results do not depend on what was indexed before.
func (x *Indexer[Key]) Index(keys []Key, document func(Key) Document) *Index {
	parts := make([]part, len(x.batches))
	for i, b := range x.batches {
		parts[i] = part{segment: b.segment, positions: slices.Repeat([]int32{gone}, len(b.entries))}
	}
	var fresh []int32
next:
	for position, key := range keys {
		for i, b := range x.batches {
			if place, found := b.places[key]; found {
				parts[i].positions[place] = int32(position)
				parts[i].live++
				continue next
			}
		}
		fresh = append(fresh, int32(position))
	}
	for i, p := range slices.Backward(parts) {
		if p.live <= 2*len(fresh) || 2*p.live < len(p.entries) {
			fresh = append(fresh, slices.DeleteFunc(p.positions, func(position int32) bool { return position == gone })...)
			parts, x.batches = slices.Delete(parts, i, i+1), slices.Delete(x.batches, i, i+1)
		}
	}
	if len(fresh) > 0 {
		b := batch[Key]{newSegment(len(fresh), func(i int) Document { return document(keys[fresh[i]]) }), make(map[Key]int, len(fresh))}
		for place, position := range fresh {
			b.places[keys[position]] = place
		}
		parts, x.batches = append(parts, part{b.segment, fresh, len(fresh)}), append(x.batches, b)
	}
	return newIndex(parts, len(keys))
}

func newIndex(parts []part, size int) *Index {
	x := &Index{parts: parts, entries: make([]*entry, size), weights: make([][fieldCount]float32, size)}
	for _, p := range parts {
		for place, position := range p.positions {
			if position != gone {
				x.entries[position] = &p.entries[place]
			}
		}
	}
	var total, filled [fieldCount]float32
	for _, e := range x.entries {
		for field, length := range e.lengths {
			total[field] += length
			filled[field] += min(length, 1)
		}
	}
	for position, e := range x.entries {
		for field, length := range e.lengths {
			relative := length * filled[field] / max(total[field], 1)
			x.weights[position][field] = fieldWeights[field] / (1 - lengthEffect + lengthEffect*relative)
		}
	}
	return x
}

func (p part) postings(term string) []posting {
	if list := p.terms[term]; list != nil {
		return *list
	}
	return nil
}

// frequency counts the documents that hold a term.
func (x *Index) frequency(term string) (count int) {
	for _, p := range x.parts {
		postings := p.postings(term)
		count += len(postings)
		if p.live == len(p.entries) {
			continue
		}
		for _, each := range postings {
			if p.positions[each.document] == gone {
				count--
			}
		}
	}
	return count
}

// rarity is the inverse document frequency.
func (x *Index) rarity(frequency int) float32 {
	n := float64(min(frequency, len(x.entries)))
	return float32(math.Log1p((float64(len(x.entries)) - n + 0.5) / (n + 0.5)))
}
