package parser

import (
	"regexp"
	"slices"

	"tct/internal/diag"
)

// pairingRules are what a provider demands of calls and results.
type pairingRules struct {
	// where words the place of a result.
	where diag.Text
	// toolMessages puts results in a run of messages after the call, and nextMessage in the one that follows.
	// With neither they may come at any later point.
	toolMessages, nextMessage bool
	// concurrent lets a call wait for as long as the log lasts.
	concurrent bool
	// needsID demands an id of each call, and reusesIDs lets a later turn repeat one.
	needsID, reusesIDs bool
	// textArguments means that arguments are JSON in a string.
	textArguments bool
	// check adds rules of the provider's own for a transcript.
	check func(c *conversation)
}

// A pairing matches results with the calls that await them.
type pairing struct {
	*conversation
	reply *Reply
	// waiting holds the calls that a result may answer now. The queues find them by id, by name and by order.
	waiting []*wirePart
	queues  map[pairingKey][]*wirePart
	// leaked are the indexes of calls in the last turn's text, which results answer by order.
	leaked []int
	seen   map[string]*wirePart
	// continuesStored means that earlier turns live on the server, so a result may lack its call.
	continuesStored bool
}

type pairingKey struct{ id, name string }

func (c *conversation) pair(reply *Reply) {
	p := pairing{conversation: c, reply: reply, queues: map[pairingKey][]*wirePart{}, seen: map[string]*wirePart{}}
	p.continuesStored = firstSet(c.request, "previous_response_id", "conversation") != nil
	rules := c.format.rules
	var lastTurn *wireMessage
	for _, m := range c.messages {
		if m.assistant && (rules.toolMessages || rules.nextMessage) {
			p.giveUp(lastTurn, true)
		}
		results := p.takeResults(m)
		switch {
		case m.assistant:
			lastTurn = m
			p.takeCalls(m)
		case rules.nextMessage || rules.toolMessages && results == 0:
			p.giveUp(lastTurn, !c.cutShort(m))
		}
	}
	if n := len(c.messages); n > 0 && !rules.concurrent && c.broken == nil {
		if c.messages[n-1] == lastTurn {
			p.waiting = slices.DeleteFunc(p.waiting, func(call *wirePart) bool { return call.number >= lastTurn.number })
		}
		p.giveUp(lastTurn, true)
	}
	if c.transcript && rules.check != nil {
		rules.check(c)
	}
}

// cutShort reports whether a broken paste may have lost part of a message.
func (c *conversation) cutShort(m *wireMessage) bool {
	return c.broken != nil && m == c.messages[len(c.messages)-1]
}

// giveUp ends the wait. Responses that merely follow each other in a capture owe no results.
func (p *pairing) giveUp(turn *wireMessage, faulty bool) {
	for _, call := range p.waiting {
		if !call.answered && faulty && p.transcript && (!turn.streamed || p.request != nil) {
			p.report(unansweredCall(call, p.format.rules.where))
		}
	}
	if p.waiting, p.leaked = nil, nil; len(p.queues) > 0 {
		p.queues = map[pairingKey][]*wirePart{}
	}
}

func (p *pairing) takeCalls(m *wireMessage) {
	rules := p.format.rules
	if m.alternative {
		p.seen = map[string]*wirePart{}
	}
	for _, part := range m.parts {
		for i := part.call; i < part.call+part.leaked; i++ {
			if p.reply.Calls[i].Reading != Ignored {
				p.leaked = append(p.leaked, i)
			}
		}
		if part.kind != callPart || p.isCut(part.span) {
			continue
		}
		p.waiting = append(p.waiting, part)
		if first := p.seen[part.id]; first != nil {
			repeat := repeatedID(part, first)
			if rules.reusesIDs && first.number < m.number {
				repeat.Severity = diag.Warning
			}
			p.report(repeat)
		}
		if part.id != "" {
			p.seen[part.id] = part
			p.enqueue(pairingKey{id: part.id}, part)
		} else if rules.needsID && !part.idless && p.transcript {
			p.report(missingID(part))
		}
		if part.id == "" || !rules.needsID {
			p.enqueue(pairingKey{name: part.name.Str()}, part)
			p.enqueue(pairingKey{}, part)
		}
	}
	if m.alternative {
		p.waiting = nil
	}
}

func (p *pairing) enqueue(key pairingKey, call *wirePart) {
	p.queues[key] = append(p.queues[key], call)
}

func (p *pairing) dequeue(key pairingKey) *wirePart {
	queue := p.queues[key]
	for len(queue) > 0 && queue[0].answered {
		queue = queue[1:]
	}
	if len(queue) == 0 {
		delete(p.queues, key)
		return nil
	}
	p.queues[key] = queue
	return queue[0]
}

// callFor finds the call that a result answers: by id, else by name, else by order.
func (p *pairing) callFor(result *wirePart) *wirePart {
	if result.id != "" {
		if call := p.dequeue(pairingKey{id: result.id}); call != nil {
			return call
		}
	}
	if call := p.dequeue(pairingKey{name: result.name.Str()}); call != nil && (call.id == "" || result.id == "") {
		return call
	}
	return nil
}

func (p *pairing) takeResults(m *wireMessage) (count int) {
	for _, result := range m.parts {
		if result.kind != resultPart {
			continue
		}
		count++
		call := p.callFor(result)
		switch earlier := p.seen[result.id]; {
		case call != nil:
			call.answered, p.reply.Results[result.call].Call = true, call.call
		case len(p.leaked) > 0 && result.id == "":
			p.reply.Results[result.call].Call, p.leaked = p.leaked[0], p.leaked[1:]
		case !p.transcript || p.isCut(result.span):
		case earlier != nil && earlier.answered && (len(p.waiting) > 0 && earlier.number >= p.waiting[0].number):
			p.report(secondResult(result))
		case !p.continuesStored:
			p.report(orphanResult(result, p.format.rules.where))
		}
	}
	return count
}

// checkIDs reports each call whose id breaks a provider's pattern.
func (c *conversation) checkIDs(provider string, pattern *regexp.Regexp, severity diag.Severity) {
	for _, m := range c.messages {
		for _, p := range m.parts {
			if p.kind == callPart && p.id != "" && !c.isCut(p.span) && !pattern.MatchString(p.id) {
				fault := invalidID(p, provider, pattern.String())
				fault.Severity = severity
				c.report(fault)
			}
		}
	}
}
