package parser

import (
	"regexp"
	"strconv"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// maxPathSteps keeps streamed arguments shallower than what a JSON reader accepts.
const maxPathSteps = 1000

var jsonPathStep = regexp.MustCompile(`^(?:\.([^.\[]+)|\['([^']*)'\]|\["([^"]*)"\]|\[(\d+)\])`)

// partialArguments builds an object from Vertex's partialArgs, each a path and a scalar or a piece of a string.
type partialArguments struct {
	root     *document.Value
	children map[partialStep]*document.Value
	texts    map[*document.Value]*strings.Builder
}

type partialStep struct {
	parent *document.Value
	key    string
}

func newPartialArguments(at diag.Span) *partialArguments {
	return &partialArguments{
		root:     &document.Value{Kind: document.Object, Span: at},
		children: map[partialStep]*document.Value{}, texts: map[*document.Value]*strings.Builder{},
	}
}

// set reports false for a piece that cannot be placed without a guess.
func (a *partialArguments) set(piece *document.Value) bool {
	node := a.walk(firstSet(piece, "jsonPath", "json_path"))
	scalar := firstSet(piece, "stringValue", "string_value", "numberValue", "number_value", "boolValue", "bool_value")
	switch {
	case node == nil || node == a.root:
		return false
	case scalar.Type() == document.String && node.Kind == document.String:
		a.texts[node].WriteString(scalar.Text)
		node.Text, node.Span.End = a.texts[node].String(), scalar.Span.End
	case node.Kind != document.Null || scalar.Type() > document.String:
		return scalar == nil && node.Kind == document.String
	case scalar != nil:
		*node, a.texts[node] = *scalar, &strings.Builder{}
		a.texts[node].WriteString(scalar.Text)
	default:
		return piece.Get("nullValue") != nil || piece.Get("null_value") != nil
	}
	return true
}

// walk returns the value at a path, which is null if it is new, or nil if the path does not fit.
func (a *partialArguments) walk(path *document.Value) *document.Value {
	rest, ok := strings.CutPrefix(path.Str(), "$")
	if !ok {
		return nil
	}
	node := a.root
	for steps := 0; rest != ""; steps++ {
		step := jsonPathStep.FindStringSubmatch(rest)
		if step == nil || steps == maxPathSteps {
			return nil
		}
		kind, key := document.Object, step[1]+step[2]+step[3]
		if step[4] != "" {
			kind, key = document.Array, step[4]
		}
		if node.Kind == document.Null {
			node.Kind = kind
		}
		child := a.children[partialStep{node, key}]
		if node.Kind != kind || child == nil && kind == document.Array && key != strconv.Itoa(len(node.Items)) {
			return nil
		}
		if child == nil {
			child = &document.Value{Kind: document.Null, Span: path.Span}
			if a.children[partialStep{node, key}] = child; kind == document.Array {
				node.Items = append(node.Items, child)
			} else {
				node.Members = append(node.Members, document.Member{Key: key, Value: child, KeySpan: path.Span})
			}
		}
		node, rest = child, rest[len(step[0]):]
	}
	return node
}
