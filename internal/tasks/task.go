package tasks

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Status is where a task stands.
type Status string

// A task is pending, then running, and ends in one of the other four.
const (
	Pending   Status = "pending"
	Running   Status = "running"
	Completed Status = "completed"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
	// Interrupted means that the server stopped while the task ran.
	Interrupted Status = "interrupted"
)

// Statuses lists every status.
var Statuses = []Status{Pending, Running, Completed, Failed, Cancelled, Interrupted}

// Active reports whether the task has yet to end.
func (s Status) Active() bool { return s == Pending || s == Running }

// Retryable reports whether the task ended without completing.
func (s Status) Retryable() bool { return s == Failed || s == Cancelled || s == Interrupted }

// A Task is a call that runs in the background. Times are in UTC, and zero until they happen.
type Task struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	Status    Status         `json:"status"`
	// Progress is from 0 to 100.
	Progress float64 `json:"progress"`
	// Message is the latest progress message, or why the task failed or was interrupted.
	Message     string         `json:"message"`
	Result      jsontext.Value `json:"result"`
	RetriedFrom string         `json:"retriedFrom"`
	CreatedAt   time.Time      `json:"createdAt"`
	StartedAt   time.Time      `json:"startedAt"`
	CompletedAt time.Time      `json:"completedAt"`
	Raw         bool           `json:"raw,omitzero"`
	Origin      string         `json:"origin,omitempty"`
	// Log is the latest progress messages. Lists and events leave it out.
	Log []Line `json:"log,omitempty"`
	// Partial marks an event's task whose Arguments or Result were too large to send.
	Partial bool `json:"partial,omitzero"`
}

// MarshalJSONTo writes what is absent as null.
func (t Task) MarshalJSONTo(enc *jsontext.Encoder) error {
	type fields Task
	return json.MarshalEncode(enc, &struct {
		fields
		RetriedFrom *string    `json:"retriedFrom"`
		StartedAt   *time.Time `json:"startedAt"`
		CompletedAt *time.Time `json:"completedAt"`
	}{fields(t), orNull(t.RetriedFrom), orNull(t.StartedAt), orNull(t.CompletedAt)})
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}

// A Line is one progress message.
type Line struct {
	Time    time.Time `json:"time"`
	Percent float64   `json:"percent"`
	Message string    `json:"message"`
}

// A Submission asks for a task. The queue keeps its values, which must not be modified afterwards.
type Submission struct {
	Name string
	// Arguments are stored and shown.
	Arguments jsontext.Value
	// Unmasked is set only if Arguments had secrets masked. The [Runner] gets it in their place.
	// It stays in memory, so after a restart the task can neither run nor be retried.
	Unmasked jsontext.Value
	Raw      bool
	Origin   string
}

// An Outcome is how a run ended.
type Outcome struct {
	Result jsontext.Value
	Failed bool
	// Message is the error, when Failed.
	Message string
}

// A Runner does a task's work. It applies the time limit and returns soon after ctx ends; a panic
// fails the task. progress may be called from any goroutine and does not block. A negative or
// NaN percent keeps the last one, and so does an empty message.
type Runner func(ctx context.Context, task Task, progress func(percent float64, message string)) Outcome

// Counts says how many tasks have each status.
type Counts struct {
	Total       int `json:"total"`
	Pending     int `json:"pending"`
	Running     int `json:"running"`
	Completed   int `json:"completed"`
	Failed      int `json:"failed"`
	Cancelled   int `json:"cancelled"`
	Interrupted int `json:"interrupted"`
}

// An id is random digits, so that its start tells tasks apart, and then the task's row number,
// so that it is found without an index that every insert would touch at a random place.
const randomDigits = 12

func newID(seq int64) string {
	return fmt.Sprintf("%0*x%08x", randomDigits, rand.Uint64N(1<<(4*randomDigits)), seq)
}

// seqOf returns the row number in an id, or 0, which no row has.
func seqOf(id string) int64 {
	seq, err := strconv.ParseInt(id[min(randomDigits, len(id)):], 16, 64)
	if err != nil {
		return 0
	}
	return seq
}

// now is the time as precisely as it is stored.
func now() time.Time { return fromMicros(time.Now().UnixMicro()) }

func fromMicros(micros int64) time.Time {
	if micros == 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros).UTC()
}
