// Package migrations holds the database schema as numbered SQL files in goose's format.
package migrations

import "embed"

// Files holds every migration. One that has been released never changes.
//
//go:embed *.sql
var Files embed.FS
