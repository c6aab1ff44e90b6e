package parser

import (
	"fmt"
	"strings"
	"testing"
)

func benchmarkParse(b *testing.B, name, text string) {
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			readText(text, "vcp")
		}
	})
}

func BenchmarkParse(b *testing.B) {
	prose := strings.Repeat("好的，我先看一下目录结构，然后再决定下一步。 Let me look at the tree first, using `ls` style output.\n", 8)
	turn := prose + expand("@S\ntool_name:(directory-tree),\ncommand:(generateTree),\npath:(/srv/app/src/%d),\nmaxDepth:(5)\n@E\n")
	benchmarkParse(b, "2-blocks", numbered(turn, 2))
	benchmarkParse(b, "1000-blocks", numbered(turn, 1000))
	benchmarkParse(b, "1mb-value", expand("@S\ntool_name:(notes),\ncommand:(write),\ntext:(("+strings.Repeat("const x = 1; // 一行代码\n", 35000)+"))\n@E\n"))
}

// BenchmarkGrowth reads awkward texts at two sizes. The MB/s of each pair should be alike.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range []struct{ name, head, unit, tail string }{
		{"long-word", "@S", "aaaaaaaa", ":(x)@E"},
		{"starts", "", "@S", ""},
		{"escape-starts", "<think>", "@SX<think></think>", ""},
		{"wrong-ends", "", "@SX@N@E", ""},
		{"open-values", "@S", "a:(x,", ""},
		{"open-before-escape", "", "@Sa:(b:((@E))", ""},
		{"keyless-fences", "@S", "aaaa(", "@E"},
		{"brackets", "", "<<<[", ""},
		{"backticks", "x", "' '' ", ""},
		{"code-fences", "", "'''\n@Sa:((\n'''\n", ""},
		{"nested-think", "", "<think>", "@OK"},
		{"open-tags", "", "<think ", ""},
		{"batch", "@S@N,s:(x)", "command%[1]d:(m),a%[1]d:(x),", "@E"},
	} {
		for _, count := range []int{2000, 20000} {
			body := strings.Repeat(shape.unit, count)
			if strings.Contains(shape.unit, "%") {
				body = numbered(shape.unit, count)
			}
			benchmarkParse(b, fmt.Sprint(shape.name, "/", count), expand(shape.head+body+shape.tail))
		}
	}
}
