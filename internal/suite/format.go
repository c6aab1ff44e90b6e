// Package suite reads regression suites, runs their cases on a sandbox, and reports on them.
package suite

import (
	"time"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/match"
	"tct/internal/model"
)

// A Suite is one file of cases.
type Suite struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Tools       []string `json:"tools" jsonschema_description:"Further tool folders and files of definitions, relative to this file."`
	MCP         []string `json:"mcp" jsonschema_description:"Further MCP config files or URLs."`
	System      string   `json:"system" jsonschema_description:"The system prompt of every live model."`
	Setting
	Cases []*Case `json:"cases" jsonschema:"required"`

	file *document.File
}

// Setting is what a suite sets for every case, and a case for itself.
type Setting struct {
	Real         []string           `json:"real" jsonschema_description:"The tools and methods that a model may really run. Any other unmocked call is denied."`
	Mocks        map[string][]*Mock `json:"mocks" jsonschema_description:"By method. A list is used in turn, and its last one repeats."`
	Timeout      time.Duration      `json:"timeout" jsonschema_description:"The time limit of each call."`
	Agent        []string           `json:"agent" jsonschema_description:"The command of your own loop, run in the suite's folder in place of tct's."`
	AgentTimeout time.Duration      `json:"agentTimeout" jsonschema_description:"The time limit of the agent; 60s by default."`

	At *document.Value `json:"-" document:"self"`
}

// A Case is one test: a model with what is expected of it, or a chain of steps.
type Case struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	User        string          `json:"user" jsonschema_description:"What the user asks."`
	Model       *document.Value `json:"model" jsonschema_description:"A script, one item a turn, {replay: FILE} or {live: NAME}."`
	Steps       []*Step         `json:"steps" jsonschema_description:"A chain of calls, with no model."`
	Parallel    bool            `json:"parallel" jsonschema_description:"Run the calls of one turn side by side."`
	Expect      *Expect         `json:"expect"`
	Snapshot    bool            `json:"snapshot" jsonschema_description:"Compare the calls and their arguments with the stored ones."`
	Skip        bool            `json:"skip"`
	Sampling
	Setting

	start  diag.Position
	script []model.Turn
	source ModelSource
	// needed of the runs must pass.
	runs, needed int
}

// A ModelSource is a model that is not scripted in place.
type ModelSource struct {
	Replay string `json:"replay" jsonschema_description:"A trace, whose replies are played back with its results as mocks."`
	Live   string `json:"live" jsonschema_description:"A real model, from models in tct.yaml. It runs only with --live."`
	Sampling
}

// A Mock is one answer in place of a tool's.
type Mock struct {
	Return    *document.Value `json:"return" jsonschema_description:"The result's data."`
	Fail      string          `json:"fail" jsonschema_description:"Fail with this message."`
	Code      string          `json:"code" jsonschema_description:"The failure's code; tool_error by default."`
	Retryable bool            `json:"retryable"`
	Hang      bool            `json:"hang" jsonschema_description:"Never answer, so that the call times out."`
	Delay     time.Duration   `json:"delay"`
	When      *document.Value `json:"when" jsonschema_description:"Answer only calls whose arguments match."`

	At   *document.Value `json:"-" document:"self"`
	when match.Pattern
}

// A Step is one call of a chain.
type Step struct {
	ID     string          `json:"id" jsonschema_description:"Later steps refer to this one's data as $id.path. It defaults to tool."`
	Tool   string          `json:"tool" jsonschema:"required"`
	Params *document.Value `json:"params"`
	Expect *Outcome        `json:"expect"`

	At *document.Value `json:"-" document:"self"`
}

// Expect is what must hold of a whole case.
type Expect struct {
	Calls  []*ExpectedCall `json:"calls" jsonschema_description:"These calls and no others, in this order. The calls of one turn may come in any order."`
	Order  string          `json:"order" jsonschema:"enum=any,enum=strict"`
	Extra  bool            `json:"extra" jsonschema_description:"Allow further calls."`
	Count  *document.Value `json:"count" jsonschema_description:"The number of calls."`
	Never  []string        `json:"never" jsonschema_description:"Tools and methods that must not be called, even in vain."`
	Answer *document.Value `json:"answer" jsonschema_description:"The model's final words."`

	At            *document.Value `json:"-" document:"self"`
	count, answer match.Pattern
}

// An ExpectedCall is one entry of expect.calls.
type ExpectedCall struct {
	Name string `json:"name" jsonschema:"required"`
	Outcome

	// method is the full name that Name resolves to, if it does.
	method string
}

// Outcome is what must hold of one call.
type Outcome struct {
	Arguments *document.Value `json:"arguments" jsonschema_description:"After coercion."`
	Raw       *document.Value `json:"raw" jsonschema_description:"The arguments before coercion."`
	Status    *document.Value `json:"status" jsonschema_description:"success, error or denied."`
	Code      *document.Value `json:"code"`
	Error     *document.Value `json:"error" jsonschema_description:"The failure's message."`
	Mocked    *document.Value `json:"mocked"`
	Result    *document.Value `json:"result" jsonschema_description:"The result's data."`
	Within    time.Duration   `json:"within" jsonschema_description:"The longest that the call may take, without starting a process."`

	At     *document.Value `json:"-" document:"self"`
	checks []check
}
