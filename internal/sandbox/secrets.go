package sandbox

import (
	"bytes"
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/schema"
)

// Masked stands in for a secret.
const Masked = "[secret]"

// Secrets are the values that must not be stored, shown or exported. The zero value has none.
type Secrets struct {
	mu    sync.Mutex
	known map[string]bool
	// spellings are longest first, so that a secret which holds another goes whole.
	spellings atomic.Pointer[[]string]
}

// Add has a value masked from now on, also where it is quoted for JSON or a URL.
func (s *Secrets) Add(value string) {
	if !process.Maskable(value) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known[value] {
		return
	}
	if s.known == nil {
		s.known = map[string]bool{}
	}
	quoted := document.NewString(value).String()
	spellings := []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), url.PathEscape(value)}
	// A log is masked line by line.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= process.MinSecretLength {
			spellings = append(spellings, line)
		}
	}
	for _, spelling := range spellings {
		s.known[spelling] = true
	}
	sorted := slices.SortedFunc(maps.Keys(s.known), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	s.spellings.Store(&sorted)
}

func (s *Secrets) list() []string {
	if list := s.spellings.Load(); list != nil {
		return *list
	}
	return nil
}

// Mask returns text without the secrets in it.
func (s *Secrets) Mask(text string) string {
	for _, secret := range s.list() {
		text = strings.ReplaceAll(text, secret, Masked)
	}
	if s.list() != nil && strings.Contains(text, ellipsis) {
		for _, secret := range s.list() {
			text = maskCut(text, secret)
		}
	}
	return text
}

const ellipsis = "…"

// maskCut masks the start of a secret where a message has cut it short.
func maskCut(text, secret string) string {
	var masked strings.Builder
	for {
		before, _, found := strings.Cut(text, secret[:process.MinSecretLength])
		if !found {
			return masked.String() + text
		}
		rest, shared := text[len(before):], process.MinSecretLength
		for shared < min(len(rest), len(secret)) && rest[shared] == secret[shared] {
			shared++
		}
		part := rest[:shared]
		if strings.HasPrefix(strings.TrimPrefix(rest[shared:], `"`), ellipsis) {
			part = Masked
		}
		masked.WriteString(before + part)
		text = rest[shared:]
	}
}

// MaskText is [Secrets.Mask] for both wordings of a message.
func (s *Secrets) MaskText(text diag.Text) diag.Text { return text.Map(s.Mask) }

// MaskValue returns v itself if it holds no secret, and otherwise a masked copy.
func (s *Secrets) MaskValue(v *document.Value) *document.Value {
	if v == nil || s.list() == nil {
		return v
	}
	raw := v.JSON()
	masked := s.MaskJSON(raw)
	if bytes.Equal(masked, raw) {
		return v
	}
	value, err := document.ParseJSON(string(masked))
	if err != nil { // two keys became one
		return document.NewString(string(masked))
	}
	return value
}

// MaskJSON masks the strings, keys and numbers of valid JSON, however they are escaped.
func (s *Secrets) MaskJSON(raw jsontext.Value) jsontext.Value {
	if s.list() == nil {
		return raw
	}
	var out jsontext.Value
	copied := 0
	for dec := jsontext.NewDecoder(bytes.NewBuffer(raw), document.Lenient); ; {
		kind := dec.PeekKind()
		if kind != '"' && kind != '0' {
			if _, err := dec.ReadToken(); err != nil {
				break
			}
			continue
		}
		scalar, err := dec.ReadValue()
		if err != nil {
			break
		}
		if len(scalar) < process.MinSecretLength {
			continue
		}
		text := []byte(scalar)
		if kind == '"' {
			text, _ = jsontext.AppendUnquote(nil, scalar)
		}
		if masked := s.Mask(string(text)); masked != string(text) {
			end := int(dec.InputOffset())
			out = document.NewString(masked).Append(append(out, raw[copied:end-len(scalar)]...))
			copied = end
		}
	}
	if out == nil {
		return raw
	}
	return append(out, raw[copied:]...)
}

// MaskResult returns a copy of a result that is fit to store and show.
func (s *Secrets) MaskResult(result *Result) *Result {
	masked := *result
	masked.Messages = s.maskMessages(result.Messages)
	if s.list() == nil {
		return &masked
	}
	masked.Attempts = each(result.Attempts, func(a Attempt) Attempt {
		a.Code, a.Error = Code(s.Mask(string(a.Code))), s.MaskText(a.Error)
		return a
	})
	masked.Media = each(result.Media, func(m registry.Media) registry.Media {
		m.URI, m.Name = s.Mask(m.URI), s.Mask(m.Name)
		return m
	})
	masked.Name, masked.Code = s.Mask(result.Name), Code(s.Mask(string(result.Code)))
	masked.Arguments, masked.Data, masked.Error = s.MaskValue(result.Arguments), s.MaskJSON(result.Data), s.MaskText(result.Error)
	masked.Problems, masked.Warnings = each(result.Problems, s.maskProblem), each(result.Warnings, s.maskProblem)
	masked.Coercions = each(result.Coercions, func(c schema.Coercion) schema.Coercion {
		c.Path, c.From, c.To = s.Mask(c.Path), s.MaskValue(c.From), s.MaskValue(c.To)
		return c
	})
	masked.Logs = each(result.Logs, s.Mask)
	return &masked
}

// maskMessages also cuts them short, since the result holds the data already. Cutting first could leave half a secret.
func (s *Secrets) maskMessages(messages []registry.Message) []registry.Message {
	const mostMessages, messageBytes = 50, 64 << 10
	if len(messages) > mostMessages {
		messages = slices.Concat(messages[:mostMessages/2], messages[len(messages)-mostMessages/2:])
	}
	return each(messages, func(m registry.Message) registry.Message {
		if s.list() != nil {
			m.Text = s.Mask(string(s.MaskJSON(jsontext.Value(m.Text))))
		}
		m.Text = diag.Clip(m.Text, messageBytes)
		return m
	})
}

func (s *Secrets) maskProblem(p schema.Problem) schema.Problem {
	p.Path, p.Message = s.Mask(p.Path), s.MaskText(p.Message)
	return p
}

func each[T any](items []T, change func(T) T) []T {
	changed := slices.Clone(items)
	for i := range changed {
		changed[i] = change(changed[i])
	}
	return changed
}

// HoldsMask reports whether stored JSON lost a secret, so that it must not be sent to a tool again.
func HoldsMask(stored jsontext.Value) bool { return bytes.Contains(stored, []byte(Masked)) }
