// Package store owns the SQLite database: opening and migrating it, the single writer
// that commits waiting writes together, and reads.
package store

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver

	"tct/internal/diag"
	"tct/migrations"
)

const (
	databaseFile = "tct.db"
	lockFile     = "tct.lock"
	// The files are named one by one because the folder may be one that the user also works in.
	gitignore = "/.gitignore\n/" + databaseFile + "*\n/" + lockFile + "\n"
	readers   = 4
)

// A DB is an open database. Its methods may be called concurrently.
type DB struct {
	writer *writer
	// readers is nil in memory, where the writer's connection is the only one.
	readers *sql.DB
	// owned is closed last to first.
	owned     []io.Closer
	closeOnce sync.Once
}

// Open opens the database in dir, creating and migrating it as needed. It refuses a folder
// that another process has open, and a database that a newer version wrote.
func Open(ctx context.Context, dir string) (*DB, error) {
	db := &DB{}
	if err := db.openFolder(ctx, dir); err != nil {
		_ = db.Close() // the first error is the cause
		return nil, diag.T("cannot open the data folder %s: %v", "无法打开数据目录 %s：%v", dir, blameDisk(err))
	}
	return db, nil
}

// OpenMemory opens an empty database that leaves nothing on disk.
func OpenMemory(ctx context.Context) (*DB, error) {
	db := &DB{}
	if err := db.openWriter(ctx, ":memory:?_pragma=temp_store(MEMORY)"); err != nil {
		_ = db.Close() // the first error is the cause
		return nil, diag.T("cannot open a database in memory: %v", "无法打开内存数据库：%v", err)
	}
	return db, nil
}

// Close commits the writes that are queued and releases the folder. Later calls do nothing.
func (db *DB) Close() (err error) {
	db.closeOnce.Do(func() {
		for _, part := range slices.Backward(db.owned) {
			err = errors.Join(err, part.Close())
		}
	})
	return err
}

func (db *DB) openFolder(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if err := db.claim(dir); err != nil {
		return err
	}
	path := filepath.Join(dir, databaseFile)
	if err := refuseNewer(ctx, path); err != nil {
		return err
	}
	if db.readers, err = db.openPool(address(path, "query_only(1)"), readers); err != nil {
		return err
	}
	return db.openWriter(ctx, address(path, "journal_mode(WAL)", "synchronous(FULL)", "journal_size_limit(67108864)"))
}

// claim creates the folder and its files, private to this user, and locks it.
func (db *DB) claim(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	locked, err := lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return diag.T("another tct server is using it; stop that one, or choose another folder with --data",
			"另一个 tct 服务正在使用它；请先停止该服务，或用 --data 指定其他目录")
	}
	db.owned = append(db.owned, lock)
	return errors.Join(
		createIfMissing(filepath.Join(dir, ".gitignore"), gitignore),
		createIfMissing(filepath.Join(dir, databaseFile), ""))
}

func createIfMissing(path, content string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o600)
}

// address is the URI of the database at an absolute path, whatever characters it holds.
func address(path string, pragmas ...string) string {
	query := url.Values{"_pragma": append(pragmas, "busy_timeout(5000)", "temp_store(MEMORY)")}
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // a Windows path starts with its drive
	return (&url.URL{Scheme: "file", Path: rooted, RawQuery: query.Encode()}).String()
}

func (db *DB) openPool(address string, size int) (*sql.DB, error) {
	pool, err := sql.Open("sqlite", address)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	db.owned = append(db.owned, pool)
	return pool, nil
}

func migrator(pool *sql.DB) (*goose.Provider, error) {
	return goose.NewProvider(goose.DialectSQLite3, pool, migrations.Files, goose.WithDisableGlobalRegistry(true))
}

// refuseNewer looks at the schema's version through a connection that cannot write.
func refuseNewer(ctx context.Context, path string) error {
	source := address(path, "query_only(1)")
	// Closing would fold a crash's log into the database. With no log, a read-only connection would leave one.
	if _, err := os.Stat(path + "-wal"); err == nil {
		source += "&mode=ro"
	}
	pool, err := sql.Open("sqlite", source)
	if err != nil {
		return err
	}
	defer pool.Close()
	var migrated bool
	err = pool.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = ?`, goose.DefaultTablename).Scan(&migrated)
	if err != nil || !migrated {
		return err
	}
	provider, err := migrator(pool)
	if err != nil {
		return err
	}
	found, known, err := provider.GetVersions(ctx)
	if err == nil && found > known {
		return diag.T("a newer tct wrote its database (schema %d; this version knows %d); upgrade tct, or choose another folder with --data",
			"其中的数据库由更新版本的 tct 写入（结构版本 %d，当前版本支持 %d）；请升级 tct，或用 --data 指定其他目录", found, known)
	}
	return err
}

func (db *DB) openWriter(ctx context.Context, address string) error {
	pool, err := db.openPool(address, 1)
	if err != nil {
		return err
	}
	provider, err := migrator(pool)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	db.writer = startWriter(conn)
	db.owned = append(db.owned, db.writer)
	return nil
}
