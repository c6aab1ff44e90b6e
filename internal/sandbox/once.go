package sandbox

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/store"
)

const keyLife = 24 * time.Hour

// ErrKeyUsed marks a refusal to run under an idempotency key.
var ErrKeyUsed = errors.New("the idempotency key is in use")

// Keys remembers for a day, across restarts, the call that was made under each idempotency key.
type Keys struct {
	DB *store.DB
	// running maps a key to a channel that closes when its holder is done.
	running sync.Map
}

// RunOnce is [Sandbox.Run] for a request that may arrive again: under the same key it gets the first result.
// The call outlives its caller, who may be back for the result; it ends with life.
func (k *Keys) RunOnce(ctx, life context.Context, s *Sandbox, key string, request Request) (result jsontext.Value, repeated bool, err error) {
	done := make(chan struct{})
	for {
		holder, held := k.running.LoadOrStore(key, done)
		if !held {
			break
		}
		select {
		case <-holder.(chan struct{}):
		case <-ctx.Done():
			return nil, false, ctx.Err()
		}
	}
	defer close(done)
	defer k.running.Delete(key)

	if method, _ := s.Registry.For(ctx, request.Name).Terse().Resolve(request.Name); method != nil {
		request.Name = method.Name // however it is spelt
	}
	if result, err = k.claim(ctx, key, fingerprint(request)); result != nil || err != nil {
		return result, true, err
	}
	ran, err := s.Run(life, request)
	if err != nil { // nothing ran, so the key is free again
		return nil, false, errors.Join(err, k.exec(life, `DELETE FROM idempotency_keys WHERE key = ?`, key))
	}
	result = document.Marshal(ran)
	// If this fails the claim stands, so the call still cannot run twice.
	_ = k.exec(life, `UPDATE idempotency_keys SET result = ? WHERE key = ?`, []byte(result), key)
	return result, false, nil
}

func fingerprint(request Request) []byte {
	arguments := request.Arguments
	if arguments.Type() <= document.Null {
		arguments = document.NewObject()
	}
	asked := document.NewArray(document.NewString(request.Name), arguments,
		document.NewBool(request.Async), document.NewBool(request.Raw), document.NewBool(request.DryRun)).JSON()
	_ = asked.Format(jsontext.ReorderRawObjects(true)) // at worst, the order of keys counts
	sum := sha256.Sum256(asked)
	return sum[:]
}

// claim returns the key's first result, or else records that its call is about to run.
func (k *Keys) claim(ctx context.Context, key string, asked []byte) (jsontext.Value, error) {
	now := time.Now()
	oldest := now.Add(-keyLife).UnixMicro()
	var first, result []byte
	err := k.DB.Read(ctx, func(row store.Row) error { return row.Scan(&first, &result) },
		`SELECT fingerprint, result FROM idempotency_keys WHERE key = ? AND created_at >= ?`, key, oldest)
	switch {
	case err != nil:
		return nil, err
	case first == nil:
		return nil, k.DB.Write(ctx, store.Change{Apply: func(tx *store.Tx) error {
			if _, err := tx.Exec(`DELETE FROM idempotency_keys WHERE created_at < ?`, oldest); err != nil {
				return err
			}
			_, err := tx.Exec(`INSERT INTO idempotency_keys (key, created_at, fingerprint) VALUES (?, ?, ?)`, key, now.UnixMicro(), asked)
			return err
		}})
	case !bytes.Equal(first, asked):
		return nil, store.Refusal(ErrKeyUsed, diag.T(
			"The Idempotency-Key %q was used for a call with another name or other arguments. Use a new key.",
			"Idempotency-Key %q 已用于名称或参数不同的调用。请使用新的键。", key))
	case result == nil:
		return nil, store.Refusal(ErrKeyUsed, diag.T(
			"The call with the Idempotency-Key %q was cut short, and may have run. Use a new key to run it again.",
			"Idempotency-Key 为 %q 的调用被中断，可能已经执行。如需再次运行，请使用新的键。", key))
	default:
		return result, nil
	}
}

func (k *Keys) exec(ctx context.Context, query string, args ...any) error {
	return k.DB.Write(context.WithoutCancel(ctx), store.Change{Apply: func(tx *store.Tx) error {
		_, err := tx.Exec(query, args...)
		return err
	}})
}
