package mcp

import (
	"bufio"
	"bytes"
	"errors"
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

func keepEnds(text []byte) []byte { return append(text[:endBytes], text[len(text)-endBytes:]...) }
