package schema

import (
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// patternTimeout bounds one backtracking match.
const patternTimeout = 100 * time.Millisecond

// A pattern is an ECMA-262 expression. It runs in linear time unless it needs lookarounds or backreferences.
type pattern struct {
	source       string
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp
}

func compilePattern(source string) (jsonschema.Regexp, error) {
	if linear, err := regexp.Compile(goSyntax(source)); err == nil {
		return &pattern{source: source, linear: linear}, nil
	}
	backtracking, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil { // without the u flag JavaScript allows more, such as [\w-.]
		backtracking, err = regexp2.Compile(source, regexp2.ECMAScript)
	}
	if err != nil {
		return nil, err
	}
	backtracking.MatchTimeout = patternTimeout
	return &pattern{source: source, backtracking: backtracking}, nil
}

var escapeOrBracket = regexp.MustCompile(`\\u[[:xdigit:]]{4}|\\.|[\[\].]`)

// goSyntax respells what Go reads otherwise: JavaScript's \s takes in Unicode spaces, and its dot no line ends.
func goSyntax(source string) string {
	const spaces = `\t-\r\p{Z}\x{feff}`
	inClass := false
	return escapeOrBracket.ReplaceAllStringFunc(source, func(token string) string {
		switch {
		case token == "[" || token == "]":
			inClass = token == "["
		case token == `\s` && inClass:
			return spaces
		case token == `\s`:
			return "[" + spaces + "]"
		case token == `\S` && !inClass:
			return "[^" + spaces + "]"
		case token == "." && !inClass:
			return `[^\n\r\x{2028}\x{2029}]`
		case len(token) == len(`\u0000`) && !strings.EqualFold(token[2:3], "d"): // surrogates are left to regexp2
			return `\x{` + token[2:] + "}"
		}
		return token
	})
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(s string) bool { return new(run).matches(p, s) }

// matches remembers a timeout, so that a call pays for one at most and does not take it for a mismatch.
func (r *run) matches(p *pattern, s string) bool {
	if p.linear != nil {
		return p.linear.MatchString(s)
	}
	if r.timedOut != nil {
		return r.timedOut != p || r.timedOutOn != s
	}
	matched, err := p.backtracking.MatchString(s)
	if err != nil {
		r.timedOut, r.timedOutOn = p, s
	}
	return matched
}

// orTimeout keeps a value from passing when a pattern reached no verdict.
func (r *run) orTimeout(found faults) faults {
	if r.timedOut == nil || found != nil {
		return found
	}
	return r.mismatch(r.timedOut, r.timedOutOn)
}
