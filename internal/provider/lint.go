// Package provider knows what each model provider accepts: it lints definitions, exports them, and writes calls.
package provider

import (
	"regexp"
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/source/declared"
)

// A Target is one provider's rules for definitions.
type Target string

// The targets. Gemini stands for its `parameters` field.
const (
	OpenAI       Target = "openai"
	OpenAIStrict Target = "openai-strict"
	Anthropic    Target = "anthropic"
	Gemini       Target = "gemini"
)

// Targets lists every target.
var Targets = []Target{OpenAI, OpenAIStrict, Anthropic, Gemini}

var defaultTargets = []Target{OpenAI, Anthropic, Gemini}

// A Finding is one fault in a definition.
type Finding struct {
	// Name is the method's full name.
	Name     string        `json:"name"`
	Severity diag.Severity `json:"severity"`
	Code     string        `json:"code"`
	// Path is a JSON pointer into the schema. It is empty for the name, the description and the schema's root.
	Path string `json:"path"`
	// Targets are those that would refuse the definition. A warning has none.
	Targets []Target  `json:"targets"`
	Message diag.Text `json:"message"`
	Fix     diag.Text `json:"fix"`
}

// A linter gathers the findings of one method.
type linter struct {
	method   *registry.Method
	root     *document.Value
	targets  []Target
	findings []Finding
	// literal judges the schema as it would be exported, rather than as its file spells it.
	literal bool

	size      strictSize
	defaults  []place
	described map[string]bool
	// refers is set by any reference, and unusual by anything that may fail to compile.
	refers, unusual bool
}

// Lint returns what the targets would refuse in a method's definition, as errors, and what would mislead
// a model, as warnings. No targets means OpenAI, Anthropic and Gemini.
func Lint(m *registry.Method, targets []Target) []Finding {
	if len(targets) == 0 {
		targets = defaultTargets
	}
	l := linter{method: m, root: m.Input.Document(), targets: targets}
	l.checkName()
	if strings.TrimSpace(m.Description) == "" {
		l.warn("missing-description", "", diag.T("The method has no description.", "该方法没有描述。"),
			diag.T("Say what it does and when to use it.", "请说明它的作用和使用时机。"))
	}
	if m.Tool.Kind == declared.Kind && !m.Unavailable.IsZero() {
		l.invalidSchema(m.Unavailable)
	}
	l.checkSchema()
	if l.checkCompiles() {
		l.checkDefaults()
	}
	return l.findings
}

// wanted returns those of the targets that were asked for.
func (l *linter) wanted(targets ...Target) (wanted []Target) {
	for _, target := range targets {
		if slices.Contains(l.targets, target) {
			wanted = append(wanted, target)
		}
	}
	return wanted
}

func (l *linter) refuse(code, path string, message, fix diag.Text, by ...Target) {
	if by = l.wanted(by...); by != nil {
		l.findings = append(l.findings, Finding{l.method.Name, diag.Error, code, path, by, message, fix})
	}
}

func (l *linter) warn(code, path string, message, fix diag.Text) {
	l.findings = append(l.findings, Finding{l.method.Name, diag.Warning, code, path, nil, message, fix})
}

var (
	plainName  = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)
	geminiName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.:-]*$`)
)

func (l *linter) checkName() {
	name := l.method.Method
	var misspelt []Target
	if !plainName.MatchString(name) {
		misspelt = []Target{OpenAI, OpenAIStrict, Anthropic}
	}
	if !geminiName.MatchString(name) {
		misspelt = append(misspelt, Gemini)
	}
	if misspelt != nil {
		l.refuse("invalid-name", "", diag.T("The name %q has a character that is not allowed there.", "名称 %q 含有该位置不允许的字符。", clip(name)),
			diag.T(`Use only ASCII letters, digits, "_" and "-", and start with a letter or "_".`, `请只使用 ASCII 字母、数字、"_" 和 "-"，并以字母或 "_" 开头。`), misspelt...)
	}
	if length := characters(name); length > 64 {
		by := Targets
		if length <= 128 {
			by = []Target{OpenAI, OpenAIStrict}
		}
		l.refuse("name-too-long", "", diag.T("The name has %d characters.", "名称有 %d 个字符。", length),
			diag.T("Shorten it to 64, which every provider accepts.", "请缩短到 64 个字符以内，所有提供商都接受这个长度。"), by...)
	}
}

func clip(text string) string { return diag.Clip(text, 100) }
