package templates

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/a-h/templ"
	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

func number(n int) string { return humanize.Comma(int64(n)) }

func size(bytes int) string { return humanize.IBytes(uint64(max(bytes, 0))) }

func duration(d time.Duration) string {
	switch {
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.2f ms", float64(d)/float64(time.Millisecond))
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	default:
		return d.Round(time.Second).String()
	}
}

func milliseconds(ms float64) string { return duration(time.Duration(ms * float64(time.Millisecond))) }

// preview cuts text to what a page shows.
func preview(ctx context.Context, text string) string {
	return diag.Clip(text, viewer(ctx).PreviewBytes)
}

// previewString is the preview of a JSON string's content, at a cost that does not grow with the rest.
func previewString(ctx context.Context, quoted jsontext.Value) string {
	const longestEscape = len(`\u0000`)
	// A string that is cut short comes back as far as it goes, beside the error.
	text, _ := jsontext.AppendUnquote(nil, quoted[:min(len(quoted), longestEscape*(viewer(ctx).PreviewBytes+8))])
	return preview(ctx, string(text))
}

// previewJSON lays out as much of raw JSON as a page shows, at a cost that does not grow with the rest.
func previewJSON(ctx context.Context, raw jsontext.Value) string {
	limit := viewer(ctx).PreviewBytes
	if len(raw) <= limit {
		return diag.Clip(document.Indent(raw), 4*limit)
	}
	var out bytes.Buffer
	dec := jsontext.NewDecoder(bytes.NewReader(raw[:limit]), document.Lenient)
	enc := jsontext.NewEncoder(&out, document.Lenient, jsontext.WithIndent("  "))
	for enc.OutputOffset() < int64(limit) {
		token, err := dec.ReadToken()
		if err != nil || enc.WriteToken(token) != nil {
			break
		}
	}
	shown, read := enc.OutputOffset(), dec.InputOffset()
	// The encoder holds its output back until the value is closed.
	for enc.StackDepth() > 0 {
		if enc.WriteToken(jsontext.EndArray) != nil && enc.WriteToken(jsontext.EndObject) != nil && enc.WriteToken(jsontext.Null) != nil {
			break
		}
	}
	head := string(out.Bytes()[:min(int(shown), out.Len())])
	return diag.Clip(head+diag.Clip(string(raw[read:min(len(raw), limit+4)]), limit), limit)
}

var jsonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(:?)|-?\d[\d.eE+-]*|true|false|null`)

// highlighted colours the tokens of indented JSON.
func highlighted(text string) templ.Component {
	const mostTokens = 2000
	var out strings.Builder
	copied := 0
	for _, at := range jsonToken.FindAllStringSubmatchIndex(text[:min(len(text), 16<<10)], mostTokens) {
		class := "literal"
		if at[3] > at[2] {
			class, at[1] = "key", at[2]
		} else if text[at[0]] == '"' {
			class = "string"
		}
		fmt.Fprintf(&out, `%s<span class="%s">%s</span>`, templ.EscapeString(text[copied:at[0]]), class, templ.EscapeString(text[at[0]:at[1]]))
		copied = at[1]
	}
	return templ.Raw(out.String() + templ.EscapeString(text[copied:]))
}

// inertMarkup shows raw HTML as text and images as their description, so a result can load nothing.
type inertMarkup struct{}

func (inertMarkup) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	asText := func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		var text []byte
		switch n := node.(type) {
		case *ast.RawHTML:
			text = n.Segments.Value(source)
		case *ast.HTMLBlock:
			if text = n.Lines().Value(source); n.HasClosure() {
				text = append(text, n.ClosureLine.Value(source)...)
			}
		case *ast.Image:
			text = fmt.Appendf(nil, "[%s] ", diag.Clip(string(n.Destination), 200))
		}
		_, err := w.Write(util.EscapeHTML(text))
		return ast.WalkContinue, err
	}
	r.Register(ast.KindRawHTML, asText)
	r.Register(ast.KindHTMLBlock, asText)
	r.Register(ast.KindImage, asText)
}

var markdownEngine = goldmark.New(
	goldmark.WithExtensions(extension.Strikethrough, boundedMarkup{}),
	goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(inertMarkup{}, 1))))

func markdown(text string) templ.Component {
	var out strings.Builder
	err := markdownEngine.Convert([]byte(text), &out)
	return templ.Raw(out.String(), err)
}

var markdownSign = regexp.MustCompile("(?m)^(#{1,6} |```|\\|.+\\|$)|\\*\\*\\S")

// monogram is a tool's icon, or else its first letter.
func monogram(tool *registry.Tool) string {
	if tool.Icon != "" && len(tool.Icon) <= 16 && (len(tool.Icon) <= 2 || tool.Icon[0] > unicode.MaxASCII) {
		return tool.Icon
	}
	for _, r := range tool.Title {
		return string(unicode.ToUpper(r))
	}
	return "?"
}

func hue(id string) string { return "hue-" + strconv.Itoa(int(crc32.ChecksumIEEE([]byte(id))%6)) }

// anchor makes users' text fit for an element's id.
func anchor(kind, name string) string { return fmt.Sprintf("%s-%x", kind, name) }
