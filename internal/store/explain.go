package store

import (
	"errors"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"tct/internal/diag"
)

// explain words SQLite's errors in a write for people, and leaves a change's own errors as they are.
func explain(err error) error {
	if _, ok := errors.AsType[*sqlite.Error](err); !ok {
		return err
	}
	return diag.T("cannot write to the database: %v", "无法写入数据库：%v", blameDisk(err))
}

// blameDisk names the likely cause of an error that SQLite met in its files, and leaves any other as it is.
func blameDisk(err error) error {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		switch cause.Code() & 0xff {
		case sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN:
			return diag.T("the data folder's disk is full or not writable (%v)", "数据目录所在磁盘已满或不可写（%v）", err)
		}
	}
	return err
}
