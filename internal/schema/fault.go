package schema

import (
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"tct/internal/diag"
	"tct/internal/document"
)

const (
	maxProblems = 20
	shownBytes  = 80
)

// A fault is worded only if it is reported, since most belong to branches that were not meant.
type fault struct {
	// path leads from the value that was checked to the faulty place.
	path string
	say  func(name diag.Text) diag.Text
	// choices are set, with value, where an enum or const does not list the value.
	choices []*document.Value
	value   *document.Value
	// missing is the required key that is not there.
	missing string
}

// faults holds one fault a place, and at most one more than are reported.
type faults []fault

func (found faults) full() bool { return len(found) > maxProblems }

// at returns the fault at a path, or the zero fault.
func (found faults) at(path string) fault {
	if i := slices.IndexFunc(found, func(f fault) bool { return f.path == path }); i >= 0 {
		return found[i]
	}
	return fault{}
}

// add appends copies of the faults found under prefix.
func (found faults) add(prefix string, more faults) faults {
	for _, f := range more {
		if f.path = prefix + f.path; !found.full() && found.at(f.path).say == nil {
			found = append(found, f)
		}
	}
	return found
}

func problems(found faults, name func(path string) diag.Text) (list []Problem) {
	for _, f := range found[:min(len(found), maxProblems)] {
		list = append(list, Problem{f.path, f.say(name(f.path))})
	}
	if found.full() {
		last := &list[maxProblems-1].Message
		*last = last.Then(diag.T("There are more; only the first %d are listed.", "还有更多，仅列出前 %d 处。", maxProblems))
	}
	return list
}

func argumentName(path string) diag.Text {
	if path == "" {
		return diag.T("The set of arguments", "参数整体")
	}
	return diag.T("Argument %q", "参数 %q", dotted(path))
}

func valueName(path string) diag.Text {
	if path == "" {
		return diag.T("The value", "该值")
	}
	return diag.T("The value at %q", "值 %q", dotted(path))
}

// dotted writes the pointer /stops/1/city as stops[1].city.
func dotted(path string) string {
	var name strings.Builder
	for i, key := range document.SplitPointer(path) {
		if i > 0 && key != "" && strings.Trim(key, "0123456789") == "" {
			key = "[" + key + "]"
		} else if i > 0 {
			key = "." + key
		}
		name.WriteString(key)
	}
	return diag.Clip(name.String(), 2*shownBytes)
}

func show(v *document.Value) string { return diag.Clip(v.String(), shownBytes) }

func showAll(values []*document.Value) diag.Text {
	const most = 12
	shown := make([]string, min(len(values), most))
	for i := range shown {
		shown[i] = show(values[i])
	}
	list := diag.Text{EN: strings.Join(shown, ", "), ZH: strings.Join(shown, "、")}
	if len(values) > most {
		return diag.T("%s and %d more", "%s 等（另有 %d 个）", list, len(values)-most)
	}
	return list
}

func unmet(name, rule diag.Text, v *document.Value) diag.Text {
	return diag.T("%s %s, but it is %s.", "%s %s，实际为 %s。", name, rule, show(v))
}

func breaks(rule diag.Text, v *document.Value) faults {
	return faults{{say: func(name diag.Text) diag.Text { return unmet(name, rule, v) }}}
}

func notAChoice(choices []*document.Value, v *document.Value) faults {
	return faults{{choices: choices, value: v, say: func(name diag.Text) diag.Text {
		if len(choices) == 1 {
			return unmet(name, diag.T("must be %s", "应为 %s", show(choices[0])), v)
		}
		var words []string
		for _, choice := range choices {
			if choice.Kind == document.String {
				words = append(words, choice.Text)
			}
		}
		return unmet(name, diag.T("must be one of %s", "应为 %s 之一", showAll(choices)), v).
			Then(diag.DidYouMean(diag.Near(v.Plain(), words)))
	}}}
}

func (r *run) mismatch(p *pattern, text string) faults {
	source := diag.Clip(p.source, 2*shownBytes)
	rule := diag.T("must match the pattern %s", "应匹配模式 %s", source)
	if r.timedOut == p && r.timedOutOn == text {
		return faults{{say: func(name diag.Text) diag.Text {
			return diag.T("%s could not be checked: the pattern %s took longer than %v. Shorten the text or simplify the pattern.",
				"%s 无法检查：模式 %s 的匹配超过了 %v。请缩短文本或简化模式。", name, source, patternTimeout)
		}}}
	}
	return breaks(rule, document.NewString(text))
}

func (r *run) wrongKind(want kinds, v *document.Value) faults {
	limits := r.limits
	return faults{{say: func(name diag.Text) diag.Text {
		if want == 0 {
			return diag.T("%s is not allowed here. Remove it.", "%s 不允许出现在此处。请删除它。", name)
		}
		return unmet(name, diag.T("must be %s", "应为%s", want.phrase()), v).Then(newRun(limits).advice(want, v))
	}}}
}

var commaNumber = regexp.MustCompile(`^[+-]?\d+(,\d+)+(\.\d+)?$`)

