package heap

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func percentInForce() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestGrowTakesOverFromTheStart(t *testing.T) {
	if userSet {
		t.Skip("GOGC is set")
	}
	restore := Grow(60)
	for deadline := time.Now().Add(time.Minute); percentInForce() != 60; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatalf("the pace is still %d", percentInForce())
		}
	}
	restore()
	if got := percentInForce(); got != 100 {
		t.Errorf("the pace is %d after restoring, want 100", got)
	}
}

func TestGrowFromKeepsItsFloorAcrossCollections(t *testing.T) {
	if userSet {
		t.Skip("GOGC is set")
	}
	const floor = 32 << 20
	defer GrowFrom(floor, 40)()
	collectUntil := func(want string, reached func() bool) {
		for deadline := time.Now().Add(time.Minute); !reached(); runtime.GC() {
			if time.Now().After(deadline) {
				t.Fatalf("the pace is %d, want %s", percentInForce(), want)
			}
		}
	}
	live := make([]byte, floor)
	collectUntil("40 above the floor", func() bool { return percentInForce() == 40 })
	runtime.KeepAlive(live)
	collectUntil("a faster growth below the floor", func() bool { return percentInForce() > 400 })
}
