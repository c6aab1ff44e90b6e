// Package soak tests the built program under crashes, a full disk, races and load.
// The tests need Linux. They use small counts unless built with the tag soak.
package soak