// advice says how to write a value that could not be converted.
func (r *run) advice(want kinds, v *document.Value) diag.Text {
	word := foldWord(v.Text)
	number := readNumber(word)
	switch {
	case notGiven(v):
		return diag.T("Give it a value.", "请填写一个值。")
	case want.has(kindContainer) && looksLikeJSON(v.Text):
		return r.parse(v).failure
	case want.has(kindNumber) && number != nil:
		if past := r.limits.Check(number); !past.IsZero() {
			return past
		}
		if !want.has(kindOf(number)) {
			return diag.T("A fraction is never rounded; give a whole number.", "小数不会被取整，请提供整数。")
		}
		return diag.T("Write it without quotes.", "请去掉引号。")
	case want.has(kindNumber) && len(word) < shownBytes && commaNumber.MatchString(word):
		if strings.Count(word, ",") > 1 || strings.Contains(word, ".") {
			return diag.T("Commas in a number are ambiguous; leave them out.", "数字中的逗号有歧义，请去掉。")
		}
		return diag.T("The comma is ambiguous: write %s or %s.", "逗号有歧义：请写成 %s 或 %s。",
			strings.Replace(word, ",", "", 1), strings.Replace(word, ",", ".", 1))
	case want.has(kindArray):
		return listAdvice(v)
	case want.has(kindObject):
		return diag.T(`Write it as JSON, such as {"key": "value"}.`, `请写成 JSON，例如 {"key": "value"}。`)
	case want.has(kindNumber) && v.Kind == document.String:
		return diag.T("Write decimal digits only, with no unit.", "请只写十进制数字，不要带单位。")
	}
	return diag.Text{}
}

func listAdvice(v *document.Value) diag.Text {
	whole := show(document.NewArray(v))
	var items []*document.Value
	for part := range strings.FieldsFuncSeq(diag.Clip(v.Str(), shownBytes), func(c rune) bool { return strings.ContainsRune(",，、\n", c) }) {
		items = append(items, document.NewString(strings.TrimSpace(part)))
	}
	if len(items) < 2 {
		return diag.T("Write it as JSON: %s.", "请写成 JSON：%s。", whole)
	}
	return diag.T("Write it as JSON: %s for several items, or %s for one.", "请写成 JSON：多项写作 %s，一项写作 %s。",
		show(document.NewArray(items...)), whole)
}

// requirement words a bound that the library found broken. Its own messages round numbers.
func requirement(broken jsonschema.ErrorKind) diag.Text {
	switch k := broken.(type) {
	case *kind.Minimum:
		return diag.T("must be at least %s", "不得小于 %s", exactly(k.Want))
	case *kind.Maximum:
		return diag.T("must be at most %s", "不得大于 %s", exactly(k.Want))
	case *kind.ExclusiveMinimum:
		return diag.T("must be greater than %s", "应大于 %s", exactly(k.Want))
	case *kind.ExclusiveMaximum:
		return diag.T("must be less than %s", "应小于 %s", exactly(k.Want))
	case *kind.MultipleOf:
		return diag.T("must be a multiple of %s", "应为 %s 的倍数", exactly(k.Want))
	case *kind.MinLength:
		return mustHave(atLeast, k.Want, characters, k.Got)
	case *kind.MaxLength:
		return mustHave(atMost, k.Want, characters, k.Got)
	case *kind.MinItems:
		return mustHave(atLeast, k.Want, listItems, k.Got)
	case *kind.MaxItems:
		return mustHave(atMost, k.Want, listItems, k.Got)
	case *kind.MinProperties:
		return mustHave(atLeast, k.Want, objectKeys, k.Got)
	case *kind.MaxProperties:
		return mustHave(atMost, k.Want, objectKeys, k.Got)
	case *kind.UniqueItems:
		return diag.T("must not repeat an item (those at %d and %d are equal)", "不得有重复项（下标 %d 与 %d 相同）", k.Duplicates[0], k.Duplicates[1])
	case *kind.Format:
		return diag.T("must have the format %q", "应符合 %q 格式", k.Want)
	default:
		return diag.T("does not satisfy %q", "不满足 %q", strings.Join(broken.KeywordPath(), "/"))
	}
}

var (
	atLeast    = diag.T("at least", "至少")
	atMost     = diag.T("at most", "至多")
	characters = diag.T("character", "个字符")
	listItems  = diag.T("item", "项")
	objectKeys = diag.T("key", "个键")
)

func amount(side diag.Text, count string, unit diag.Text) diag.Text {
	if count != "1" {
		unit.EN += "s"
	}
	return diag.T("%s %s %s", "%s %s %s", side, count, unit)
}

func mustHave(side diag.Text, want int, unit diag.Text, got int) diag.Text {
	return diag.T("must have %s (it has %d)", "应有%s（现有 %d）", amount(side, strconv.Itoa(want), unit), got)
}

func exactly(number *big.Rat) string {
	places, _ := number.FloatPrec()
	return number.FloatString(places)
}
