package rank

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"
)

const (
	// Shorter words are inside too many others, and one edit away from them.
	minPartBytes = 3
	minTypoBytes = 4
	twoTypoBytes = 8
	maxNameBytes = 256
)

// A fit is how well a whole query fits a name. It outranks any score.
type fit uint8

const (
	noFit fit = iota
	typoFit
	partFit
	groupFit
	squeezedFit
	exactFit
)

// A letterSet rules out most words far more cheaply than a comparison.
type letterSet uint64

func lettersOf(word string) (set letterSet) {
	for i := range len(word) {
		if c := word[i]; c >= 'a' && c <= 'z' {
			set |= 1 << (c - 'a')
		} else {
			set |= 1 << (26 + c%38)
		}
	}
	return set
}

// isTypo reports whether typed is one edit from word, or two if it is long.
func isTypo(typed, word string, difference letterSet) bool {
	allowed := 1
	if len(typed) >= twoTypoBytes {
		allowed = 2
	}
	return len(typed) >= minTypoBytes && max(len(typed)-len(word), len(word)-len(typed)) <= allowed &&
		bits.OnesCount64(uint64(difference)) <= 2*allowed && !isNumber(typed) &&
		edlib.OSADamerauLevenshteinDistance(typed, word) <= allowed
}

// guesses returns the terms that word may be a part of, or failing those and unless it is known, a typo for.
func (q *query) guesses(word string, typing, known bool) []form {
	letters := lettersOf(word)
	var terms []string
	for _, p := range q.parts {
		if typing && len(word) >= minPartBytes {
			start, _ := slices.BinarySearch(p.words, word)
			for i := start; i < len(p.words) && strings.HasPrefix(p.words[i], word); i++ {
				terms = append(terms, stem(p.words[i]))
			}
		}
		if !q.short && len(word) <= minPartBytes {
			continue
		}
		for _, name := range p.nameWords {
			if letters&^name.letters != 0 {
				continue
			}
			if at := strings.Index(name.term[len(nameMark):], word); at == 0 || at > 0 && len(word) >= minPartBytes {
				terms = append(terms, name.term)
			}
		}
	}
	if forms := q.guessForms(terms, partWeight); known || len(forms) > 0 {
		return forms
	}
	terms = nil
	for _, p := range q.parts {
		for _, name := range p.nameWords {
			if meant := name.term[len(nameMark):]; isTypo(word, meant, letters^name.letters) {
				terms = append(terms, stem(meant))
			}
		}
	}
	return q.guessForms(terms, typoWeight)
}

func (q *query) guessForms(terms []string, weight float32) (forms []form) {
	slices.Sort(terms)
	for _, term := range slices.Compact(terms) {
		if q.frequency(term) > 0 {
			forms = append(forms, form{term, weight, true})
		}
	}
	return forms
}

// fitNames compares the whole query with every name.
func (s *scoring) fitNames(text string) {
	if len(text) > maxNameBytes {
		return
	}
	typed := squeeze(text)
	best := noFit
	for position, e := range s.entries {
		if len(typed) > len(e.whole) {
			continue
		}
		if f := e.fit(text, typed); f != noFit {
			t := &s.tallies[position]
			t.fit, t.words, t.found, t.prominent, best = f, s.allWords(), true, true, max(best, f)
			// The more of a name has been typed, the likelier it is, most of all from its start.
			t.score += float32(len(typed)) / float32(max(len(e.whole), 1))
			if strings.HasPrefix(e.whole[e.split:], typed) {
				t.score++
			}
		}
	}
	// Words that are all in use are no typo.
	if best != noFit || strings.Contains(text, " ") || s.isKnown(typed) {
		return
	}
	letters := lettersOf(typed)
	for position, e := range s.entries {
		if isTypo(typed, e.whole[e.split:], letters^e.letters) {
			t := &s.tallies[position]
			t.fit, t.words, t.found, t.prominent = typoFit, s.allWords(), true, true
		}
	}
}

func (s *scoring) isKnown(typed string) bool {
	return strings.ContainsFunc(typed, isUnspaced) || len(s.clauses) == 0 || s.frequency(stem(typed)) > 0
}

// fit takes the query as it was typed, and squeezed.
func (e *entry) fit(text, typed string) fit {
	at := strings.Index(e.whole, typed)
	if at < 0 {
		return noFit
	}
	name := e.whole[e.split:]
	switch {
	case text == e.name || len(typed) == len(e.whole) && text == e.group+"."+e.name:
		return exactFit
	case typed == "":
		return noFit
	case typed == name || typed == e.whole:
		return squeezedFit
	case typed == e.whole[:e.split]:
		return groupFit
	case at == 0 || len(typed) >= minPartBytes || strings.HasPrefix(name, typed):
		return partFit
	default:
		return noFit
	}
}
