package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// Terms share one dictionary, and a first byte that no word has tells the derived ones apart.
const (
	gramMark = "#"
	nameMark = "^"
)

const (
	gramLength = 4
	// Anything longer is a hash or encoded data.
	maxWordBytes = 64
)

var stopWords = setOf(`a about also am an and any are as at be because been being both but by can could
		d did do does doing for from had has have having he hello her here hers hey hi him his how i if in into is it its
		just kindly like ll m may me might mine must my myself need of on or our ours please re really s shall she should so
		some such t tell than thank thanks that the their theirs them then there these they this those to too us ve very want
		was we were what when where whether which while who whom whose why will with would you your yours`)

// vagueWords fill a request without saying what it is about, yet are rare enough in descriptions to seem telling.
var vagueWords = setOf(`able all assist assistance available based best certain detailed details different give good great
	help information interested know let looking make more most new now one only other out particular possible provide
	regarding related show something specific specifically suggest sure through trying up use using various way well`)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// isUnspaced reports whether r belongs to a script that is written without spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0x3040 && (r >= 0x4E00 && r <= 0x9FFF || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul))
}

func isAlphanumeric(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

// eachRun visits each stretch of letters and digits, and says whether it is of an unspaced script.
func eachRun(text string, visit func(run string, unspaced bool)) {
	text = norm.NFKC.String(text)
	start, inUnspaced := -1, false
	for i, r := range text {
		unspaced := isUnspaced(r)
		inside := unspaced || isAlphanumeric(r)
		if start >= 0 && (!inside || unspaced != inUnspaced) {
			visit(text[start:i], inUnspaced)
			start = -1
		}
		if start < 0 && inside {
			start, inUnspaced = i, unspaced
		}
	}
	if start >= 0 {
		visit(text[start:], inUnspaced)
	}
}

// splitIdentifier returns the words of a run such as getHTTPStatus2, in lower case.
func splitIdentifier(run string) (words []string) {
	start, previous := 0, rune(0)
	for i, r := range run {
		rest := run[i+utf8.RuneLen(r):]
		next, _ := utf8.DecodeRuneInString(rest)
		// The s of URLs starts no word.
		startsWord := unicode.IsUpper(r) && (!unicode.IsUpper(previous) || unicode.IsLower(next) && rest != "s")
		if i > 0 && (startsWord || unicode.IsDigit(r) != unicode.IsDigit(previous)) {
			words, start = append(words, strings.ToLower(run[start:i])), i
		}
		previous = r
	}
	return append(words, strings.ToLower(run[start:]))
}

// squeeze reduces a name to its letters and digits, so that get_weather and GetWeather are the same.
func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if !isAlphanumeric(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}

func stem(word string) string {
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

// grams returns the terms through which related forms of a word meet, such as finance and financial.
func grams(stem string) (terms []string) {
	if isNumber(stem) {
		return nil
	}
	padded := "<" + stem + ">"
	for i := 0; i+gramLength <= len(padded); i++ {
		terms = append(terms, gramMark+padded[i:i+gramLength])
	}
	return terms
}

func isNumber(word string) bool { return word != "" && word[0] >= '0' && word[0] <= '9' }
