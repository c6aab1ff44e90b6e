package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tct/internal/diag"
)

// A File is a user's JSON or YAML file. The spans of its values point into Text.
type File struct {
	Path string
	Text string
	// Root is nil for a file that holds nothing.
	Root *Value
}

// DecodeText turns a file's bytes into text: UTF-8, or what a byte order mark says.
func DecodeText(data []byte) (string, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), data)
	if err != nil {
		return "", diag.T("the text is not UTF-8; save it as UTF-8", "文本不是 UTF-8 编码；请另存为 UTF-8")
	}
	return string(text), nil
}

// maxFileBytes leaves room for the traces of a large run.
const maxFileBytes = 256 << 20

// ReadBytes is [os.ReadFile] with a bound, for a path that names a dump or a device by mistake.
func ReadBytes(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: %w", path, diag.T("the file is larger than %d MiB", "文件超过了 %d MiB", maxFileBytes>>20))
	}
	return data, err
}

// ReadText reads a user's text file.
func ReadText(path string) (string, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return "", err
	}
	text, err := DecodeText(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// IsYAML reports whether a file's name says that it is YAML.
func IsYAML(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".yaml" || ext == ".yml"
}

// Read reads a file as YAML if its name says so, and otherwise as JSON with comments and trailing commas.
// An error names the file and the line.
func Read(path string) (*File, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

// Parse is [Read] for text that is already in memory.
func Parse(path, text string) (*File, error) {
	file := &File{Path: path, Text: text}
	var err error
	if IsYAML(path) {
		file.Root, err = parseYAML(text)
	} else if strings.TrimSpace(text) != "" {
		file.Root, err = ParseJSONC(text)
	}
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		return nil, file.ErrorAt(syntax.Offset, syntax.Message)
	}
	return file, err
}

// ParseJSONC is [ParseJSON] for text that people write, which may hold comments and trailing commas.
func ParseJSONC(text string) (*Value, error) {
	value, strictErr := ParseJSON(text)
	if strictErr == nil {
		return value, nil
	}
	if offset := tooDeepAt(text); offset >= 0 {
		return nil, &SyntaxError{Offset: offset, Message: diag.T("the JSON is nested more than %d levels deep", "JSON 的嵌套超过了 %d 层", maxSyntaxDepth)}
	}
	// Comments become spaces, so offsets still hold. A line comment needs a line end.
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err == nil {
		return ParseJSON(string(standard))
	}
	var line, column int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column)
	offset := min(lineStart(text, line)+column-1, len(text))
	if strict, ok := errors.AsType[*SyntaxError](strictErr); ok && (strict.Truncated || strict.Offset >= offset) {
		return nil, strictErr // the same fault, in better words
	}
	return nil, invalidJSON(text, offset, errors.Unwrap(err))
}

// maxSyntaxDepth is the bound of the JSON and YAML libraries.
const maxSyntaxDepth = 10_000

// tooDeepAt returns the offset of the first bracket past maxSyntaxDepth, or -1.
// The comment reader recurses with no bound of its own, and a stack overflow ends the program.
func tooDeepAt(text string) int {
	for offset, depth := range punctuation(text) {
		if depth > maxSyntaxDepth {
			return offset
		}
	}
	return -1
}

func lineStart(text string, line int) (offset int) {
	for each := range strings.Lines(text) {
		if line--; line <= 0 {
			break
		}
		offset += len(each)
	}
	return offset
}

// Position returns where a value of this file starts.
func (f *File) Position(v *Value) diag.Position {
	if v == nil {
		return diag.Position{Line: 1, Column: 1}
	}
	return diag.NewLocator(f.Text).Position(v.Span.Start)
}

// Error returns message as an error that names the file and the place of v.
func (f *File) Error(v *Value, message diag.Text) error {
	if v == nil {
		return f.ErrorAt(0, message)
	}
	return f.ErrorAt(v.Span.Start, message)
}

// ErrorAt returns message as an error that names the file and the place of a byte offset.
func (f *File) ErrorAt(offset int, message diag.Text) error {
	at := diag.NewLocator(f.Text).Position(offset)
	return fmt.Errorf("%s:%d:%d: %w", f.Path, at.Line, at.Column, message)
}

// PathFrom resolves a path that a file in dir names. A leading ~ is the home folder, as in a shell.
func PathFrom(dir, path string) string {
	if rest, found := strings.CutPrefix(filepath.ToSlash(path)+"/", "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Tree returns the file's value, and nil for no file.
func (f *File) Tree() *Value {
	if f == nil {
		return nil
	}
	return f.Root
}

// WriteFile replaces a user's file in one step, so that a failure leaves the old one whole. A link stays a link.
func WriteFile(path string, content []byte) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return os.WriteFile(path, content, 0o644)
	}
	return atomic.WriteFile(target, bytes.NewReader(content))
}
