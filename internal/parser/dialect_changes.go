package parser

import (
	"slices"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
)

// maxDialectClauses bounds the changes that one message lists.
const maxDialectClauses = 5

// dialectClauses are things that a runtime would do, each worded to follow "would".
type dialectClauses struct {
	list []diag.Text
	more bool
}

func (c *dialectClauses) add(en, zh string, args ...any) {
	if c.more {
		return
	}
	if clause := diag.T(en, zh, args...); !slices.Contains(c.list, clause) {
		if c.more = len(c.list) == maxDialectClauses; c.more {
			clause = diag.T("make further changes", "作出其他改动")
		}
		c.list = append(c.list, clause)
	}
}

func (c *dialectClauses) sentence(runtime string) diag.Text {
	all := c.list[0]
	for i, clause := range c.list[1:] {
		if i == len(c.list)-2 {
			all = diag.T("%s and %s", "%s，并%s", all, clause)
		} else {
			all = diag.T("%s, %s", "%s，%s", all, clause)
		}
	}
	return diag.T("%s would %s.", "%s 会%s。", runtime, all)
}

// dialectChanges collects how a runtime's calls depart from a well-formed block's.
type dialectChanges struct {
	*dialectScan
	warnings, notes dialectClauses
}

// changes returns a warning for what the runtime would alter, and a note for what is harmless.
func (s *dialectScan) changes(block []Call, runs []dialectCall, at diag.Span) (found []diag.Diagnostic) {
	c := dialectChanges{dialectScan: s}
	switch {
	case s.dialect == Toolbox && len(runs) == 1 && slices.ContainsFunc(runs[0].arguments, dialectField.startsCall):
		c.compareUnsplit(block, runs[0])
	case len(runs) == len(block):
		for i := range block {
			c.compareName(block[i].Tool, runs[i].tool)
			c.compareName(block[i].Method, runs[i].method)
			c.compareArguments(block[i].Raw.Members, runs[i].arguments)
		}
	default:
		c.compareRegrouped(block, runs)
	}
	if len(c.warnings.list) > 0 {
		found = append(found, warning(s.code(), at, c.warnings.sentence(s.dialect.Name()), s.seeDialect()))
	}
	if len(c.notes.list) > 0 {
		found = append(found, diag.Diagnostic{Severity: diag.Note, Code: s.code(), Span: at, Message: c.notes.sentence(s.dialect.Name()), Fix: s.seeDialect()})
	}
	return found
}

func (s *dialectScan) seeDialect() diag.Text {
	return diag.T("Read the reply in the %s dialect to see what would run.", "用 %s 方言读取此回复，可以看到实际会执行的内容。", s.dialect)
}

// compareUnsplit compares a batch, under its keys as they are written, with the one call that its plugin gets.
func (c *dialectChanges) compareUnsplit(block []Call, run dialectCall) {
	c.notes.add("leave this batch for the plugin to split", "把此批量调用交给插件自行拆分")
	var written []document.Member
	for _, call := range block {
		for _, m := range call.Raw.Members {
			m.Key = c.text[m.KeySpan.Start:m.KeySpan.End]
			written = append(written, m)
		}
	}
	arguments := slices.DeleteFunc(slices.Clone(run.arguments), dialectField.startsCall)
	if commands := len(run.arguments) - len(arguments); commands != len(block) {
		c.warnings.add("pass on %d commands instead of %d", "传递 %d 个 command，而不是 %d 个", commands, len(block))
	}
	c.compareName(block[0].Tool, run.tool)
	c.compareArguments(written, arguments)
}

func (c *dialectChanges) compareRegrouped(block []Call, runs []dialectCall) {
	if len(block) == 1 {
		c.warnings.add("split this into %d calls", "把它拆成 %d 个调用", len(runs))
	} else {
		c.warnings.add("change the number of calls from %[2]d to %[1]d", "把这 %[2]d 个调用变成 %[1]d 个", len(runs), len(block))
	}
	var written []document.Member
	for _, call := range block {
		written = append(written, call.Raw.Members...)
	}
	var arguments []dialectField
	for _, run := range runs {
		arguments = append(arguments, run.arguments...)
		if run.method.value == aioUnknownCommand {
			c.warnings.add("call `%s`", "调用 `%s`", aioUnknownCommand)
		}
	}
	c.compareArguments(written, arguments)
}

