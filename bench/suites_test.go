package bench

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"tct/internal/cli"
)

// BenchmarkSuite times all of tct test on cases that each check one call's name and one argument.
func BenchmarkSuite(b *testing.B) {
	tools := oneFile(b, "weather.json", `{"name": "get_weather", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}`)
	for _, each := range []struct {
		name, expected, flag string
		cases, exit          int
	}{
		{"1", "City", "--json=false", 1, 0},
		{"10000", "City", "--json=false", 10_000, 0},
		{"10000-json", "City", "--json", 10_000, 0},
		{"10000-failing", "Town", "--json=false", 10_000, 1},
	} {
		b.Run(each.name, func(b *testing.B) {
			suite := oneFile(b, "suite.yaml", "mocks: {get_weather: {return: sunny}}\ncases:\n"+repeated(each.cases, "", func(i int) string {
				return fmt.Sprintf(`  - name: case %d
    model:
      - calls: [{name: get_weather, arguments: {city: City%[1]d}}]
    expect:
      calls: [{name: get_weather, arguments: {city: %[2]s%[1]d}}]
`, i, each.expected)
			}))
			b.ReportAllocs()
			for b.Loop() {
				var stderr strings.Builder
				if exit := cli.Run(b.Context(), []string{"test", "--tools", tools, each.flag, suite}, nil, io.Discard, &stderr); exit != each.exit {
					b.Fatalf("exit status %d: %s", exit, &stderr)
				}
			}
		})
	}
}
