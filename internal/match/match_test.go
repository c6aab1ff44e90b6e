package match

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tct/internal/document"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may still set another
	os.Exit(m.Run())
}

func compile(t *testing.T, pattern string) (Pattern, error) {
	t.Helper()
	file, err := document.Parse("p.yaml", pattern)
	if err != nil {
		t.Fatal(err)
	}
	return Compile(file, file.Root)
}

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, matches, differs, paths string }{
		{`a`, `"a"`, `"ab"`, ""},
		{`3`, `3.0`, `"3"`, ""},
		{`007`, `"007"`, `7`, ""},
		{`12345678901234567890`, `12345678901234567890`, `12345678901234567891`, ""},
		{`{}`, `{"a":1}`, `[]`, ""},
		{`{a: null}`, `{"a":null}`, `{}`, ".a"},
		{`{a: 1, b: {c: 2}, d: 3}`, `{"d":3,"a":1,"b":{"c":2,"x":0}}`, `{"a":0,"b":{"c":0},"d":3}`, ".a .b.c"},
		{`[1, {a: 2}]`, `[1,{"a":2,"b":3}]`, `[1,{"a":3}]`, "[1].a"},
		{`[1, 2]`, `[1,2]`, `[1,2,3]`, ""},
		{`{$$ref: a}`, `{"$ref":"a"}`, `{"ref":"a"}`, ".$ref"},
		{`{$exact: {a: [{b: 1}]}}`, `{"a":[{"b":1}]}`, `{"a":[{"b":1,"c":2}]}`, ".a[0].c"},
		{`{$exact: {$gt: 1}}`, `{"$gt":1}`, `2`, ""},
		{`{$contains: 晴}`, `"北京：晴"`, `"雨"`, ""},
		{`{$contains: 1.10}`, `"v1.10"`, `"v1.1"`, ""},
		{`{$contains: {a: 1}}`, `[{"a":0},{"a":1,"b":2}]`, `[{"a":0}]`, ""},
		{`{$contains: sun}`, `{"days":["sunny"]}`, `{"sun":"rain"}`, ""},
		{`{$regex: ^https}`, `"https://a"`, `"see https://a"`, ""},
		{`{$regex: '^\d+$'}`, `"12"`, `12`, ""},
		{`{$regex: '(?i)^oslo'}`, `"OSLO"`, `"Paris"`, ""},
		{`{a: {$any: true}}`, `{"a":null}`, `{}`, ".a"},
		{`{a: {$absent: true}}`, `{}`, `{"a":null}`, ".a"},
		{`{a: {$absent: false}}`, `{"a":0}`, `{}`, ".a"},
		{`{$oneOf: [a, {$gt: 5}]}`, `6`, `5`, ""},
		{`{$gt: 1, $lt: 3}`, `2`, `3`, ""},
		{`{$gt: 9007199254740992}`, `9007199254740993`, `9007199254740992`, ""},
		{`{$lt: 3}`, `-1e3`, `"2"`, ""},
		{`{$schema: {properties: {a: {type: integer}}}}`, `{"a":1}`, `{"a":"1"}`, ".a"},
	} {
		t.Run(c.pattern, func(t *testing.T) {
			pattern, err := compile(t, c.pattern)
			if err != nil {
				t.Fatal(err)
			}
			good, _ := document.ParseJSON(c.matches)
			if !pattern.Matches(good) {
				t.Errorf("%s does not match", c.matches)
			}
			bad, _ := document.ParseJSON(c.differs)
			var paths []string
			for _, difference := range pattern.Diff(bad) {
				paths = append(paths, difference.Path)
			}
			if !slices.Equal(paths, strings.Split(c.paths, " ")) {
				t.Errorf("%s differs at %q, want %q", c.differs, paths, c.paths)
			}
		})
	}
}

func TestWrongPatterns(t *testing.T) {
	for pattern, want := range map[string]string{
		"a:\n  $contain: x":    `p.yaml:2:3: unknown operator "$contain". Did you mean "$contains"`,
		`{$ref: x}`:            "write $$ref",
		`{$gt: a}`:             "p.yaml:1:7: $gt needs a number",
		`{$any: 1}`:            "$any needs true or false",
		`{$oneOf: []}`:         "$oneOf needs a list",
		`{$contains: null}`:    "$contains needs a value",
		`{$regex: [a]}`:        "$regex needs a pattern",
		`[{$regex: "("}]`:      "p.yaml:1:11: ",
		`{$schema: {type: 5}}`: "p.yaml:1:11: ",
	} {
		if _, err := compile(t, pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", pattern, err, want)
		}
	}
}

// mostPairs tries every pairing. taken has a bit for each got.
func mostPairs(fits [][]bool, taken int) int {
	if len(fits) == 0 {
		return 0
	}
	most := mostPairs(fits[1:], taken)
	for got, fit := range fits[0] {
		if fit && taken&(1<<got) == 0 {
			most = max(most, 1+mostPairs(fits[1:], taken|1<<got))
		}
	}
	return most
}

func TestPairingAgreesWithBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		gots := rapid.IntRange(0, 6).Draw(t, "gots")
		fits := rapid.SliceOfN(rapid.SliceOfN(rapid.Bool(), gots, gots), 0, 6).Draw(t, "fits")
		pairing := NewPairing(gots, func(want, got int) bool { return fits[want][got] })
		var added, held []int
		for want := range fits {
			if pairing.Add(want) {
				added = append(added, want)
			}
		}
		for got, want := range pairing.WantOf {
			if want >= 0 && fits[want][got] {
				held = append(held, want)
			}
		}
		slices.Sort(held)
		if most := mostPairs(fits, 0); len(added) != most || !slices.Equal(added, held) {
			t.Fatalf("added %v and paired %v, where %d pairs exist", added, pairing.WantOf, most)
		}
	})
}