func (c *dialectChanges) compareName(written string, read dialectField) {
	switch {
	case written == read.value:
	case read.value == "":
		c.warnings.add("miss the command `%s`", "漏掉 command `%s`", excerpt(written))
	case written == "":
		c.warnings.add("call `%s`", "调用 `%s`", excerpt(read.value))
	default:
		c.warnings.add("call `%s` instead of `%s`", "调用 `%s` 而不是 `%s`", excerpt(read.value), excerpt(written))
	}
}

// compareArguments pairs arguments by where their keys end, which shows a renaming, or else by name.
func (c *dialectChanges) compareArguments(written []document.Member, read []dialectField) {
	if slices.EqualFunc(written, read, func(m document.Member, f dialectField) bool { return m.Key == f.key && m.Value.Text == f.value }) {
		return
	}
	byPlace, byKey := map[int]dialectField{}, map[string]dialectField{}
	for _, f := range read {
		byKey[f.key] = f
		if _, taken := byPlace[f.keySpan.End]; !taken || f.key == "valet" { // maid may be a copy from the same place
			byPlace[f.keySpan.End] = f
		}
	}
	paired := map[field]bool{}
	for _, m := range written {
		f, ok := byPlace[m.KeySpan.End]
		if !ok {
			f, ok = byKey[m.Key]
		}
		if !ok {
			c.dropped(m.Key)
			continue
		}
		if paired[f.field] = true; f.key != m.Key {
			c.warnings.add("rename `%s` to `%s`", "把 `%s` 改名为 `%s`", excerpt(m.Key), excerpt(f.key))
		}
		c.compareValue(excerpt(m.Key), m.Value.Text, f.value)
	}
	for _, f := range read {
		if !paired[f.field] {
			c.added(f)
		}
	}
}

func (c *dialectChanges) dropped(key string) {
	if c.dialect == Toolbox && toolboxKeeps(key) {
		c.warnings.add("keep `%s` for itself", "把 `%s` 留作自用", key)
	} else {
		c.warnings.add("drop `%s`", "丢弃 `%s`", excerpt(key))
	}
}

func (c *dialectChanges) added(f dialectField) {
	if f.key == "maid" && c.text[f.keySpan.Start:f.keySpan.End] == "valet" {
		c.warnings.add("copy `valet` to `maid`", "把 `valet` 复制到 `maid`")
	} else {
		c.warnings.add("pass `%s` as an argument", "把 `%s` 作为参数传入", excerpt(f.key))
	}
}

func (c *dialectChanges) compareValue(key, written, read string) {
	toolbox, trimmed := c.dialect == Toolbox, dialectTrim(written)
	switch {
	case written == read:
	case toolbox && trimmed == read:
		c.notes.add("trim the white space around `%s`", "去掉 `%s` 两端的空白", key)
	case toolbox && trimmed == strings.ReplaceAll(read, "\r\n", "\n"):
		c.warnings.add("keep the CRLF line ends in `%s`", "保留 `%s` 中的 CRLF 换行", key)
	case toolbox && len(toolboxReasoning(written)) > 0:
		c.warnings.add("cut the <think> part out of `%s`", "删去 `%s` 中的 <think> 部分", key)
	case toolbox && toolboxUnescape(trimmed) == read:
		c.warnings.add("turn the ESCAPE markers in `%s` into plain ones", "把 `%s` 中的 ESCAPE 标记改写为普通标记", key)
	case !toolbox && strings.ReplaceAll(written, `\\`, `\`) == read:
		c.warnings.add("halve the doubled backslashes in `%s`", "把 `%s` 中的双反斜杠变成单个", key)
	case !toolbox && strings.Contains(written, `\\`) && aioValue(written) == read:
		c.warnings.add("decode `%s` as a JSON string", "把 `%s` 当作 JSON 字符串解码", key)
	default:
		c.warnings.add("read `%s` as %q", "把 `%s` 读成 %q", key, excerpt(read))
	}
}
