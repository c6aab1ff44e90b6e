package suite

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tct/internal/document"
	"tct/internal/sandbox"
)

// canPair tries every way to give each entry a call of its own, in no earlier turn than the entry before it.
func canPair(entries []*ExpectedCall, calls []*Call, turn int) bool {
	for i, call := range calls {
		if len(entries) > 0 && call.turn >= turn && entries[0].fits(call) && canPair(entries[1:], slices.Concat(calls[:i], calls[i+1:]), call.turn) {
			return true
		}
	}
	return len(entries) == 0
}

func TestPairingInOrderAgreesWithBruteForce(t *testing.T) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	names := rapid.SampledFrom([]string{"a", "b", "c"})
	rapid.Check(t, func(t *rapid.T) {
		trace := &Trace{}
		for _, called := range rapid.SliceOfN(rapid.SliceOfN(names, 1, 3), 0, 4).Draw(t, "turns") {
			turn := &Turn{}
			for _, name := range called {
				turn.Calls = append(turn.Calls, &Call{Name: name, Result: &sandbox.Result{Name: name}})
			}
			trace.Turns = append(trace.Turns, turn)
		}
		// An entry with two names fits either, so that the first call that fits may be the wrong one to take.
		var entries []*ExpectedCall
		for _, either := range rapid.SliceOfN(rapid.SliceOfN(names, 2, 2), 0, 6).Draw(t, "entries") {
			entries = append(entries, &ExpectedCall{Name: either[0], method: either[1], Outcome: Outcome{At: document.NewObject()}})
		}
		_, paired := pairInOrder(entries, trace.Calls())
		if possible := canPair(entries, trace.Calls(), 0); possible != (paired == len(entries)) {
			t.Fatalf("paired %d of %d entries; a whole pairing exists: %v", paired, len(entries), possible)
		}
	})
}
