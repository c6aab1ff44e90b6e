package rank

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// maxQueryBytes is how much of a query is read.
	maxQueryBytes = 2048
	// A query of no more words than this may be a name, or half typed.
	shortQueryWords = 4
)

// How much each kind of match counts, where a word's own stem counts 1.
const (
	gramWeight        = 0.08
	vagueWeight       = 0.4
	synonymWeight     = 0.55
	loneWeight        = 0.6
	characterWeight   = 0.5
	numberWeight      = 0.5
	partWeight        = 0.4
	typoWeight        = 0.4
	fillerWeight      = 0.3
	translationWeight = 0.8
	reverseWeight     = 0.5
	// Each further meaning of a word counts this much of the one before.
	meaningDecay = 0.85
)

// A wordSet has a bit for each of the first 64 words of a query.
type wordSet uint64

// A clause is one thing that a query asks for, in any of several forms.
type clause struct {
	forms []form
	// words are those that a match accounts for.
	words wordSet
	// A hint reorders what other clauses find, and finds nothing itself.
	hint bool
}

type form struct {
	term   string
	weight float32
	// A guess is only as rare as all the forms of its clause together.
	guess bool
}

type query struct {
	*Index
	glossary *Glossary
	clauses  []clause
	// places finds a clause by what it was made from.
	places map[string]int
	words  int
	short  bool
	// filtering means that a person expects to see the words that they typed.
	filtering bool
}

func (x *Index) parse(text string, glossary *Glossary, filtering bool) *query {
	q := &query{Index: x, glossary: glossary, filtering: filtering, places: map[string]int{}}
	runs := 0
	eachRun(text, func(string, bool) { runs++ })
	q.short = runs <= shortQueryWords
	eachRun(text, func(run string, unspaced bool) {
		runs--
		if unspaced {
			q.addChinese([]rune(run))
		} else if len(run) <= maxWordBytes {
			q.addIdentifier(run, runs == 0)
		}
	})
	return q
}

func (q *query) nextWord() wordSet {
	q.words++
	return 1 << (q.words - 1)
}

func (q *query) allWords() wordSet { return 1<<q.words - 1 }

// add adds a clause once, however often its key occurs.
func (q *query) add(key string, words wordSet, hint bool, forms func() []form) {
	if place, found := q.places[key]; found {
		q.clauses[place].words |= words
		return
	}
	q.places[key] = len(q.clauses)
	q.clauses = append(q.clauses, clause{forms: forms(), words: words, hint: hint})
}

func (q *query) addTerm(term string, weight float32, words wordSet, hint bool) {
	q.add(term, words, hint, func() []form { return []form{{term: term, weight: weight}} })
}

func (q *query) addIdentifier(run string, last bool) {
	var all wordSet
	words := splitIdentifier(run)
	for i, word := range words {
		typing := q.short && last && i == len(words)-1
		if stopWords[word] {
			// It may be the start of a longer word.
			if typing {
				q.add(nameMark+word, q.nextWord(), false, func() []form { return q.guesses(word, true, true) })
			}
			continue
		}
		root, bit := stem(word), q.nextWord()
		all |= bit
		q.add(root, bit, false, func() []form { return q.formsOf(word, root, typing) })
		if vagueWords[word] {
			continue
		}
		for _, gram := range grams(root) {
			q.addTerm(gram, gramWeight, 0, true)
		}
	}
	if len(words) > 1 {
		q.addTerm(stem(strings.ToLower(run)), 1, all, false)
	}
}

func (q *query) formsOf(word, root string, typing bool) []form {
	forms := []form{{term: root, weight: 1}}
	if isNumber(word) && !q.short {
		forms[0].weight = numberWeight
		return forms
	}
	if vagueWords[word] && !q.short {
		forms[0].weight = vagueWeight
		return forms
	}
	forms = append(forms, q.guesses(word, typing, q.frequency(root) > 0)...)
	if !q.filtering {
		for _, synonym := range q.glossary.synonyms()[root] {
			forms = append(forms, form{synonym, synonymWeight, true})
		}
	}
	if slices.ContainsFunc(q.parts, func(p part) bool { return p.unspaced }) {
		for _, chinese := range q.glossary.chinese()[root] {
			forms = append(forms, form{chinese, reverseWeight, true})
		}
	}
	return forms
}

// addChinese asks for each pair of characters, for Chinese documents, and for each word's meanings, for English ones.
func (q *query) addChinese(text []rune) {
	pieces := q.glossary.split(text)
	onlyFillers := !slices.ContainsFunc(pieces, func(p piece) bool { return !p.filler })
	// owners holds the word that each character belongs to.
	owners, fillers := make([]wordSet, 0, len(text)), make([]bool, 0, len(text))
	for _, p := range pieces {
		var bit wordSet
		filler := p.filler && (!onlyFillers || !q.short)
		if !filler {
			bit = q.nextWord()
		}
		if word := string(text[len(owners):][:p.length]); len(p.english) > 0 {
			q.add("="+word, bit, false, func() []form { return meanings(word, p.english) })
		}
		for range p.length {
			owners, fillers = append(owners, bit), append(fillers, filler)
		}
	}
	for i, character := range text {
		if len(text) == 1 {
			q.addTerm(string(character), characterWeight, owners[i], false)
		} else if !fillers[i] {
			q.addTerm(string(character), characterWeight, 0, true)
		}
		if i == 0 {
			continue
		}
		if pair := string(text[i-1 : i+1]); fillers[i-1] && fillers[i] {
			q.addTerm(pair, fillerWeight, 0, true)
		} else {
			q.addTerm(pair, 1, owners[i-1]|owners[i], false)
		}
	}
}

func meanings(chinese string, english []string) (forms []form) {
	weight := float32(translationWeight)
	// A lone character is often a piece of a word that the glossary lacks.
	if utf8.RuneCountInString(chinese) == 1 {
		weight *= loneWeight
	}
	for i, word := range english {
		if root := stem(word); !slices.ContainsFunc(forms, func(f form) bool { return f.term == root }) {
			forms = append(forms, form{root, weight, i > 0})
			weight *= meaningDecay
		}
	}
	return forms
}
