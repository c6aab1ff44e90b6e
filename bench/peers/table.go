//go:build unix

package main

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

// perSecond is the one unit in which more is better.
const perSecond = "req/s"

// A row holds one figure to a goal.
type row struct {
	work, against, unit string
	ours, theirs        float64
	// goal is the least ratio that counts as met.
	goal float64
}

// ratio is how many times better tct did.
func (r row) ratio() float64 {
	if r.unit == perSecond {
		return r.ours / r.theirs
	}
	return r.theirs / r.ours
}

func (r row) String() string {
	result := "missed"
	if r.ratio() >= r.goal {
		result = "met"
	}
	// Rounding down keeps a missed goal from looking reached.
	return fmt.Sprintf("| %s | %s | %s | %s | %.2f× | %g× | %s |",
		r.work, r.figure(r.ours), r.against, r.figure(r.theirs), math.Floor(100*r.ratio())/100, r.goal, result)
}

func (r row) figure(value float64) string {
	if value < 100 {
		return fmt.Sprintf("%.1f %s", value, r.unit)
	}
	return humanize.Comma(int64(math.Round(value))) + " " + r.unit
}

// A trial does some work once, and returns a figure for each of the rows that it feeds.
type trial func() ([]float64, error)

// sideBySide fills rows with medians. The sides take turns, so that a change in load hits both alike.
func sideBySide(rounds int, ours, theirs trial, rows ...row) ([]row, error) {
	samples := make([][2][]float64, len(rows))
	for range rounds {
		for side, try := range []trial{ours, theirs} {
			figures, err := try()
			if err != nil {
				return nil, err
			}
			for i := range rows {
				samples[i][side] = append(samples[i][side], figures[i])
			}
		}
	}
	for i := range rows {
		rows[i].ours, rows[i].theirs = percentile(samples[i][0], 50), percentile(samples[i][1], 50)
	}
	return rows, nil
}

// percentile returns the least sample that p in 100 do not exceed.
func percentile(samples []float64, p int) float64 {
	return slices.Sorted(slices.Values(samples))[(len(samples)*p+99)/100-1]
}

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }
