package rank

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	// Further forms of one clause in a document count this much beside its best.
	extraFormWeight = 0.3
	// Where no document has every word, a filter keeps those that score this share of the best.
	filterShare = 0.6
)

// A hint that more documents hold than this, and more than a tenth of them, costs much and says little.
const commonHint = 500

// A tally is what one query has found in one document.
type tally struct {
	words wordSet
	score float32
	// best is the highest score among the forms of the clause numbered clause.
	best   float32
	clause int32
	fit    fit
	found  bool
	// prominent means found in more than the details.
	prominent bool
}

type scoring struct {
	*query
	tallies []tally
}

var spareTallies = sync.Pool{New: func() any { return new([]tally) }}

// score calls use with the tallies of a query, which it must not keep.
func (x *Index) score(text string, glossary *Glossary, filtering bool, use func(*scoring)) {
	text = strings.TrimSpace(text)
	text = strings.ToValidUTF8(text[:min(len(text), maxQueryBytes)], " ")
	spare := spareTallies.Get().(*[]tally)
	defer spareTallies.Put(spare)
	*spare = slices.Grow((*spare)[:0], len(x.entries))[:len(x.entries)]
	clear(*spare)
	s := &scoring{x.parse(text, glossary, filtering), *spare}
	for i, c := range s.clauses {
		s.scoreClause(int32(i+1), c)
	}
	if text != "" {
		s.fitNames(text)
	}
	use(s)
}

func (s *scoring) scoreClause(number int32, c clause) {
	frequencies, together := make([]int, len(c.forms)), 0
	for i, f := range c.forms {
		frequencies[i] = s.frequency(f.term)
		together += frequencies[i]
	}
	if c.hint && together > max(commonHint, len(s.entries)/10) {
		return
	}
	for i, f := range c.forms {
		if f.guess {
			frequencies[i] = together
		}
		weight := f.weight * s.rarity(frequencies[i]) * (saturation + 1)
		for _, p := range s.parts {
			s.scorePostings(number, c, weight, p.positions, p.postings(f.term))
		}
	}
}

func (s *scoring) scorePostings(number int32, c clause, weight float32, positions []int32, postings []posting) {
	for _, each := range postings {
		position := positions[each.document]
		if position == gone {
			continue
		}
		w, n, t := &s.weights[position], each.counts, &s.tallies[position]
		prominent := w[nameField]*float32(n[nameField]) + w[descriptionField]*float32(n[descriptionField]) + w[valuesField]*float32(n[valuesField])
		count := prominent + w[detailsField]*float32(n[detailsField])
		score := weight * count / (count + saturation)
		if c.hint {
			t.score += score
			continue
		}
		if t.clause != number {
			t.clause, t.best = number, 0
		}
		t.score += extraFormWeight * score
		if score > t.best {
			t.score, t.best = t.score+(1-extraFormWeight)*(score-t.best), score
		}
		t.words |= c.words
		t.found, t.prominent = true, t.prominent || prominent > 0
	}
}

// compare puts the better of two positions first, and the earlier of two that are equal.
func (s *scoring) compare(a, b int) int {
	x, y := &s.tallies[a], &s.tallies[b]
	if x.fit != y.fit {
		return int(y.fit) - int(x.fit)
	}
	if x.score != y.score {
		return cmp.Compare(y.score, x.score)
	}
	return a - b
}

// Best returns the positions of the best documents that keep accepts, best first and at most limit.
func (x *Index) Best(text string, glossary *Glossary, limit int, keep func(position int) bool) (best []int) {
	if limit <= 0 {
		return nil
	}
	x.score(text, glossary, false, func(s *scoring) {
		worst := gone
		trim := func() {
			slices.SortFunc(best, s.compare)
			best = best[:min(limit, len(best))]
		}
		for position := range s.tallies {
			if !s.tallies[position].found || worst != gone && s.compare(position, worst) > 0 || !keep(position) {
				continue
			}
			if best = append(best, position); len(best)/2 >= limit {
				trim()
				worst = best[limit-1]
			}
		}
		trim()
	})
	return best
}

// Filter returns the positions of the documents that hold every word, best first.
// If there are none, it returns those that come close to the best, unless the text is one name.
func (x *Index) Filter(text string, glossary *Glossary) (kept []int) {
	phrase := strings.ContainsFunc(strings.TrimSpace(text), func(r rune) bool { return r == ' ' || r > unicode.MaxASCII })
	x.score(text, glossary, true, func(s *scoring) {
		all, top := s.allWords(), float32(0)
		for position := range s.tallies {
			if t := &s.tallies[position]; t.found {
				top = max(top, t.score)
			}
		}
		for _, passes := range []func(*tally) bool{
			func(t *tally) bool { return t.words == all && t.prominent },
			func(t *tally) bool { return t.words == all },
			func(t *tally) bool { return t.fit > 0 || phrase && t.score >= filterShare*top },
		} {
			for position := range s.tallies {
				if t := &s.tallies[position]; t.found && passes(t) {
					kept = append(kept, position)
				}
			}
			if len(kept) > 0 {
				break
			}
		}
		slices.SortFunc(kept, s.compare)
	})
	return kept
}
