package suite

import (
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/sandbox"
)

// A Trace is all that happened in one run of one case.
type Trace struct {
	ID   string `json:"id"`
	Case string `json:"case"`
	// Trigger is the door that started the run, and User what the model was asked.
	Trigger    string    `json:"trigger"`
	User       string    `json:"user,omitempty"`
	StartedAt  time.Time `json:"startedAt"`
	DurationMs float64   `json:"durationMs"`
	Turns      []*Turn   `json:"turns"`
	// Answer is nil if the model never gave one.
	Answer *string `json:"answer,omitzero"`
}

// A Turn is one reply of the model, or one step of a chain, with the calls that it made.
type Turn struct {
	// Reply is the raw text that was parsed, and Say the model's own words.
	Reply string `json:"reply,omitempty"`
	Say   string `json:"say,omitempty"`
	// Diagnostics are all that the parser noticed, of calls that did not run too.
	Diagnostics []diag.Diagnostic `json:"diagnostics,omitempty"`
	Calls       []*Call           `json:"calls"`
	// LatencyMs is the wait for the reply, where it came over HTTP.
	LatencyMs float64 `json:"latencyMs,omitzero"`
	Tokens    Tokens  `json:"tokens,omitzero"`
}

// A Call is one call of a turn. Its result went back under ID.
type Call struct {
	ID string `json:"id"`
	// Name is as the model wrote it, and Raw the arguments before coercion.
	Name string          `json:"name"`
	Raw  *document.Value `json:"raw"`
	// StartMs counts from the start of the case.
	StartMs float64         `json:"startMs"`
	Result  *sandbox.Result `json:"result"`

	turn int
	// data is Result.Data, once it has been read.
	data *document.Value
	// sentBack is the text that an agent gave the model as the result, and unseen what its requests cannot show.
	sentBack *document.Value
	unseen   []string
}

// Calls returns every call, in order.
func (t *Trace) Calls() (calls []*Call) {
	for i, turn := range t.Turns {
		for _, call := range turn.Calls {
			call.turn, calls = i, append(calls, call)
		}
	}
	return calls
}

// Data returns the result's data, which is null if there is none.
func (c *Call) Data() *document.Value {
	if c.data == nil {
		if c.data, _ = document.ParseJSON(string(c.Result.Data)); c.data == nil {
			c.data = document.NewNull()
		}
	}
	return c.data
}

// Text returns the result as a model reads it.
func (c *Call) Text() string {
	if c.Result.Success {
		return c.Data().Plain()
	}
	return c.Result.Error.EN
}

// Summary returns the call on one line.
func (c *Call) Summary() string {
	outcome := string(c.Result.Status)
	if c.Result.Code != "" && string(c.Result.Code) != outcome {
		outcome += " (" + string(c.Result.Code) + ")"
	}
	if c.Result.Mocked {
		outcome += ", mocked"
	}
	return diag.Clip(c.Result.Name, 100) + " " + diag.Clip(c.Result.Arguments.String(), 200) + " → " + outcome
}

func (t *Trace) sinceStart() float64 { return sandbox.Milliseconds(time.Since(t.StartedAt)) }

// mask takes the secrets out, once the assertions have seen the real values.
func (t *Trace) mask(secrets *sandbox.Secrets) {
	t.User = secrets.Mask(t.User)
	if t.Answer != nil {
		t.Answer = new(secrets.Mask(*t.Answer))
	}
	for _, turn := range t.Turns {
		turn.Reply, turn.Say = secrets.Mask(turn.Reply), secrets.Mask(turn.Say)
		for i, d := range turn.Diagnostics {
			turn.Diagnostics[i].Message, turn.Diagnostics[i].Fix = secrets.MaskText(d.Message), secrets.MaskText(d.Fix)
		}
		for _, call := range turn.Calls {
			call.ID, call.Name = secrets.Mask(call.ID), secrets.Mask(call.Name)
			call.Raw, call.Result, call.data = secrets.MaskValue(call.Raw), secrets.MaskResult(call.Result), nil
		}
	}
}
