package parser

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"tct/internal/diag"
	"tct/internal/document"
)

const aioUnknownCommand = "unknown_command"

// aioScan finds blocks as AIO Hub does: outside code, each up to the first end marker of its kind.
func (s *dialectScan) aioScan() {
	text := s.text
	ticks, angles := findByte(text, '`'), findByte(text, '<')
	for at := 0; ; {
		if at = min(ticks.next(at), angles.next(at)); at == len(text) {
			return
		}
		if text[at] == '`' {
			end := aioCodeEnd(text, at)
			if strings.Contains(text[at:end], "<") {
				s.hidden = append(s.hidden, span(at, end))
			}
			at = end
			continue
		}
		start := marker{escape: strings.HasPrefix(text[at:], escapeStartMarker)}
		if !strings.HasPrefix(text[at:], start.spelling()) {
			at++
			continue
		}
		start.Span = span(at, at+len(start.spelling()))
		length := strings.Index(text[start.End:], start.closer())
		if length < 0 {
			s.unclosed = start.Span
			return
		}
		at = start.End + length + len(start.closer())
		s.blocks = append(s.blocks, s.aioBlock(start, start.End+length))
	}
}

// aioCodeEnd returns the offset after the code that the backtick at open starts, or after that backtick.
// Unlike Markdown, AIO Hub pairs single backticks, and ends a fence after exactly three.
func aioCodeEnd(text string, open int) int {
	const fence = "```"
	if strings.HasPrefix(text[open:], fence) && aioStartsLine(text, open) {
		for at := open + len(fence); ; at++ {
			i := strings.Index(text[at:], fence)
			if i < 0 {
				return len(text)
			}
			if at += i; aioStartsLine(text, at) {
				return at + len(fence)
			}
		}
	}
	if i := strings.IndexAny(text[open+1:], "`\r\n"); i > 0 && text[open+1+i] == '`' {
		return open + i + 2
	}
	return open + 1
}

func aioStartsLine(text string, at int) bool {
	for indent := 0; indent < 3 && at > 0 && text[at-1] == ' '; indent++ {
		at--
	}
	return at == 0 || text[at-1] == '\n'
}

// aioBlock reads the fields between a start marker and the end marker at end.
func (s *dialectScan) aioBlock(start marker, end int) dialectBlock {
	body := aioBody{text: s.text[start.End:end], offset: start.End}
	body.readEscaped()
	rest := body.readPlain()
	open, isOpen := body.openKey(rest)
	isRepeat := isOpen && body.has(open) // the first value wins, so this one need not close

	b := dialectBlock{Span: span(start.Start, end+len(start.closer())), start: start.Span}
	whole := dialectCall{
		id:   cmp.Or(dialectTrim(body.get(idKey).value), s.nextID()),
		tool: body.get(toolKey).trimmed(), method: body.get(commandKey).trimmed(),
	}
	hasCommand := whole.method.value != "" || slices.ContainsFunc(body.list, dialectField.startsCall)
	var groups []*aioGroup
	whole.arguments, groups = aioGroups(body.list)
	b.calls = []dialectCall{whole}

	var fault diag.Diagnostic
	switch {
	case isOpen && !isRepeat:
		fault = aioUnclosedValue(body.text[open.Start:open.End], body.place(open))
	case !isOpen && rest.Start < rest.End && body.masked[rest.Start] != ',':
		fault = aioTrailingText(body.text[rest.Start:rest.End], body.place(rest))
	case whole.tool.value == "":
		fault = s.noToolName(start.Span)
	case !hasCommand:
		fault = aioNoCommand(start.Span)
	case aioSize(whole.arguments)*len(groups) > maxBatchGrowth*(b.End-b.Start):
		fault = batchTooLarge(start, len(groups))
	default:
		if len(groups) > 0 {
			b.calls = aioSplit(whole, groups)
		}
		return b
	}
	b.fault = new(fault)
	return b
}

// An aioBody is the text between a block's markers, being read into fields.
type aioBody struct {
	dialectFields
	// masked is text with spaces in place of each ESCAPE and exp field.
	text, masked string
	offset       int
}

func (b *aioBody) place(s diag.Span) diag.Span { return span(b.offset+s.Start, b.offset+s.End) }

func (b *aioBody) field(key, value diag.Span) dialectField {
	return dialectField{field{b.text[key.Start:key.End], b.place(key), b.place(value)}, aioValue(b.text[value.Start:value.End])}
}

// readEscaped takes the ESCAPE fields and then the exp fields, wherever they stand.
func (b *aioBody) readEscaped() {
	var masked []byte
	for _, pair := range [...]*fencePair{escapeFences, expFences} {
		for key, value, ok := aioField(b.text, 0, pair); ok; key, value, ok = aioField(b.text, value.End+len(pair.close), pair) {
			b.set(b.field(key, value))
			if masked == nil {
				masked = []byte(b.text)
			}
			for i := key.Start; i < value.End+len(pair.close); i++ {
				masked[i] = ' '
			}
		}
	}
	b.masked = cmp.Or(string(masked), b.text)
}

