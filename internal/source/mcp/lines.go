package mcp

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// endBytes is how much is kept of each end of an overlong line.
const endBytes = 256

// readLine returns the next line without its ending. Of one that is longer than limit it keeps only
// the two ends, and sets cut. A last line with no ending comes with the error.
func readLine(r *bufio.Reader, limit int) (line []byte, cut bool, err error) {
	for {
		var part []byte
		part, err = r.ReadSlice('\n')
		if line = append(line, part...); cut || len(line) > limit {
			line, cut = keepEnds(line), true
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimRight(line, "\r\n"), cut, err
		}
	}
}

// mostSkipped is how far past the limit a line is followed, in the hope of an end that keeps the session usable.
const mostSkipped = 128 << 20

// A lineWatch passes a stream on, and ends the session if one line of it seems endless.
type lineWatch struct {
	io.Reader
	session *session
	length  int
}

func (w *lineWatch) Read(buffer []byte) (int, error) {
	n, err := w.Reader.Read(buffer)
	if bytes.IndexByte(buffer[:n], '\n') >= 0 {
		w.length = 0
	} else if w.length += n; w.length-w.session.limit > mostSkipped {
		w.session.end(errOversized)
	}
	return n, err
}

func keepEnds(text []byte) []byte { return append(text[:endBytes], text[len(text)-endBytes:]...) }
