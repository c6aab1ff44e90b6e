package suite

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tct/internal/diag"
	"tct/internal/document"
)

// ErrNotWritten marks a good case that could not be put into its file, which is then as it was.
var ErrNotWritten = errors.New("not written")

// saving keeps two saves from each adding to the same old text.
var saving sync.Mutex

// AddCase adds a case, written as a YAML list of one, after the last case of a suite file, and changes nothing else there.
// A file that is not there yet is made, and starts with the members of head.
func AddCase(path, item string, head *document.Value) error {
	item = strings.TrimRight(strings.ReplaceAll(item, "\r\n", "\n"), "\n") + "\n"
	draft, err := document.Parse("case.yaml", item)
	if err != nil {
		return err
	}
	if len(draft.Root.List()) != 1 {
		return draft.Error(draft.Root, diag.T("write one case, as a list item that starts with -", "请写一个用例，作为以 - 开头的列表项"))
	}
	added := draft.Root.Items[0]
	draft.Root = document.NewObject(document.Pair("cases", draft.Root))
	if _, err := FromFile(draft); err != nil {
		return err
	}
	saving.Lock()
	defer saving.Unlock()
	old, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		old, err = nil, os.MkdirAll(filepath.Dir(path), 0o755)
		for _, member := range head.Fields() {
			old = append(old, member.Key+": "+member.Value.String()+"\n"...)
		}
	} else if err == nil {
		err = checkWritable(path)
	}
	var changed []byte
	if err == nil {
		changed, err = withCase(path, old, item, added)
	}
	if err == nil {
		err = document.WriteFile(path, changed)
	}
	if err != nil {
		return notWritten{err}
	}
	return nil
}

type notWritten struct{ error }

func (e notWritten) Unwrap() []error { return []error{e.error, ErrNotWritten} }

// checkWritable respects a read-only file, which replacing it would not.
func checkWritable(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

func withCase(path string, old []byte, item string, added *document.Value) ([]byte, error) {
	body := bytes.TrimPrefix(old, []byte("\uFEFF"))
	before, err := document.Parse(path, string(body))
	if err != nil {
		return nil, err
	}
	cases := before.Root.Get("cases").List()
	if name := added.Get("name"); name != nil && slices.ContainsFunc(cases, func(c *document.Value) bool { return c.Get("name").Equal(name) }) {
		return nil, diag.T("%s has a case named %s already", "%s 中已有名为 %s 的用例", path, name.String())
	}
	text := insertCase(before, item)
	after, err := document.Parse(path, text)
	if err != nil || !after.Root.Equal(before.Root.With("cases", document.NewArray(append(slices.Clone(cases), added)...))) {
		return nil, diag.T("%s is laid out in a way that adding to it would disturb", "%s 的写法特殊，直接添加会破坏原有内容", path)
	}
	return slices.Concat(old[:len(old)-len(body)], []byte(text)), nil
}

// insertCase follows the file's indentation and line ends.
func insertCase(file *document.File, item string) string {
	lineStart := func(offset int) int { return strings.LastIndexByte(file.Text[:offset], '\n') + 1 }
	head, tail := file.Text, ""
	members := file.Root.Fields()
	i := slices.IndexFunc(members, func(m document.Member) bool { return m.Key == "cases" })
	if i >= 0 && i+1 < len(members) {
		// The comments and blank lines just above the next key are that key's.
		cut := lineStart(members[i+1].KeySpan.Start)
		for cut > 0 && strings.ContainsAny(file.Text[lineStart(cut-1):][:1], "#\r\n") {
			cut = lineStart(cut - 1)
		}
		head, tail = file.Text[:cut], file.Text[cut:]
	}
	var added strings.Builder
	if head != "" && !strings.HasSuffix(head, "\n") {
		added.WriteString("\n")
	}
	indent := "  "
	switch cases := file.Root.Get("cases"); {
	case cases == nil:
		added.WriteString("cases:\n")
	case len(cases.Items) > 0:
		line := file.Text[lineStart(cases.Span.Start):]
		indent = line[:len(line)-len(strings.TrimLeft(line, " "))]
		added.WriteString("\n")
	default:
		at := min(cases.Span.Start, len(head))
		head = head[:at] + strings.TrimPrefix(head[at:], "[]")
	}
	for line := range strings.Lines(item) {
		if line != "\n" {
			added.WriteString(indent)
		}
		added.WriteString(line)
	}
	if strings.Contains(file.Text, "\r\n") {
		return head + strings.ReplaceAll(added.String(), "\n", "\r\n") + tail
	}
	return head + added.String() + tail
}
