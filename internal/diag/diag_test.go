package diag

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
)

func TestWording(t *testing.T) {
	inner := T("broken", "损坏")
	for name, c := range map[string]struct{ got, want Text }{
		"a percent sign with no arguments": {T("100%", "百分百"), Text{"100%", "百分百"}},
		"a text follows the language":      {T("it is %s", "它%s", inner), Text{"it is broken", "它损坏"}},
		"a wrapped text keeps its prefix":  {From(fmt.Errorf("a.json:1: %w", inner)), Text{"a.json:1: broken", "a.json:1: 损坏"}},
		"a foreign error stays as it is":   {From(errors.New("EOF")), Text{"EOF", "EOF"}},
		"only English joins with a space":  {inner.Then(inner), Text{"broken broken", "损坏损坏"}},
		"an empty sentence adds nothing":   {inner.Then(DidYouMean(nil)), inner},
		"suggestions are quoted":           {DidYouMean([]string{"a", "b"}), Text{`Did you mean "a" or "b"?`, `是否想写 "a" 或 "b"？`}},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %#v, want %#v", name, c.got, c.want)
		}
	}
	if got := List(make([]string, 20), ", ", "、").EN; !strings.HasSuffix(got, " and 8 more") {
		t.Errorf("a long list = %s", got)
	}
}

func TestJSONIsEnglishUnlessStored(t *testing.T) {
	texts := []Text{T("yes", "是"), Plain("same"), {}}
	if shown, err := json.Marshal(texts); err != nil || string(shown) != `["yes","same",null]` {
		t.Errorf("shown = %s, %v", shown, err)
	}
	stored, err := json.Marshal(texts, BothLanguages())
	var back []Text
	if err = errors.Join(err, json.Unmarshal(stored, &back)); err != nil || !slices.Equal(back, texts) {
		t.Errorf("%s reads back as %#v, %v", stored, back, err)
	}
}

func TestNear(t *testing.T) {
	candidates := []string{"maxDepth", "path", "paths", "showFiles", "查询天气", "id"}
	for name, want := range map[string]string{
		"max_depth": "maxDepth", "MAXDEPTH": "maxDepth", "maxDetph": "maxDepth", "depth": "maxDepth",
		"paths": "paths path", "查询天汽": "查询天气", "colour": "", "x": "", "": "", strings.Repeat("path", 100): "",
	} {
		if got := strings.Join(Near(name, candidates), " "); got != want {
			t.Errorf("Near(%q) = %q, want %q", name, got, want)
		}
	}
	if got := Near("tool", []string{"tool1", "tool2", "tool3", "tool4"}); len(got) != maxSuggestions {
		t.Errorf("got %v, want %d suggestions", got, maxSuggestions)
	}
}

func TestLocatorAndClipRespectCharacters(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "\n", "\r\n", "「始」", "😀", "\t"}
	for range 200 {
		text, offsets := "", []int{0}
		for range random.IntN(30) {
			text += pieces[random.IntN(len(pieces))]
			offsets = append(offsets, len(text))
		}
		locator := NewLocator(text)
		for _, i := range random.Perm(len(offsets)) {
			lines := strings.Split(text[:offsets[i]], "\n")
			want := Position{len(lines), 1 + utf8.RuneCountInString(lines[len(lines)-1])}
			if got := locator.Position(offsets[i]); got != want {
				t.Fatalf("offset %d of %q is at %v, want %v", offsets[i], text, got, want)
			}
		}
		limit := random.IntN(40)
		kept, cut := strings.CutSuffix(Clip(text, limit), "…")
		if !utf8.ValidString(kept) || len(kept) > limit || !strings.HasPrefix(text, kept) || cut != (len(text) > limit) {
			t.Fatalf("Clip(%q, %d) = %q", text, limit, Clip(text, limit))
		}
	}
}
