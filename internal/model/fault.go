package model

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"tct/internal/diag"
	"tct/internal/document"
)

// A fault is what goes wrong with the first requests for a turn.
type fault struct {
	Status          *int           `json:"status"`
	RetryAfter      *time.Duration `json:"retryAfter"`
	Delay           time.Duration  `json:"delay"`
	Cut             bool           `json:"cut"`
	BrokenArguments bool           `json:"brokenArguments"`
	Times           *int           `json:"times"`
}

func (t *Turn) readFault(file *document.File) error {
	f := &fault{}
	status, notNumber := strconv.Atoi(t.Fault.Plain())
	switch {
	case t.Fault.Type() <= document.Null && t.Times != nil:
		return file.Error(t.At.Get("times"), diag.T(`"times" counts a "fault", and this turn has none`, `"times" 是 "fault" 的次数，但这一轮没有 "fault"`))
	case t.Fault.Type() <= document.Null:
		return nil
	case t.Fault.Kind == document.Object:
		if err := file.Decode(t.Fault, f); err != nil {
			return err
		}
	case notNumber == nil:
		f.Status = &status
	default:
		f.Cut, f.BrokenArguments = t.Fault.Str() == "cut", t.Fault.Str() == "brokenArguments"
	}
	if wrong := f.check(t); !wrong.IsZero() {
		return file.Error(t.Fault, wrong)
	}
	f.Times = cmp.Or(f.Times, t.Times, new(1))
	if f.Status != nil && *f.Status == http.StatusTooManyRequests {
		f.RetryAfter = cmp.Or(f.RetryAfter, new(time.Second))
	}
	t.fault = f
	return nil
}

func (f *fault) check(t *Turn) diag.Text {
	switch times := cmp.Or(f.Times, t.Times); {
	case f.Status == nil && f.RetryAfter != nil:
		return diag.T(`"retryAfter" needs a "status"`, `"retryAfter" 需要配合 "status"`)
	case f.Status == nil && f.Delay == 0 && !f.Cut && !f.BrokenArguments:
		return diag.T(`a fault is a status such as 429, "cut", "brokenArguments", or an object that sets one of them or "delay"`,
			`故障应为 429 之类的状态码、"cut"、"brokenArguments"，或设置了其中之一或 "delay" 的对象`)
	case f.Status != nil && (*f.Status < 400 || *f.Status > 599):
		return diag.T("a fault's status is from 400 to 599, not %d", "故障的状态码应在 400 到 599 之间，而不是 %d", *f.Status)
	case f.Status != nil && (f.Cut || f.BrokenArguments):
		return diag.T(`a fault with a "status" sends no answer to cut or break`, `带 "status" 的故障不发送回答，因此无法截断或破坏它`)
	case f.BrokenArguments && len(t.Calls) == 0:
		return diag.T(`"brokenArguments" needs a turn with "calls"`, `"brokenArguments" 需要这一轮带有 "calls"`)
	case f.Times != nil && t.Times != nil:
		return diag.T(`give "times" in the fault or on the turn, not in both`, `"times" 只能写在故障里或这一轮上，不能两处都写`)
	case times != nil && *times < 1:
		return diag.T(`"times" is at least 1`, `"times" 至少为 1`)
	}
	return diag.Text{}
}

// nextFault returns the fault that a request for this turn gets, which is zero once it is used up.
func (e *Endpoint) nextFault(turn int) fault {
	f := e.Turns[turn].fault
	if f == nil || e.asked[turn].Add(1) > int64(*f.Times) {
		return fault{}
	}
	return *f
}

// announceRetry sets the standard header, which counts whole seconds, and the finer one that the SDKs prefer.
func (f *fault) announceRetry(header http.Header) {
	if f.RetryAfter != nil {
		header.Set("Retry-After", strconv.FormatInt(int64((*f.RetryAfter+time.Second-1)/time.Second), 10))
		header.Set("Retry-After-Ms", strconv.FormatInt(max(f.RetryAfter.Milliseconds(), 1), 10))
	}
}
