package document

import (
	"context"
	"errors"
	"io"
	"runtime"
	"strings"

	"go.yaml.in/yaml/v3"

	"tct/internal/diag"
)

// The library builds a document's whole tree, at some 30 times the size of its text, before it returns any of it.
// So a long list under a top-level key is given to it as short documents, which are converted as they come.
const pieceBytes = 32 << 10

// pieceOpening puts the rest of a list under a key again, so that further top-level keys can follow it.
const pieceOpening = "---\n.:\n"

// mostStreams are as many decoders as one converter keeps up with.
const mostStreams = 4

// A cut is the offset of a line that seems to begin an item, with the offset of its list's first dash.
type cut struct{ offset, list int }

// cutLists returns cuts that are at least size bytes apart. It goes by the look of the lines alone.
func cutLists(text string, size int) (cuts []cut) {
	offset, last, list, indent := 0, 0, -1, 0
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " ")
		depth, isItem := len(line)-len(content), strings.HasPrefix(content, "- ")
		switch {
		case line[0] == '%' || line[0] == '<': // a directive or a merge would hold for one piece only
			return nil
		case isItem && list < 0:
			list, indent = offset+depth, depth
		case isItem && depth == indent && offset-last >= size:
			cuts, last = append(cuts, cut{offset, list}), offset
		case !isItem && !strings.ContainsAny(line[:1], " #\r\n"):
			list = -1
		}
		offset += len(line)
	}
	return cuts
}

// parseInPieces returns what [parseWhole] would, or nil if there is no cut, a cut proves to be
// somewhere else than between two items, or the text has a fault, which is for [parseWhole] to explain.
func parseInPieces(text string, cuts []cut) *Value {
	if len(cuts) == 0 {
		return nil
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	streams, c := startStreams(ctx, text, cuts), newYAMLConverter(text)
	first := <-streams[0]
	if !isPlainObject(first) {
		return nil
	}
	root, err := c.convert(first.Content[0])
	if err != nil || len(root.Members) == 0 {
		return nil
	}
	for i, at := range cuts {
		// A list with an anchor or a tag starts at that, and so is never continued.
		list, piece := root.Members[len(root.Members)-1].Value, <-streams[(i+1)%len(streams)]
		if list.Kind != Array || list.Span.Start != at.list || !isPlainObject(piece) {
			return nil
		}
		c.offset, c.at = at.offset, diag.Position{Line: piece.Line + strings.Count(pieceOpening, "\n"), Column: 1}
		members, err := c.members(piece.Content[0])
		if err != nil || len(members) == 0 {
			return nil
		}
		list.Items, root.Members = append(list.Items, members[0].Value.Items...), append(root.Members, members[1:]...)
	}
	for _, stream := range streams {
		if _, more := <-stream; more {
			return nil
		}
	}
	if len(root.Index()) < len(root.Members) {
		return nil
	}
	return root
}

// isPlainObject reports whether a document is an object with its keys at the margin and no anchor.
func isPlainObject(document *yaml.Node) bool {
	if document == nil {
		return false
	}
	root := document.Content[0]
	return root.Kind == yaml.MappingNode && root.Column == 1 && root.Anchor == ""
}

// startStreams deals the pieces in turn to decoders that work side by side.
func startStreams(ctx context.Context, text string, cuts []cut) []chan *yaml.Node {
	count := min(runtime.GOMAXPROCS(0), mostStreams)
	if strings.Contains(text, "&") && strings.Contains(text, "*") { // an alias finds only the anchors of its own stream
		count = 1
	}
	pieces, start := make([][]io.Reader, count), 0
	for i, at := range cuts {
		this, next := i%count, (i+1)%count
		pieces[this] = append(pieces[this], strings.NewReader(text[start:at.offset]))
		pieces[next], start = append(pieces[next], strings.NewReader(pieceOpening)), at.offset
	}
	last := len(cuts) % count
	pieces[last] = append(pieces[last], strings.NewReader(text[start:]))
	streams := make([]chan *yaml.Node, count)
	for i := range streams {
		streams[i] = make(chan *yaml.Node, 1)
		go sendDocuments(ctx, yaml.NewDecoder(io.MultiReader(pieces[i]...)), streams[i])
	}
	return streams
}

// sendDocuments sends nil for a fault, and closes the stream at its end.
func sendDocuments(ctx context.Context, decoder *yaml.Decoder, stream chan<- *yaml.Node) {
	defer close(stream)
	for {
		node := new(yaml.Node)
		if err := decoder.Decode(node); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			node = nil
		}
		select {
		case stream <- node:
		case <-ctx.Done():
			return
		}
		if node == nil {
			return
		}
	}
}
