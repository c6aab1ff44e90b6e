package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

func (t *terminal) printJSON(value any) error {
	_, err := t.stdout.Write(append(document.Marshal(value, jsontext.WithIndent("  ")), '\n'))
	return err
}

// say writes for people. What tools and models wrote cannot move the cursor or recolour the terminal.
func say(w io.Writer, format string, args ...any) {
	_, _ = io.WriteString(w, printable(fmt.Sprintf(format, args...)))
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return -1
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func firstLine(text string, limit int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return diag.Clip(line, limit)
}

// warnUnavailable names each tool that was tried and cannot run, and what was left out of the others.
func (t *terminal) warnUnavailable(catalog *registry.Catalog) {
	for _, tool := range catalog.Tools {
		if !tool.Unavailable.IsZero() && !tool.Loading {
			say(t.stderr, "tct: %s\n", tool.Failure().Message)
		}
		for _, warning := range tool.Warnings {
			say(t.stderr, "tct: warning: %s\n", warning)
		}
	}
}

// A progressBar redraws one line on a terminal, and elsewhere writes a line for each tenth.
type progressBar struct {
	w       io.Writer
	redraws bool

	mu      sync.Mutex
	percent float64
	shown   int
}

func newProgressBar(w io.Writer) *progressBar {
	return &progressBar{w: w, redraws: isTerminal(w), shown: -1}
}

func (p *progressBar) update(percent float64, message string) {
	const width = 20
	p.mu.Lock()
	defer p.mu.Unlock()
	if percent >= 0 {
		p.percent = min(percent, 100)
	}
	filled, tenth := int(p.percent*width/100), int(p.percent/10)
	line := fmt.Sprintf("[%s%s] %3.0f%% %s", strings.Repeat("#", filled), strings.Repeat("-", width-filled), p.percent, printable(firstLine(message, 50)))
	if p.redraws {
		fmt.Fprint(p.w, "\r\x1b[K", line)
	} else if tenth != p.shown {
		fmt.Fprintln(p.w, line)
	}
	p.shown = tenth
}

func (p *progressBar) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.redraws && p.shown >= 0 {
		fmt.Fprint(p.w, "\r\x1b[K")
	}
}