// readPlain takes the plain fields, and returns the text after the last one without its white space.
func (b *aioBody) readPlain() diag.Span {
	for at := 0; ; {
		key, value, ok := aioField(b.masked, at, plainFences)
		if !ok {
			return trimSpan(b.masked, span(at, len(b.masked)), isDialectSpace)
		}
		at = value.End + len(plainClose)
		if b.masked[key.Start:at] != b.text[key.Start:at] { // the value is read again without the mask, so it may end sooner
			if _, unmasked, ok := aioField(b.text[:at], key.Start, plainFences); ok {
				value = unmasked
			}
		}
		if !b.has(key) {
			b.set(b.field(key, value))
		}
	}
}

func (b *aioBody) has(key diag.Span) bool {
	name := b.text[key.Start:key.End]
	_, taken := b.find(name)
	return taken || aioInherited[name]
}

// aioInherited holds the names that every JavaScript object has, which AIO Hub takes for repeated keys.
var aioInherited = map[string]bool{
	"constructor": true, "hasOwnProperty": true, "isPrototypeOf": true, "propertyIsEnumerable": true,
	"toLocaleString": true, "toString": true, "valueOf": true, "__proto__": true,
	"__defineGetter__": true, "__defineSetter__": true, "__lookupGetter__": true, "__lookupSetter__": true,
}

// openKey returns the key of the first value that opens in rest.
func (b *aioBody) openKey(rest diag.Span) (first diag.Span, found bool) {
	for _, pair := range [...]*fencePair{plainFences, escapeFences, expFences} {
		if key, _, ok := aioLabel(b.masked[:rest.End], rest.Start, pair); ok && (!found || key.Start < first.Start) {
			first, found = key, true
		}
	}
	return first, found
}

// aioLabel finds the first key that is followed by a pair's opening fence, and where its value starts.
func aioLabel(text string, from int, pair *fencePair) (key diag.Span, valueStart int, ok bool) {
	for {
		open := dialectIndex(text, from, len(text), pair.open)
		if open < 0 {
			return key, 0, false
		}
		key, from = dialectKey(AIO, text, from, open), open+len(pair.open)
		if key.Start < key.End {
			return key, from, true
		}
	}
}

func aioField(text string, from int, pair *fencePair) (key, value diag.Span, ok bool) {
	if key, value.Start, ok = aioLabel(text, from, pair); ok {
		value.End = dialectIndex(text, value.Start, len(text), pair.close)
	}
	return key, value, ok && value.End >= 0
}

// aioValue decodes a value, in which AIO Hub takes a doubled backslash as a sign of JSON escaping.
func aioValue(value string) string {
	for range 2 { // once with the whole reply, and once more by itself
		value = strings.ReplaceAll(value, "\r\n", "\n")
	}
	if !strings.Contains(value, `\\`) {
		return value
	}
	if value[0] == '"' && value[len(value)-1] == '"' {
		var decoded string
		if json.Unmarshal([]byte(value), &decoded, document.Lenient) == nil {
			return decoded
		}
	}
	return strings.ReplaceAll(value, `\\`, `\`)
}

// An aioGroup is the fields whose keys end in the same digits, which are cut from the keys.
type aioGroup struct {
	dialectFields
	index  string
	number float64
}

// aioGroups returns the arguments that end in no digit, and the others by index, in the order that they run.
func aioGroups(fields []dialectField) (shared []dialectField, groups []*aioGroup) {
	byIndex := map[string]*aioGroup{}
	shared = fields[:0]
	for _, f := range fields {
		cut := max(len(strings.TrimRight(f.key, "0123456789")), 1)
		index := f.key[cut:]
		if index == "" {
			if !isReserved(f.key) {
				shared = append(shared, f)
			}
			continue
		}
		if byIndex[index] == nil {
			number, _ := strconv.ParseFloat(index, 64) // too many digits give infinity, as in JavaScript
			byIndex[index] = &aioGroup{index: index, number: number}
			groups = append(groups, byIndex[index])
		}
		f.key = f.key[:cut]
		byIndex[index].set(f)
	}
	slices.SortStableFunc(groups, func(a, b *aioGroup) int {
		return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.rank(), b.rank()))
	})
	return shared, groups
}

// rank puts 1 before 01, since JavaScript lists an object's array indexes before its other keys.
func (g *aioGroup) rank() int {
	if (g.index == "0" || g.index[0] != '0') && g.number < math.MaxUint32 {
		return 0
	}
	return 1
}

func aioSize(fields []dialectField) (size int) {
	for _, f := range fields {
		size += f.valueSpan.End - f.keySpan.Start
	}
	return size
}

// aioSplit makes a call of each group, on top of whole, which holds what they share.
func aioSplit(whole dialectCall, groups []*aioGroup) []dialectCall {
	calls := make([]dialectCall, len(groups))
	for i, group := range groups {
		call := dialectCall{id: whole.id + "_" + group.index, tool: whole.tool, method: group.get(commandKey).trimmed()}
		if call.method.value == "" {
			call.method = whole.method
			call.method.value = cmp.Or(whole.method.value, aioUnknownCommand)
		}
		var arguments dialectFields
		for _, f := range slices.Concat(whole.arguments, group.list) {
			if f.key != commandKey {
				arguments.set(f)
			}
		}
		call.arguments = arguments.list
		calls[i] = call
	}
	return calls
}
