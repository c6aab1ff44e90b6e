package parser

import (
	"strconv"

	"tct/internal/diag"
	"tct/internal/document"
)

// A conversation is what every JSON format is read into, whether it came whole or as a stream.
type conversation struct {
	*paste
	format *wireFormat
	// request is the body that holds the messages, if there is one.
	request    *document.Value
	transcript bool
	// number counts the entry that is being read, from 1.
	number      int
	messages    []*wireMessage
	diagnostics []diag.Diagnostic
	// choices are the messages of the response that is being streamed, by index.
	choices map[string]*wireMessage
	// requests tells, for each JSON-RPC id, whether it belongs to a tool call.
	requests map[string]bool
}

// A wireMessage is one turn of the assistant, or one message of anyone else.
type wireMessage struct {
	number    int
	assistant bool
	// alternative marks every choice of a response but the first.
	alternative bool
	// loose marks a turn that takes the next bare call or item too.
	loose bool
	// streamed marks a turn that is unfinished until it has ended.
	streamed, ended bool
	responseID      string
	finish          *document.Value
	usage           Usage
	parts           []*wirePart
	// named finds the part that a later chunk continues.
	named map[string]*wirePart
}

type wirePartKind uint8

const (
	textPart wirePartKind = iota
	reasoningPart
	callPart
	resultPart
)

// A wirePart is a text, a call or a result.
type wirePart struct {
	kind   wirePartKind
	number int
	span   diag.Span
	// id is what pairs a call with its result.
	id   string
	name *document.Value
	// chunks are strings to be joined: a text, or a call's arguments.
	chunks []*document.Value
	// value is a result's content, or arguments that came whole.
	value *document.Value
	// freeText marks a custom tool's call, whose input is not JSON.
	freeText bool
	// idless marks a form of call that has no id by design.
	idless bool
	// open marks a streamed call that no event has closed. cut marks one that is known to be incomplete.
	open, cut bool
	// index is the call's place in an OpenAI stream.
	index   string
	partial *partialArguments
	isError *bool
	// signed marks a Gemini call that carries a thought signature.
	signed      bool
	diagnostics []diag.Diagnostic
	// call is the index in Reply.Calls, or in Reply.Results for a result.
	call     int
	answered bool
	// leaked counts the calls that were found in a text.
	leaked int
}

func (c *conversation) report(d diag.Diagnostic) {
	if len(c.diagnostics) <= maxCalls {
		c.diagnostics = append(c.diagnostics, d)
	}
}

func (c *conversation) begin(assistant bool) *wireMessage {
	m := &wireMessage{number: c.number, assistant: assistant}
	c.messages = append(c.messages, m)
	return m
}

// looseTurn returns the assistant's turn that bare calls and items gather in.
func (c *conversation) looseTurn() *wireMessage {
	if n := len(c.messages); n > 0 && c.messages[n-1].loose && !c.messages[n-1].ended {
		return c.messages[n-1]
	}
	m := c.begin(true)
	m.loose = true
	return m
}

// choice returns the message for one choice of the current response.
func (c *conversation) choice(v *document.Value, position int) *wireMessage {
	index := strconv.Itoa(position)
	if written := firstSet(v, "index"); written != nil {
		index = written.Text
	}
	if c.choices[index] == nil {
		if c.choices == nil {
			c.choices = map[string]*wireMessage{}
		}
		c.choices[index] = c.begin(true)
		c.choices[index].alternative = len(c.choices) > 1
		if len(c.choices) == 2 {
			c.report(severalChoices(v.Span))
		}
	}
	return c.choices[index]
}

func (c *conversation) turns() (count int) {
	for _, m := range c.messages {
		if m.assistant && !m.alternative {
			count++
		}
	}
	return count
}

func (c *conversation) add(m *wireMessage, kind wirePartKind, holder *document.Value) *wirePart {
	p := &wirePart{kind: kind, number: c.number, span: holder.Span}
	m.parts = append(m.parts, p)
	return p
}

func (c *conversation) addCall(m *wireMessage, holder, id, name, arguments *document.Value) *wirePart {
	p := c.add(m, callPart, holder)
	p.id, p.name, p.value = idText(id), name, arguments
	return p
}

func (c *conversation) addResult(m *wireMessage, holder, id, content *document.Value) *wirePart {
	p := c.add(m, resultPart, holder)
	p.id, p.value = idText(id), content
	return p
}

// addText adds a string, or the texts of a list of blocks, to a message's text or reasoning.
func (c *conversation) addText(m *wireMessage, kind wirePartKind, v *document.Value) {
	for _, block := range v.List() {
		c.addText(m, kind, block.Get("text"))
		c.addText(m, reasoningPart, block.Get("thinking"))
	}
	if v.Str() == "" {
		return
	}
	key := [...]string{textPart: "text", reasoningPart: "reasoning"}[kind]
	if m.named[key] == nil {
		m.remember(key, c.add(m, kind, v))
	}
	m.named[key].chunks = append(m.named[key].chunks, v)
}

func (m *wireMessage) remember(key string, p *wirePart) {
	if m.named == nil {
		m.named = map[string]*wirePart{}
	}
	m.named[key] = p
}

// end notes why the turn ended, if a reason is given.
func (m *wireMessage) end(reason *document.Value) {
	if reason.Str() != "" {
		m.finish, m.ended = reason, true
	}
}

// extend adds a chunk of a call's arguments, which holder carries.
func (p *wirePart) extend(holder, chunk *document.Value) {
	p.span.End = max(p.span.End, holder.Span.End)
	if chunk.Str() != "" {
		p.chunks = append(p.chunks, chunk)
	}
}

// count takes token counts, each the sum of some keys. A stream's later counts replace earlier ones.
func (m *wireMessage) count(usage *document.Value, input, output []string) {
	if usage == nil {
		return
	}
	sum := func(keys []string) (total int) {
		for _, key := range keys {
			tokens, _ := strconv.Atoi(usage.Get(key).Plain()) // what is absent counts as none
			total += tokens
		}
		return total
	}
	m.usage = Usage{max(m.usage.Input, sum(input)), max(m.usage.Output, sum(output))}
}

func idText(id *document.Value) string {
	if id.Type() == document.Null {
		return ""
	}
	return id.Plain()
}
