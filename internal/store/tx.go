package store

import (
	"context"
	"database/sql"
	"errors"
)

// A Tx is the transaction that a [Change] is applied in. Each query is prepared once and
// kept, so its text must be constant.
type Tx struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
	finally    map[string]func(*Tx) error
}

func newTx(conn *sql.Conn) Tx {
	return Tx{conn: conn, statements: map[string]*sql.Stmt{}, finally: map[string]func(*Tx) error{}}
}

// Exec runs one statement and returns how many rows it changed.
func (tx *Tx) Exec(query string, args ...any) (int64, error) {
	statement, ok := tx.statements[query]
	if !ok {
		var err error
		if statement, err = tx.conn.PrepareContext(context.Background(), query); err != nil {
			return 0, err
		}
		tx.statements[query] = statement
	}
	result, err := statement.Exec(args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Finally runs upkeep just before the commit, once for all the changes that give the same name.
func (tx *Tx) Finally(name string, upkeep func(*Tx) error) {
	tx.finally[name] = upkeep
}

// run commits a batch, or rolls it back and says whether one of its changes was the cause.
func (tx *Tx) run(batch []queued) (changeFailed bool, err error) {
	if _, err = tx.Exec("BEGIN IMMEDIATE"); err == nil {
		if err = tx.apply(batch); err != nil {
			changeFailed = true
		} else {
			_, err = tx.Exec("COMMIT")
		}
	}
	if err != nil {
		_, _ = tx.Exec("ROLLBACK") // fails when SQLite has rolled back already, as on a full disk
	}
	return changeFailed, err
}

func (tx *Tx) apply(batch []queued) error {
	clear(tx.finally)
	for _, change := range batch {
		if change.Apply == nil {
			continue
		}
		if err := change.Apply(tx); err != nil {
			return err
		}
	}
	for _, upkeep := range tx.finally {
		if err := upkeep(tx); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) close() (err error) {
	for _, statement := range tx.statements {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, tx.conn.Close())
}
