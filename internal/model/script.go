// Package model owns scripted and live models, and the endpoint that serves them in the providers' APIs.
package model

import (
	"cmp"
	"fmt"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// A Turn is one answer of a scripted model.
type Turn struct {
	Calls []Call `json:"calls" jsonschema_description:"The tools that the model calls in this turn."`
	// Say is never searched for calls.
	Say   *string `json:"say" jsonschema_description:"The model's words. ${result} quotes the last result."`
	Reply *string `json:"reply" jsonschema_description:"Raw text in any format that the parser reads."`
	// Fault and Times are as written. [CheckTurns] reads them.
	Fault *document.Value `json:"fault" jsonschema_description:"What goes wrong before an agent gets this turn: a status such as 429, cut, brokenArguments, or an object with status, retryAfter, delay, cut, brokenArguments and times."`
	Times *int            `json:"times" jsonschema:"minimum=1" jsonschema_description:"How many requests for this turn get the fault; default 1."`

	// Verbatim leaves ${result} in Say as it is.
	Verbatim bool            `json:"-"`
	At       *document.Value `json:"-" document:"self"`

	fault *fault
}

// A Call is one scripted call.
type Call struct {
	Name      string          `json:"name" jsonschema:"required"`
	Arguments *document.Value `json:"arguments" jsonschema_description:"An object, or the raw text of one, which may be broken."`
	ID        string          `json:"id"`

	At *document.Value `json:"-" document:"self"`
}

// ReadScript reads a file that holds "turns". An error names the file and the line.
func ReadScript(path string) ([]Turn, error) {
	file, err := document.Read(path)
	if err != nil {
		return nil, err
	}
	var script struct {
		Turns []Turn `json:"turns"`
	}
	if file.Root.Type() == document.Object {
		if err := file.Decode(file.Root, &script); err != nil {
			return nil, err
		}
	}
	if len(script.Turns) == 0 {
		return nil, file.ErrorAt(0, diag.T(`a script needs "turns", with at least one turn`, `脚本需要 "turns"，且至少包含一轮`))
	}
	return script.Turns, CheckTurns(file, script.Turns)
}

// CheckTurns refuses a script with a turn that is empty, says two things or has a wrong fault, and gives each call an id.
func CheckTurns(file *document.File, turns []Turn) error {
	for i, turn := range turns {
		structured := len(turn.Calls) > 0 || turn.Say != nil
		if structured == (turn.Reply != nil) {
			return file.Error(turn.At, diag.T(`a turn needs "calls" or "say", or else "reply" alone`, `每一轮需要 "calls" 或 "say"，或者只写 "reply"`))
		}
		for j, call := range turn.Calls {
			if call.At.Get("name") == nil {
				return file.Error(call.At, diag.T(`a call needs a "name"`, `调用需要 "name"`))
			}
			turn.Calls[j].ID = cmp.Or(call.ID, fmt.Sprintf("call_%d_%d", i+1, j+1))
		}
		if err := turns[i].readFault(file); err != nil {
			return err
		}
	}
	return nil
}

// Words returns what the turn says, given the text of the last result.
func (t *Turn) Words(lastResult func() string) string {
	switch {
	case t.Say == nil:
		return ""
	case !t.Verbatim && strings.Contains(*t.Say, "${result}"):
		return strings.ReplaceAll(*t.Say, "${result}", lastResult())
	default:
		return *t.Say
	}
}

// ArgumentText returns the arguments as a model writes them.
func (c *Call) ArgumentText() string {
	if c.Arguments.Type() <= document.Null {
		return "{}"
	}
	return c.Arguments.Plain()
}

// Raw returns the text to parse for the turn's calls: its reply, or its calls as an OpenAI message.
func (t *Turn) Raw() string {
	if t.Reply != nil {
		return *t.Reply
	}
	if len(t.Calls) == 0 {
		return ""
	}
	raw := []byte(`{"role":"assistant","tool_calls":[`)
	for _, call := range t.Calls {
		raw = document.NewString(call.ID).Append(append(raw, `{"id":`...))
		raw = document.NewString(call.Name).Append(append(raw, `,"type":"function","function":{"name":`...))
		raw = append(document.NewString(call.ArgumentText()).Append(append(raw, `,"arguments":`...)), "}},"...)
	}
	return string(raw[:len(raw)-1]) + "]}"
}
