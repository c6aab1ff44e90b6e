package runs

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"tct/internal/events"
	"tct/internal/store"
	"tct/internal/suite"
)

// Options are what a runner works with.
type Options struct {
	DB  *store.DB
	Bus *events.Bus
	Log *slog.Logger
	// Paths are the files and folders of suites, and Suite how to run one.
	Paths []string
	Suite suite.Options
}

// A Runner queues runs and reads them back. Its methods may be called concurrently.
type Runner struct {
	options Options
	shelf   shelf
	wake    chan struct{}

	mu     sync.Mutex
	lastID int64
	// queue holds at most one job for each suite, and the first may be running.
	queue []*job
}

type job struct {
	// id is the run's. Others may read it while the job runs, and run they may not.
	id   int64
	file *File
	run  *Run
	// cancel is nil until the job starts.
	cancel context.CancelCauseFunc
}

var errCancelled = errors.New("cancelled")

// Open returns a runner, having marked the runs that an earlier process left unfinished as interrupted.
func Open(ctx context.Context, options Options) (*Runner, error) {
	r := &Runner{options: options, shelf: shelf{paths: options.Paths}, wake: make(chan struct{}, 1)}
	err := options.DB.Write(ctx, store.Change{Apply: func(tx *store.Tx) error {
		_, err := tx.Exec(`UPDATE suite_runs SET status = 'interrupted' WHERE status IN ('pending', 'running')`)
		return err
	}})
	if err != nil {
		return nil, err
	}
	return r, options.DB.Read(ctx, func(row store.Row) error { return row.Scan(&r.lastID) }, `SELECT coalesce(max(id), 0) FROM suite_runs`)
}

// Start queues a run of each suite that has none waiting or running.
func (r *Runner) Start(ctx context.Context, files ...*File) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, file := range files {
		if slices.ContainsFunc(r.queue, func(j *job) bool { return j.file.absolute == file.absolute }) {
			continue
		}
		r.lastID++
		run := &Run{ID: r.lastID, Suite: file.absolute, Status: Pending, CreatedAt: time.Now(), Total: file.Cases, Changes: map[Change]int{}}
		if err := r.save(ctx, run, nil); err != nil {
			return err
		}
		r.queue = append(r.queue, &job{id: run.ID, file: file, run: run})
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
	return nil
}

// Cancel stops the run with this id, or all for 0. A run that has ended stays as it is.
func (r *Runner) Cancel(ctx context.Context, id int64) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = slices.DeleteFunc(r.queue, func(j *job) bool {
		if id != 0 && j.id != id {
			return false
		}
		if j.cancel != nil {
			j.cancel(errCancelled)
			return false
		}
		j.run.Status = Cancelled
		err = errors.Join(err, r.save(context.WithoutCancel(ctx), j.run, nil))
		return true
	})
	return err
}

// Run works through the queue until ctx ends, and returns once the run in hand is stored as interrupted.
func (r *Runner) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if !r.runFirst(ctx) {
			select {
			case <-r.wake:
			case <-ctx.Done():
			}
		}
	}
}

// runFirst reports whether there was a job to run.
func (r *Runner) runFirst(ctx context.Context) bool {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	r.mu.Lock()
	if len(r.queue) == 0 {
		r.mu.Unlock()
		return false
	}
	j := r.queue[0]
	j.cancel = cancel
	r.mu.Unlock()

	r.execute(ctx, j)

	// Both under the lock, so that whoever sees the run end can start the next.
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = r.queue[1:]
	if err := r.save(context.WithoutCancel(ctx), j.run, nil); err != nil {
		r.options.Log.Error("storing a suite's run", "suite", j.file.Path, "error", err)
	}
	return true
}
