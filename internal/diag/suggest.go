package diag

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hbollon/go-edlib"
)

const (
	maxSuggestions = 3
	// Nothing longer is a slip of the hand, and comparing it would be slow.
	maxNameBytes = 256
)

// Near returns up to three candidates that a mistaken name may have meant, closest first.
// Case and separators count for nothing, and a name that holds the other is near.
func Near(name string, candidates []string) []string {
	if len(name) > maxNameBytes {
		return nil
	}
	type match struct {
		candidate string
		distance  int
	}
	var matches []match
	want := fold(name)
	wantLength, wantLetters := utf8.RuneCountInString(want), letters(want)
	allowed := min(3, (wantLength+1)/3)
	for _, candidate := range candidates {
		have := fold(candidate)
		haveLength := utf8.RuneCountInString(have)
		gap := max(wantLength-haveLength, haveLength-wantLength)
		if gap <= allowed && wantLetters.within(letters(have), allowed) {
			if distance := edlib.OSADamerauLevenshteinDistance(want, have); distance <= allowed {
				matches = append(matches, match{candidate, distance})
				continue
			}
		}
		if min(len(want), len(have)) >= 3 && (strings.Contains(want, have) || strings.Contains(have, want)) {
			matches = append(matches, match{candidate, allowed + gap})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	var near []string
	for _, m := range matches[:min(len(matches), maxSuggestions)] {
		near = append(near, m.candidate)
	}
	return near
}

// letterCounts rules out most candidates far more cheaply than an edit distance.
type letterCounts [32]int16

func letters(s string) (counts letterCounts) {
	for _, r := range s {
		counts[r%32]++
	}
	return counts
}

func (a letterCounts) within(b letterCounts, edits int) bool {
	difference := 0
	for i := range a {
		difference += int(max(a[i]-b[i], b[i]-a[i]))
	}
	return difference <= 2*edits
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == '.' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// DidYouMean is the sentence that offers near matches, or no text if there are none.
func DidYouMean(near []string) Text {
	if len(near) == 0 {
		return Text{}
	}
	return T("Did you mean %s?", "是否想写 %s？", List(near, " or ", " 或 "))
}

// List quotes names and joins them. A long list is cut, and says so.
func List(names []string, enSeparator, zhSeparator string) Text {
	const most = 12
	quoted := make([]string, min(len(names), most))
	for i := range quoted {
		quoted[i] = strconv.Quote(Clip(names[i], maxNameBytes))
	}
	list := Text{strings.Join(quoted, enSeparator), strings.Join(quoted, zhSeparator)}
	if len(names) > most {
		return T("%s and %d more", "%s 等（另有 %d 个）", list, len(names)-most)
	}
	return list
}

// IsSlip reports whether name looks like a misspelling of meant, rather than another name that holds it.
func IsSlip(name, meant string) bool {
	return max(len(name)-len(meant), len(meant)-len(name)) <= 2 && len(Near(name, []string{meant})) > 0
}
