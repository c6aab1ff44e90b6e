// Package limits holds tests of the built program under a cap on memory: its limits, and where secrets may not show.
package limits
