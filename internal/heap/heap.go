// Package heap sets the pace of the garbage collector.
//
// Initializing the program allocates about as much as the runtime's first heap, so every command would
// pay for a collection before it began. Importing this package puts the first one off.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// startGrowth makes the first heap 12 MB in place of 4.
const startGrowth = 300

var pace = struct {
	sync.Mutex
	percent  int
	starting bool
}{percent: 100}

// userSet means that GOGC decides.
var userSet = os.Getenv("GOGC") != ""

func init() {
	if userSet {
		return
	}
	pace.starting = true
	debug.SetGCPercent(startGrowth)
	// The first collection finds this pointer unreachable.
	runtime.AddCleanup(new(*int), func(struct{}) {
		pace.Lock()
		defer pace.Unlock()
		pace.starting = false
		debug.SetGCPercent(pace.percent)
	}, struct{}{})
}

// Grow lets the heap grow by percent between collections, from the first one on, until restore is called.
func Grow(percent int) (restore func()) {
	pace.Lock()
	defer pace.Unlock()
	before := pace.percent
	pace.percent = percent
	if !userSet && !pace.starting {
		debug.SetGCPercent(percent)
	}
	return func() { Grow(before) }
}
