package rank

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Glossary translates Chinese words into English ones and back. It is safe for concurrent use.
type Glossary struct {
	english map[string][]string
	// longest is in characters.
	longest int
	// chinese maps a stem to the two-character words that chiefly mean it.
	chinese func() map[string][]string
	// synonyms maps a stem to those that lead the same entries.
	synonyms func() map[string][]string
}

// NewGlossary reads lines of a Chinese word, a tab, and English words with the most usual first.
// A word with no English is a filler, and # starts a comment. The words in extra go before those of the table.
func NewGlossary(table string, extra map[string]string) *Glossary {
	g := &Glossary{english: map[string][]string{}}
	add := func(chinese, english string) {
		chinese = squeeze(chinese)
		var words []string
		eachRun(strings.ToLower(english), func(word string, _ bool) { words = append(words, word) })
		for _, word := range g.english[chinese] {
			if !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
		g.english[chinese], g.longest = words, max(g.longest, utf8.RuneCountInString(chinese))
	}
	for line := range strings.Lines(table) {
		line, _, _ = strings.Cut(line, "#")
		chinese, english, _ := strings.Cut(line, "\t")
		add(chinese, english)
	}
	for chinese, english := range extra {
		add(chinese, english)
	}
	g.chinese = sync.OnceValue(g.reverse)
	g.synonyms = sync.OnceValue(g.pairSynonyms)
	return g
}

// IsGlossaryWord reports whether a query can match word as an entry: it must be Chinese characters alone.
func IsGlossaryWord(word string) bool {
	return word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !isUnspaced(r) })
}

func (g *Glossary) reverse() map[string][]string {
	chinese := map[string][]string{}
	for word, english := range g.english {
		if len(english) > 0 && utf8.RuneCountInString(word) == 2 {
			root := stem(english[0])
			chinese[root] = append(chinese[root], word)
		}
	}
	for _, words := range chinese {
		slices.Sort(words)
	}
	return chinese
}

func (g *Glossary) pairSynonyms() map[string][]string {
	synonyms := map[string][]string{}
	for word, english := range g.english {
		// The English of a longer word is often a phrase, not a choice.
		if len(english) < 2 || utf8.RuneCountInString(word) != 2 {
			continue
		}
		first := stem(english[0])
		for _, other := range english[1:min(len(english), 3)] {
			if other = stem(other); other != first {
				synonyms[first], synonyms[other] = append(synonyms[first], other), append(synonyms[other], first)
			}
		}
	}
	for root, others := range synonyms {
		slices.Sort(others)
		synonyms[root] = slices.Compact(others)
	}
	return synonyms
}

// A piece is one word of a Chinese text, or one character that the glossary lacks.
type piece struct {
	length  int
	english []string
	filler  bool
}

// split divides text so that the longest entries win, wherever they start.
func (g *Glossary) split(text []rune) (pieces []piece) {
	worth, first := make([]int, len(text)+1), make([]piece, len(text))
	for start := len(text) - 1; start >= 0; start-- {
		worth[start], first[start] = worth[start+1], piece{length: 1}
		for length := 1; length <= min(g.longest, len(text)-start); length++ {
			english, known := g.english[string(text[start:start+length])]
			if total := length*length + worth[start+length]; known && total >= worth[start] {
				worth[start], first[start] = total, piece{length, english, len(english) == 0}
			}
		}
	}
	for start := 0; start < len(text); start += first[start].length {
		pieces = append(pieces, first[start])
	}
	return pieces
}
