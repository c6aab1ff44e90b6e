package vcpplugin

import (
	"regexp"
	"strings"
)

// brackets captures a note in brackets of either width, which may hold one more pair.
const brackets = `[(（]((?:[^()（）\n]|[(（][^()（）\n]*[)）])*)[)）]`

// A need says whether a parameter must be given. Where two mentions differ, the greater holds.
type need int

const (
	unstated need = iota
	required
	optional
)

// A note is what brackets say of a parameter, such as (字符串, 可选, 默认 5).
type note struct {
	need          need
	kind, initial string
	// remarks are the parts that say anything else.
	remarks []string
}

var (
	noteSeparator = regexp.MustCompile(`[,，、;；]`)
	requiredWord  = regexp.MustCompile(`(?i)^(必需|必须|必填|必选|必要|required|mandatory)(参数|项|的)?$`)
	optionalWord  = regexp.MustCompile(`(?i)^(可选|选填|非必[需须填]|optional|not required)(参数|项|的)?$`)
	// conditionWord matches a part of a note that makes a requirement depend on something.
	conditionWord = regexp.MustCompile(`(?i)二选一|任选其一|至少.{0,4}一[个项]$|^(仅|当[^前]|如果|若|除非)|[^超小]时$|.必[需填]|必[需填].|^(only|if|when|unless|either)\b|required.|.required`)
	// conditionText does the same for a description, where most conditions are about something else.
	conditionText = regexp.MustCompile(`(?i)[与和].{1,40}(二选一|至少.{0,4}一[个项])|[时下]才?(是|为)?必[需填]|required (only|if|when|unless)|only required`)
	defaultWord   = regexp.MustCompile(`(?i)^(?:默认(?:值为|值|为|是)?|defaults?(?: to| is)?)[:：=\s]*["'“‘\x60]?([ -~]*?)["'”’\x60]?$`)
	// The first that matches wins, so a list of strings is an array, and "string or number" a string.
	kindWords = []struct {
		kind    string
		pattern *regexp.Regexp
	}{
		{"string", kindPattern(`字符串|文本|string|str`, `(\s*(或|/|\||or ).*)?`)},
		{"array", kindPattern(`(字符串|数字|对象)?数组|array( of \w+)?|list|\w+\[\]`, "")},
		{"object", kindPattern(`对象|object`, "")},
		{"boolean", kindPattern(`布尔值?|boolean|bool`, "")},
		{"integer", kindPattern(`正?整数|integer|int`, "")},
		{"number", kindPattern(`数字|数值|浮点数|number|float`, "")},
	}
)

func kindPattern(words, rest string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(json\s*)?(` + words + `)(类?型)?` + rest + `$`)
}

func readNote(text string) (n note) {
	for _, part := range noteSeparator.Split(text, -1) {
		part = strings.Trim(part, " *")
		if part == "" || n.take(part) {
			continue
		}
		// Two words may stand with no comma: "required string".
		first, second, _ := strings.Cut(part, " ")
		if both := n; both.take(first) && both.take(second) {
			n = both
			continue
		}
		if conditionWord.MatchString(part) {
			n.need = optional
		}
		n.remarks = append(n.remarks, part)
	}
	return n
}

// take reports whether word is one of the known ones, and keeps what it says.
func (n *note) take(word string) bool {
	switch initial := defaultWord.FindStringSubmatch(word); {
	case requiredWord.MatchString(word):
		n.need = max(n.need, required)
	case optionalWord.MatchString(word):
		n.need = optional
	case initial != nil:
		n.initial = initial[1]
	default:
		for _, known := range kindWords {
			if known.pattern.MatchString(word) {
				n.kind = known.kind
				return true
			}
		}
		return false
	}
	return true
}

// recognised reports whether the brackets are about a parameter at all.
func (n note) recognised() bool { return n.need != unstated || n.kind != "" || n.initial != "" }
