package store

import "context"

const keptSessions = 1000

// AddSession stores the hash of a browser's sign-in. The newest 1,000 are kept.
func (db *DB) AddSession(ctx context.Context, hash []byte) error {
	return db.Write(ctx, Change{Apply: func(tx *Tx) error {
		if _, err := tx.Exec(`INSERT OR REPLACE INTO sessions (hash) VALUES (?)`, hash); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM sessions WHERE seq <= (SELECT seq FROM sessions ORDER BY seq DESC LIMIT 1 OFFSET ?)`, keptSessions)
		return err
	}})
}

// HasSession reports whether a sign-in with this hash is stored.
func (db *DB) HasSession(ctx context.Context, hash []byte) (found bool, err error) {
	err = db.Read(ctx, func(row Row) error { return row.Scan(&found) }, `SELECT count(*) FROM sessions WHERE hash = ?`, hash)
	return found, err
}
