package match

import "slices"

// A Pairing gives each want a got of its own, and moves earlier pairs where that makes room,
// so it finds a pairing whenever one exists.
type Pairing struct {
	fits func(want, got int) bool
	// WantOf holds each got's want, or -1.
	WantOf  []int
	visited []bool
}

// NewPairing starts with so many gots unpaired.
func NewPairing(gots int, fits func(want, got int) bool) *Pairing {
	return &Pairing{fits: fits, WantOf: slices.Repeat([]int{-1}, gots), visited: make([]bool, gots)}
}

// Add reports whether want could be paired too. If not, nothing has changed.
func (p *Pairing) Add(want int) bool {
	clear(p.visited)
	return p.place(want)
}

func (p *Pairing) place(want int) bool {
	// The got in the want's own place is tried first, so that a loose want does not take the one meant for a want that fails.
	for i := range p.WantOf {
		if got := (want + i) % len(p.WantOf); p.WantOf[got] < 0 && p.fits(want, got) {
			p.WantOf[got] = want
			return true
		}
	}
	for got, holder := range p.WantOf {
		if holder < 0 || p.visited[got] || !p.fits(want, got) {
			continue
		}
		if p.visited[got] = true; p.place(holder) {
			p.WantOf[got] = want
			return true
		}
	}
	return false
}
