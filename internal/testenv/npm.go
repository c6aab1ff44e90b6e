package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Package returns the folder of an npm package, in the nearest node_modules above the test's folder.
func Package(t testing.TB, name string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folder := filepath.Join(dir, "node_modules", filepath.FromSlash(name))
		if _, err := os.Stat(folder); err == nil {
			return folder
		}
	}
	Missing(t, name+" is not installed; run npm ci")
	return ""
}
