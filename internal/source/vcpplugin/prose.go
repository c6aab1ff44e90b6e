package vcpplugin

import (
	"regexp"
	"strings"
)

// A mention is one place where the prose may name a parameter.
type mention struct {
	name string
	note
	text string
	// doubtful means that it counts only if an example uses the name.
	doubtful bool
}

const (
	quotedName = `[\x60*]*[A-Za-z_]\w*[\x60*]*`
	// someNames is one name, or several that share a note: width/height.
	someNames = `(` + quotedName + `(?:\s*/\s*` + quotedName + `)*)`
)

var (
	namePattern = regexp.MustCompile(`[A-Za-z_]\w*`)
	bulletLine  = regexp.MustCompile(`^(\s*)(?:[-*•]\s|[-•]|\d+[.)、])\s*(.*)`)
	bulletBody  = regexp.MustCompile(`^` + someNames + `\s*(?:` + brackets + `\**\s*[:：—-]?|[:：])\s*(.*)`)
	// listLabel opens a list on the same line: 可选参数: a(数字), b. Required fields: `a`, `b`. Provide either `a` or `b`.
	// The last kind takes in the first backtick, which tells it from an ordinary sentence.
	listLabel = regexp.MustCompile(`(?i)(?:(必需|必须|必填|必选|可选|选填)(?:参数|字段)?|参数|\b(required|optional)(?: (?:field|param|parameter|argument)s?)?|\b(?:parameters|params|arguments))\**\s*[:：]\**|\b(?:provide|supply) (?:either|one of) \x60`)
	listItem  = regexp.MustCompile(`^\s*` + someNames + `\s*(?:` + brackets + `\s*|(?:$|[。.;；])|\s*)((?:[,，、]\s*)?(?:and |plus |or |或者?|和|以及)|[,，、]|)`)
	// choiceOpening starts names of which a call needs only one.
	choiceOpening = regexp.MustCompile(`(?i)^\s*(?:either|(?:(?:at least|exactly|any) )?one of|任选其一|二选一)[\s:：]*`)
	// afterthought is a name with brackets in the sentence after a list.
	afterthought = regexp.MustCompile(`^[。.;；]?\s*(` + quotedName + `)\s*` + brackets)
	// clauseEnd closes the clause before a label.
	clauseEnd        = regexp.MustCompile(`.*[。.;；]`)
	conditionalLabel = regexp.MustCompile(`(?i)时|模式|当|如果|若|仅|非$|\b(if|when|for|unless|mode|not)\b`)
	parameterHeading = regexp.MustCompile(`(?i)参数|\b(param(eter)?s|arguments)\b`)
	sampleHeading    = regexp.MustCompile(`(?i)参数(示例|举例)|示例参数|\b(example|sample) (param(eter)?s|arguments)\b`)
	resultHeading    = regexp.MustCompile(`(?i)^\W*(返回|输出|响应|returns?|output|response)(值|结果|字段|内容|格式|参数|数据| fields)?[\s*】\]:：]*$`)
	// conditionalHeading opens parameters that only some calls need.
	conditionalHeading = regexp.MustCompile(`(?i)^[\s*#【•-]*(如果|若|仅|当[^前]|(if|when)\b)[^。]*[:：】][\s*]*$`)
	// shownValue is the sample in a bullet that is written as a field of a block.
	shownValue  = regexp.MustCompile(`^「始」.*?「末」[\s,]*`)
	headingLine = regexp.MustCompile(`[:：】][\s*]*$|^\s*#`)
)

// A section is the lines under one heading.
type section struct {
	parameters, results, conditional bool
	need                             need
}

// readProse returns the mentions in a description, in order.
func readProse(text string) (mentions []mention) {
	var under section
	// Bullets that are indented under a parameter are its values or its keys.
	const none = -1
	parentIndent := none
	for line := range strings.Lines(blockPattern.ReplaceAllString(text, "\n:\n")) {
		line = strings.TrimRight(line, " \t\r\n")
		bullet := bulletLine.FindStringSubmatch(line)
		if conditionalHeading.MatchString(line) {
			under, parentIndent = section{parameters: parameterHeading.MatchString(line), conditional: true}, none
			continue
		}
		if bullet == nil {
			if parentIndent = none; headingLine.MatchString(line) {
				under = readHeading(line)
			}
			mentions = append(mentions, readLists(line)...)
			continue
		}
		indent := len(bullet[1])
		if under.results || parentIndent != none && indent > parentIndent {
			continue
		}
		parentIndent = none
		if listed := readLists(bullet[2]); listed != nil && listLabel.FindStringIndex(bullet[2])[0] == 0 {
			mentions = append(mentions, listed...)
		} else if body := bulletBody.FindStringSubmatch(bullet[2]); body != nil {
			mentions, parentIndent = append(mentions, under.readBullet(body[1], body[2], body[3])...), indent
		}
	}
	return mentions
}

