//go:build unix

package main

import "testing"

func TestRowJudgesItsGoal(t *testing.T) {
	for want, r := range map[string]row{
		"| w | 20.0 ms | p | 1,000 ms | 50.00× | 50× | met |":         {"w", "p", "ms", 20, 1000, 50},
		"| w | 20.0 ms | p | 1,000 ms | 49.99× | 50× | missed |":      {"w", "p", "ms", 20, 999.99, 50},
		"| w | 500 req/s | p | 4,000 req/s | 0.12× | 0.2× | missed |": {"w", "p", perSecond, 500, 4000, 0.2},
	} {
		if got := r.String(); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestPercentile(t *testing.T) {
	for p, want := range map[int]float64{1: 1, 50: 3, 80: 4, 99: 9} {
		if got := percentile([]float64{9, 1, 4, 3, 2}, p); got != want {
			t.Errorf("percentile %d is %g, want %g", p, got, want)
		}
	}
}
