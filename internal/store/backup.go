package store

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"

	"tct/internal/diag"
)

// Backup writes a consistent copy of the database in dir to a new file. A server may be using it meanwhile.
func Backup(ctx context.Context, dir, target string) (err error) {
	source, err := filepath.Abs(filepath.Join(dir, databaseFile))
	if err != nil {
		return err
	}
	if _, err := os.Stat(source); err != nil {
		return diag.T("there is no database to back up: %v", "没有可备份的数据库：%v", err)
	}
	if _, err := os.Lstat(target); err == nil {
		return diag.T("%s exists already; choose a new file", "%s 已存在；请换一个新文件", target)
	}
	// The copy gets its name only once it is whole.
	partial, err := os.CreateTemp(filepath.Dir(target), filepath.Base(target)+".*.partial")
	if err != nil {
		return err
	}
	db := &DB{}
	defer func() {
		if err = errors.Join(err, db.Close()); err != nil {
			_ = os.Remove(partial.Name()) // the first error is the cause
		}
	}()
	pool, err := db.openPool(address(source), 1)
	if err == nil {
		var path string
		if path, err = filepath.Abs(partial.Name()); err == nil {
			_, err = pool.ExecContext(ctx, `VACUUM INTO ?`, path)
		}
	}
	if err := cmp.Or(err, partial.Sync(), partial.Close()); err != nil {
		return diag.T("cannot write %s: %v", "无法写入 %s：%v", target, err)
	}
	return os.Rename(partial.Name(), target)
}