func readHeading(line string) section {
	if resultHeading.MatchString(line) {
		return section{results: true}
	}
	s := section{parameters: parameterHeading.MatchString(line) && !sampleHeading.MatchString(line)}
	if label := listLabel.FindStringSubmatchIndex(line); label != nil && label[1] == len(line) {
		s.need = labelNeed(line, 0, label)
		s.parameters = s.parameters || s.need != unstated
	}
	return s
}

// labelNeed reads a match of listLabel, and the words before it back to from.
func labelNeed(line string, from int, label []int) need {
	word := line[max(label[2], label[4], 0):max(label[3], label[5], 0)]
	stated := readNote(word).need
	if stated == required && conditionalLabel.MatchString(clauseEnd.ReplaceAllString(line[from:label[0]], "")) {
		return optional
	}
	return stated
}

func (s section) readBullet(names, bracketed, text string) []mention {
	text = shownValue.ReplaceAllString(text, "")
	if marked := markedValue.FindStringSubmatch(text); bracketed == "" && marked != nil {
		bracketed, text = marked[1], marked[2]
	}
	m := mention{note: readNote(bracketed), text: text}
	m.doubtful = !m.recognised() && !s.parameters
	if s.conditional {
		m.need = optional
	}
	return m.each(names, s.need)
}

// each repeats the mention for some names. Where it states no need, that of its list holds.
func (m mention) each(names string, ofList need) (mentions []mention) {
	all := namePattern.FindAllString(names, -1)
	if m.need == unstated {
		m.need = ofList
	}
	// "a/b (必需)" may mean either of the two.
	if m.need == required && (len(all) > 1 || conditionText.MatchString(m.text)) {
		m.need = optional
	}
	for _, m.name = range all {
		mentions = append(mentions, m)
	}
	return mentions
}

// readLists finds the lists that follow labels within one line.
func readLists(line string) (mentions []mention) {
	from := 0
	for _, label := range listLabel.FindAllStringSubmatchIndex(line, -1) {
		if label[0] < from {
			continue
		}
		listed, rest := readList(line[label[1]:], labelNeed(line, from, label))
		mentions, from = append(mentions, listed...), len(line)-len(rest)
	}
	return mentions
}

// readList reads the list that text starts with, and returns what follows it.
func readList(text string, ofList need) (mentions []mention, rest string) {
	// The names from undecided on are joined by commas alone and have no mark of their own,
	// so an "or" makes alternatives of them all.
	undecided, inChoice, afterOr := 0, false, false
	for more := true; more; {
		if opening := choiceOpening.FindString(text); opening != "" {
			text, inChoice, undecided = text[len(opening):], true, len(mentions)
		}
		item := listItem.FindStringSubmatch(text)
		if item == nil || strings.EqualFold(item[1], "none") {
			break
		}
		text, more = text[len(item[0]):], item[3] != ""
		m, joint := mention{note: readNote(item[2])}, strings.Trim(item[3], ",，、 \t")
		if inChoice || afterOr {
			m.need = optional
		}
		// A bare word with more words after it is the start of a sentence.
		m.doubtful = item[2]+item[3] == "" && !strings.ContainsAny(item[0], "`。.;；") && text != ""
		mentions = append(mentions, m.each(item[1], ofList)...)
		afterOr = joint == "or" || strings.HasPrefix(joint, "或")
		for settled := joint != "" || m.need == required; settled && undecided < len(mentions); undecided++ {
			if afterOr {
				mentions[undecided].need = optional
			}
		}
		inChoice = inChoice && joint != "plus"
	}
	if late := afterthought.FindStringSubmatch(text); late != nil && mentions != nil {
		if m := (mention{note: readNote(late[2])}); m.need != unstated {
			return append(mentions, m.each(late[1], unstated)...), text[len(late[0]):]
		}
	}
	return mentions, text
}
