package store

import (
	"math"
	"strconv"
	"strings"

	"tct/internal/diag"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000
)

// ErrCursor marks a cursor that no page gave out.
var ErrCursor = diag.T("invalid cursor", "无效的游标")

// PageSize is the number of rows on a page: 50 unless a limit is asked for, and at most 1,000.
func PageSize(limit int) int {
	if limit <= 0 {
		return defaultPageSize
	}
	return min(limit, maxPageSize)
}

// Cursor leads to the rows older than the one numbered seq.
func Cursor(seq int64) string { return strconv.FormatInt(seq, 10) }

// ParseCursor returns the number that all rows of the page are below. An empty cursor is the first page.
func ParseCursor(cursor string) (int64, error) {
	if cursor == "" {
		return math.MaxInt64, nil
	}
	seq, err := strconv.ParseInt(cursor, 10, 64)
	if err != nil || seq <= 0 {
		return 0, Refusal(ErrCursor, diag.T("the cursor %q is not valid; pass the one that the previous page returned",
			"游标 %q 无效；请使用上一页返回的游标", diag.Clip(cursor, 40)))
	}
	return seq, nil
}

// SearchKey folds the fields of a row, or the text to look for in them, for SQLite's instr.
// Unlike LIKE, that has no wildcards and ignores case beyond ASCII.
func SearchKey(fields ...string) []byte {
	return []byte(strings.ToLower(strings.Join(fields, "\x00")))
}
