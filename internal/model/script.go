// Package model owns scripted models.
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

	// Verbatim leaves ${result} in Say as it is.
	Verbatim bool            `json:"-"`
	At       *document.Value `json:"-" document:"self"`
}

// A Call is one scripted call.
type Call struct {
	Name      string          `json:"name" jsonschema:"required"`
	Arguments *document.Value `json:"arguments" jsonschema_description:"An object, or the raw text of one, which may be broken."`
	ID        string          `json:"id"`

	At *document.Value `json:"-" document:"self"`
}

// CheckTurns refuses a script with a turn that is empty or says two things, and gives each call an id.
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
