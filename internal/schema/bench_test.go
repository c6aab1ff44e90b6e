package schema

import (
	"fmt"
	"strings"
	"testing"

	"tct/internal/document"
)

// wide returns a schema of required integers, and a call that gives each as text.
func wide(b *testing.B, count int) (doc, call *document.Value) {
	var properties, required, given []string
	for i := range count {
		properties = append(properties, fmt.Sprintf(`"p%d":{"type":"integer"}`, i))
		required = append(required, fmt.Sprintf(`"p%d"`, i))
		given = append(given, fmt.Sprintf(`"p%d":"%d"`, i, i))
	}
	return parse(b, `{"properties":{`+strings.Join(properties, ",")+`},"required":[`+strings.Join(required, ",")+`]}`),
		parse(b, "{"+strings.Join(given, ",")+"}")
}

func BenchmarkCheck(b *testing.B) {
	measure := func(name string, s *Schema, call *document.Value) {
		b.Run(name, func(b *testing.B) {
			if got := s.Check(call, Options{}); got.Problems != nil {
				b.Fatal(got.Problems)
			}
			b.ReportAllocs()
			for b.Loop() {
				s.Check(call, Options{})
			}
		})
	}
	weather := New(parse(b, `{"type":"object","required":["city"],"properties":{"city":{"type":"string"},
		"days":{"type":"integer","minimum":1,"maximum":7},"unit":{"enum":["c","f"]}}}`))
	measure("valid", weather, parse(b, `{"city":"Oslo","days":3,"unit":"c"}`))
	measure("coerced", weather, parse(b, `{"city":"Oslo","days":"3","unit":"c"}`))
	measure("recursive-union", withV(b, expression), nested(b, `"1"`))
	for _, count := range []int{50, 500} {
		doc, call := wide(b, count)
		measure(fmt.Sprint("properties-", count), New(doc), call)
	}
	for _, count := range []int{10_000, 100_000} {
		for name, item := range map[string]string{"valid": `1`, "coerced": `"1"`} {
			call := parse(b, `{"v":[`+strings.Repeat(item+",", count-1)+item+`]}`)
			measure(fmt.Sprintf("items-%d-%s", count, name), withV(b, `{"items":`+integer+`}`), call)
		}
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for _, count := range []int{5, 50, 500} {
		doc, call := wide(b, count)
		b.Run(fmt.Sprint("compile-", count), func(b *testing.B) {
			for b.Loop() {
				if err := New(doc).Err(); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint("form-", count), func(b *testing.B) {
			for b.Loop() {
				New(doc).Fill(call)
			}
		})
	}
}
