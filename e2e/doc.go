// Package e2e tests the dashboard in a real Chromium against the real server.
//
// A test starts a server over some files with serve, and opens a page of it with visit.
// Every step of a page waits for what it needs, and anything that the browser reports
// as an error fails the test, unless the test names it with expectError.
package e2e
