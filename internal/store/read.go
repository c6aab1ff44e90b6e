package store

import (
	"context"
	"database/sql"
	"errors"

	"tct/internal/diag"
)

// A Row is the current row of a query.
type Row interface {
	Scan(destinations ...any) error
}

// ErrEnough is what a visitor returns to end [DB.Read] early, with no error.
var ErrEnough = errors.New("enough rows")

// Read runs a query over what is committed and visits each row. visit must not call the DB.
func (db *DB) Read(ctx context.Context, visit func(Row) error, query string, args ...any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var source querier = db.readers
	if db.readers == nil {
		db.writer.txMu.Lock()
		defer db.writer.txMu.Unlock()
		// An interrupted connection is discarded, and this one is the database.
		source, ctx = db.writer.tx.conn, context.WithoutCancel(ctx)
	}
	err := visitRows(ctx, source, visit, query, args)
	switch {
	case err == nil || errors.Is(err, ErrEnough):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return diag.T("cannot read the database: %v", "无法读取数据库：%v", err)
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func visitRows(ctx context.Context, source querier, visit func(Row) error, query string, args []any) error {
	rows, err := source.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}
