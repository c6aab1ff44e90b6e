// Package heap sets the pace of the garbage collector.
//
// Initializing the program allocates about as much as the runtime's first heap, so every command would
// pay for a collection before it began. Importing this package puts the first one off.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// runtimeFloor is the heap that the runtime lets be at 100 percent. It scales with the percentage.
	runtimeFloor = 4 << 20
	startFloor   = 12 << 20
)

var pace = struct {
	sync.Mutex
	floor, percent int
	// watching means that the next collection will set the pace again.
	watching bool
}{percent: 100}

// userSet means that GOGC decides.
var userSet = os.Getenv("GOGC") != ""

func init() { Grow(pace.percent) }

// Grow lets the heap grow by percent between collections, from the first one on, until restore is called.
func Grow(percent int) (restore func()) { return GrowFrom(0, percent) }

// GrowFrom is [Grow] that also lets the heap reach floor bytes, however little of it is live.
func GrowFrom(floor, percent int) (restore func()) {
	pace.Lock()
	defer pace.Unlock()
	floorBefore, percentBefore := pace.floor, pace.percent
	pace.floor, pace.percent = floor, percent
	apply()
	return func() { GrowFrom(floorBefore, percentBefore) }
}

// apply needs the lock. The runtime takes only a percentage, so a floor is worked out anew after each collection.
func apply() {
	if userSet {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live, floor := int(sample[0].Value.Uint64()), pace.floor
	if live == 0 { // nothing has been collected yet
		debug.SetGCPercent(max(floor, startFloor) / (runtimeFloor / 100))
	} else {
		debug.SetGCPercent(max(pace.percent, min(floor/(runtimeFloor/100), (floor-live)/(live/100))))
	}
	if pace.watching || live > 0 && floor == 0 {
		return
	}
	pace.watching = true
	// The next collection finds this pointer unreachable.
	runtime.AddCleanup(new(*int), func(struct{}) {
		pace.Lock()
		defer pace.Unlock()
		pace.watching = false
		apply()
	}, struct{}{})
}
