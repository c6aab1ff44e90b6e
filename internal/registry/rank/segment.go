package rank

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// A Document is the text by which one thing is found.
type Document struct {
	// Name is the thing's own name, and Group that of what holds it. Together they are written Group.Name.
	Group, Name string
	// Labels count as much as the name.
	Labels      []string
	Description string
	// Values count as much as the description, and Details less.
	Values, Details []string
}

const (
	nameField = iota
	descriptionField
	valuesField
	detailsField
	fieldCount
)

// A posting counts one term in each field of one document.
type posting struct {
	document int32
	counts   [fieldCount]uint8
}

// An entry is what a segment keeps of a document.
type entry struct {
	name, group string
	// whole is the squeezed group and name, and the name starts at split.
	whole   string
	split   int
	letters letterSet
	lengths [fieldCount]float32
}

// A segment is an inverted index of some documents. It never changes once built.
type segment struct {
	entries  []entry
	terms    map[string]*[]posting
	unspaced bool
	// words are those of all fields, unstemmed and sorted.
	words []string
	// nameWords are those of the names, unstemmed.
	nameWords []nameWord
}

type nameWord struct {
	// term is the word after nameMark.
	term    string
	letters letterSet
}

// runTerms are the posting lists that a run of text adds to.
type runTerms struct {
	stems, grams []*[]posting
	words        []string
}

type builder struct {
	*segment
	// Most runs recur, and stemming costs far more than a look-up.
	runs map[string]*runTerms
}

func newSegment(count int, document func(int) Document) *segment {
	b := builder{&segment{entries: make([]entry, 0, count), terms: map[string]*[]posting{}}, map[string]*runTerms{}}
	for i := range count {
		b.add(document(i))
	}
	for _, run := range b.runs {
		b.words = append(b.words, run.words...)
	}
	slices.Sort(b.words)
	b.words = slices.Compact(b.words)
	return b.segment
}

func (b *builder) add(d Document) {
	group, name := squeeze(d.Group), squeeze(d.Name)
	b.entries = append(b.entries, entry{name: d.Name, group: d.Group, whole: group + name, split: len(group), letters: lettersOf(name)})
	names := append([]string{d.Name}, d.Labels...)
	if group != name {
		names = append(names, d.Group)
	}
	for field, texts := range [fieldCount][]string{names, {d.Description}, d.Values, d.Details} {
		for _, text := range texts {
			eachRun(text, func(run string, unspaced bool) {
				if unspaced {
					b.addCharacters(field, run)
				} else if len(run) <= maxWordBytes {
					b.addWords(field, run)
				}
			})
		}
	}
}

// addCharacters indexes each character and each pair, which needs no dictionary of words.
func (b *builder) addCharacters(field int, run string) {
	b.unspaced = true
	previous := 0
	for i, r := range run {
		end := i + utf8.RuneLen(r)
		b.count(field, b.list(run[i:end]))
		if i > 0 {
			b.count(field, b.list(run[previous:end]))
		}
		previous = i
		b.entries[len(b.entries)-1].lengths[field] += 0.5
	}
}

func (b *builder) addWords(field int, run string) {
	terms := b.termsOf(run)
	b.entries[len(b.entries)-1].lengths[field] += float32(len(terms.stems))
	b.count(field, terms.stems...)
	if field <= descriptionField {
		b.count(field, terms.grams...)
	}
	if field != nameField {
		return
	}
	for _, word := range terms.words {
		list := b.list(nameMark + word)
		if len(*list) == 0 {
			b.nameWords = append(b.nameWords, nameWord{nameMark + word, lettersOf(word)})
		}
		b.count(field, list)
	}
}

func (b *builder) termsOf(run string) *runTerms {
	if terms := b.runs[run]; terms != nil {
		return terms
	}
	terms := &runTerms{words: splitIdentifier(run)}
	// GitHub is also written github.
	if len(terms.words) == 2 {
		terms.words = append(terms.words, strings.ToLower(run))
	}
	for i, word := range terms.words {
		if stopWords[word] {
			continue
		}
		root := stem(word)
		terms.stems = append(terms.stems, b.list(root))
		if i == 2 && word == strings.ToLower(run) {
			break
		}
		for _, gram := range grams(root) {
			terms.grams = append(terms.grams, b.list(gram))
		}
	}
	b.runs[run] = terms
	return terms
}

func (b *builder) list(term string) *[]posting {
	list := b.terms[term]
	if list == nil {
		list = new([]posting)
		b.terms[term] = list
	}
	return list
}

// count records one more use of some terms in the latest document.
func (b *builder) count(field int, lists ...*[]posting) {
	document := int32(len(b.entries) - 1)
	for _, list := range lists {
		if n := len(*list); n == 0 || (*list)[n-1].document != document {
			*list = append(*list, posting{document: document})
		}
		if count := &(*list)[len(*list)-1].counts[field]; *count < math.MaxUint8 {
			*count++
		}
	}
}
