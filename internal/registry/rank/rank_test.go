package rank

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	glossary = NewGlossary("# A comment\n天气\tweather\n删除\tdelete remove\n文件\tfile\n文件夹\tfolder\n请\t\n股票\tstock\n",
		map[string]string{"工单": "ticket"})
	documents = []Document{
		{Group: "sky", Name: "getWeatherForecast", Description: "The weather for a week: weather by the hour."},
		{Group: "sky", Name: "weather", Description: "Conditions now.", Values: []string{"celsius"}},
		{Group: "shop", Name: "buy_leather", Description: "Orders hides.", Details: []string{"weather"}},
		{Group: "disk", Name: "delete_file", Description: "Erases a file."},
		{Group: "disk", Name: "delete_folder", Description: "Erases a folder."},
		{Group: "disk", Name: "read_file", Description: "Returns the text.", Labels: []string{"cat"}},
		{Group: "desk", Name: "openTicket", Description: "Reports a fault on GitHub."},
		{Group: "market", Name: "quote", Description: "查询股票的实时价格"},
	}
)

func indexOf(indexer *Indexer[int], keys []int) *Index {
	return indexer.Index(keys, func(key int) Document { return documents[key] })
}

func allKeys() (keys []int) {
	for key := range documents {
		keys = append(keys, key)
	}
	return keys
}

func names(positions []int) string {
	var found []string
	for _, position := range positions {
		found = append(found, documents[position].Name)
	}
	return strings.Join(found, " ")
}

func keepAll(int) bool { return true }

func TestBestMatch(t *testing.T) {
	index := indexOf(new(Indexer[int]), allKeys())
	for _, c := range []struct{ behaviour, query, want string }{
		{"an exact name beats more mentions", "weather", "weather"},
		{"a full name", "disk.read_file", "read_file"},
		{"another spelling of a name", "ReadFile", "read_file"},
		{"full-width letters", "ｑｕｏｔｅ", "quote"},
		{"a prefix", "openT", "openTicket"},
		{"a part across words", "therfore", "getWeatherForecast"},
		{"a typo in a word", "forcast", "getWeatherForecast"},
		{"a typo in a whole name", "opentikcet", "openTicket"},
		{"a sentence", "Could you please erase these folders for me?", "delete_folder"},
		{"a synonym", "remove", "delete_file"},
		{"a value", "celsius", "weather"},
		{"a label", "cat", "read_file"},
		{"a word with a capital inside", "github", "openTicket"},
		{"Chinese for English", "请删除文件", "delete_file"},
		{"the longest entry", "删除文件夹", "delete_folder"},
		{"an added entry", "工单", "openTicket"},
		{"Chinese for Chinese", "现在的价格是多少", "quote"},
		{"English for Chinese", "stocks", "quote"},
		{"nonsense that shares letters", "xxeathxx 龘靐", ""},
		{"punctuation", "?!", ""},
		{"nothing", " ", ""},
		{"what lies past the bound", strings.Repeat("zq ", maxQueryBytes) + "weather", ""},
	} {
		if got := names(index.Best(c.query, glossary, 1, keepAll)); got != c.want {
			t.Errorf("%s: found %q, want %q", c.behaviour, got, c.want)
		}
	}
}

func TestFilter(t *testing.T) {
	index := indexOf(new(Indexer[int]), allKeys())
	for query, want := range map[string]string{
		"weather":       "weather getWeatherForecast",
		"天气 forecast":   "getWeatherForecast",
		"file delete":   "delete_file",
		"delete fo":     "delete_folder",
		"condit":        "weather",
		"hides weather": "buy_leather",
		"删除文件":          "delete_file",
		"ticket zzqqxx": "openTicket",
		"zzqqxx":        "",
	} {
		if got := names(index.Filter(query, glossary)); got != want {
			t.Errorf("%q keeps %q, want %q", query, got, want)
		}
	}
}

func TestOneChangeReadsOneDocument(t *testing.T) {
	var indexer Indexer[int]
	keys := allKeys()
	indexOf(&indexer, keys[1:])
	var read []int
	indexer.Index(keys, func(key int) Document {
		read = append(read, key)
		return documents[key]
	})
	if !slices.Equal(read, []int{0}) {
		t.Errorf("read %v", read)
	}
}

func TestResultsDependOnNeitherHistoryNorLimit(t *testing.T) {
	words := rapid.SampledFrom(strings.Fields("weather file del 删除 天气 forcast the remove stock disk ticket"))
	rapid.Check(t, func(t *rapid.T) {
		var indexer Indexer[int]
		for range 6 {
			keys := rapid.Permutation(allKeys()).Draw(t, "keys")[rapid.IntRange(0, len(documents)).Draw(t, "dropped"):]
			query := strings.Join(rapid.SliceOfN(rapid.OneOf(words, words, rapid.String()), 1, 6).Draw(t, "words"), " ")
			limit := rapid.IntRange(1, 4).Draw(t, "limit")
			got := indexOf(&indexer, keys).Best(query, glossary, limit, keepAll)
			want := indexOf(new(Indexer[int]), keys).Best(query, glossary, 100, keepAll)
			if want = want[:min(limit, len(want))]; !slices.Equal(got, want) {
				t.Fatalf("found %v, want %v", got, want)
			}
		}
	})
}
