package parser

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"tct/internal/document"
)

// expand turns the tests' shorthand into VCP.
var expand = strings.NewReplacer(
	"@SX", escapeStartMarker, "@EX", escapeEndMarker, "@S", startMarker, "@E", endMarker,
	"@N", "tool_name:「始」t「末」", "@OK", startMarker+"tool_name:「始」ok「末」"+endMarker,
	"((", "「始ESCAPE」", "))", "「末ESCAPE」", "(", "「始」", ")", "「末」", "'", "`",
).Replace

func TestCases(t *testing.T) {
	data, err := os.ReadFile("testdata/vcp.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		row, err := document.ParseJSON(line)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(row.Get("id").Str(), func(t *testing.T) {
			text := row.Get("text").Str()
			var calls []*document.Value
			var problems []string
			for _, call := range checkedParse(t, text) {
				if call.Reading != WellFormed {
					problems = append(problems, string(call.Reading))
					continue
				}
				calls = append(calls, document.NewObject(document.Pair("tool", document.NewString(call.Tool)),
					document.Pair("method", document.NewString(call.Method)), document.Pair("raw", call.Raw)))
			}
			if got := document.NewArray(calls...); !got.Equal(row.Get("calls")) {
				t.Errorf("calls = %s, want %s", got, row.Get("calls"))
			}
			if got, want := strings.Join(problems, ","), row.Get("problem").Str(); got != want {
				t.Errorf("problem = %q, want %q", got, want)
			}
		})
	}
}

// summary shows a well-formed call as its name and arguments, any other as its reading, and then the codes.
func summary(calls []Call) string {
	var entries []string
	for _, call := range calls {
		entry := string(call.Reading)
		if call.Reading == WellFormed {
			entry = strings.TrimSuffix(call.Tool+"."+call.Method, ".")
			for _, member := range call.Raw.Members {
				entry += " " + member.Key + "=" + member.Value.Text
			}
		}
		for _, d := range call.Diagnostics {
			entry += " !" + d.Code
		}
		entries = append(entries, entry)
	}
	return strings.Join(entries, " | ")
}

func TestRules(t *testing.T) {
	const fenced, reasoned = "ignored !in-code-fence", "ignored !in-reasoning"
	for _, row := range [][3]string{
		{"a fence may be indented by three", "   '''\n@OK\n   '''\n@OK", fenced + " | ok"},
		{"four spaces make no fence", "    '''\n@OK", "ok"},
		{"backticks inside a line make no fence", "see '''\n@OK", "ok"},
		{"any fence line closes a fence", "''''\nx\n'''go\n@OK", "ok"},
		{"an unclosed fence covers the rest", "\uFEFF'''\r\n@OK\r\n@OK", fenced + " | " + fenced},
		{"a fence line in a fenced value closes the fence", "'''\n@S@N,a:(x\n'''\n)@E\n@OK", fenced + " | ok"},
		{"a broken block in a fence is ignored", "'''\n@Sa:(x@E\n'''", fenced},
		{"a marker alone in a fence is nothing", "'''\n@S\n'''\n'''\n@E\n'''\n@OK", "ok"},
		{"a tag in a fence is nothing", "'''\n<think>\n'''\n@OK", "ok"},
		{"inline code ends on its line", "a ' b\n@OK '", "ok"},
		{"inline code may use longer runs", "''a ' @S'' '@E' '<think>' @OK", "ok"},
		{"an unmatched run hides nothing", "x '' y '@S' @OK", "ok"},
		{"backticks in values are data", "@S@N,a:(')@E@S@N,a:(')@E", "t a=' | t a='"},

		{"tags take any case and attributes", "<THINKING a=\"b\">@OK</Thinking >@OK", reasoned + " | ok"},
		{"tags nest", "<think><think></think>@OK</think>@OK", reasoned + " | ok"},
		{"other tags are not reasoning", "<thinker><think/><think />@OK", "ok"},
		{"a lone closing tag ends reasoning from the prompt", "@OK</think>@OK", reasoned + " | ok"},
		{"a later lone closing tag is nothing", "<think></think>@OK</think>", "ok"},
		{"a closing tag in a value is data", "@OK@S@N,a:(</think>)@E", "ok | t a=</think>"},
		{"also in a drafted value", "<think>@S@N,a:(</think>)@E@OK</think>@OK", reasoned + " | " + reasoned + " | ok"},
		{"also in a cut-off value", "@OK@S@N,a:(</think>", "ok | malformed !truncated"},
		{"markers mentioned in reasoning are nothing", "<think>use @S,\nthen @E or @SX</think>@OK", "ok"},
		{"also in reasoning from the prompt", "use @S here</think>@OK", "ok"},
		{"a draft ends with its reasoning", "<think>@S@N,a:(x</think>@OK", "ignored !unfinished-draft | ok"},
		{"a fence ends with its reasoning", "<think>\n'''\n</think>\n@OK", "ok"},
		{"reasoning may follow an open block", "@S@N<think>@OK</think>", "malformed !missing-end | " + reasoned},

		{"an end marker ends a plain value", "@S@N,a:(x@Ey)@E@OK", "malformed !unclosed-value | ok"},
		{"a start marker ends a plain value", "@S@N,a:(x@OK", "malformed !missing-end !unclosed-value | ok"},
		{"the other kind of marker is data", "@S@N,a:(@SX @EX)@E@SX@N,a:(@E)@EX", "t a=@SX @EX | t a=@E"},
		{"a near miss in a value is data", "@S@N,a:(<<[END_TOOL_REQUEST]>>)@E", "t a=<<[END_TOOL_REQUEST]>>"},
		{"a plain start breaks an ESCAPE block", "@SX@N@OK", "malformed !missing-end | ok"},
		{"the other kind of end does not end a block", "@SX@N@E@OK", "malformed !wrong-marker | ok"},
		{"it is stray before the right one", "@S@N@EX@E", "t !stray-text"},
		{"an open ESCAPE value covers the rest", "@S@N,a:((x)@E@OK", "malformed !truncated"},
		{"exp holds ESCAPE", "@S@N,a:「始exp」((@E))「末exp」@E", "t a=((@E))"},
		{"ESCAPE holds its own opener", "@S@N,a:((x((y))@E", "t a=x((y !nested-fence"},
		{"a plain value holds ESCAPE fences", "@S@N,a:(b:((x)) )@E", "t a=b:((x))  !nested-fence"},
		{"a plain value holds no opener", "@S@N,a:(x(y)@E", "malformed !unclosed-value"},
		{"an open value spares the ESCAPE value after it", "@S@N,a:(x,\nb:((@OK))@E", "malformed !unclosed-value"},
		{"a lone CR stays", "@S@N,a:(\r\r\n\r)@E", "t a=\r\n\r"},

		{"keys take marks and any script", "@S@N,नाम:(1)é-2\n:\n(2)@E", "t नाम=1 é-2=2"},
		{"a label after a comma is a field", "@S@N， n ：3@E", "malformed !unfenced-value"},
		{"a label inside a comment is not", "@S@N note: x\n// see: y\n@E", "t !stray-text !stray-text"},
		{"a value with no key is stray", "@S@N,\n(x)@E", "t !stray-text"},
		{"an unfenced name is one fault", "@S\ntool_name: t\n@E", "malformed !unfenced-value"},
		{"a blank name is missing", "@Stool_name:( )@E", "malformed !missing-name"},
		{"a repeated name is repeated", "@S@N@N@E", "malformed !duplicate-key"},

		{"lower case is one near miss", "<<<[tool_request]>>>@N<<<[end_tool_request]>>>@OK", "malformed !wrong-marker | ok"},
		{"a near start takes a right end", "<<<TOOL_REQUEST>>>@N@E", "malformed !wrong-marker"},
		{"a right start takes no near end", "@S@N<<<[/TOOL_REQUEST]>>>", "malformed !wrong-marker"},
		{"bare brackets count beside fields", "[TOOL_REQUEST]\n@N\n[END_TOOL_REQUEST]", "malformed !wrong-marker"},
		{"and not in prose", "a [tool request] or <tool_request> or <<[TOOL_REQUESTS]>>", ""},
		{"extra brackets leave the marker whole", "</<@OK>", "ok"},
		{"each lone end is reported", "@S@N,a:(x@E@N@E@E", "malformed !unclosed-value | malformed !missing-start | malformed !missing-start"},
		{"a cut start marker", "@OK<<<[TOOL_RE", "ok | malformed !truncated"},
		{"a cut end marker", "@S@N<<<[END_TOOL_REQUEST]>", "malformed !truncated"},

		{"own keys beat shared ones", "@S@N,a:(s),command1:(x),a1:(o),command2:( y )@E", "t.x a=o | t.y a=s"},
		{"the longest suffix wins", "@S@N,command11:(y),command1:(x),a11:(p),a21:(q),a3:(r),1:(s)@E", "t.x a2=q a3=r 1=s | t.y a=p a3=r 1=s"},
		{"indexes may be padded or huge", "@S@N,command99999999999999999999:(z),command010:(y),command9:(x),command0:(w)@E", "t.w | t.x | t.y | t.z"},
		{"command does not mix with commandN", "@S@N,command:(x),command1:(y)@E", "malformed !mixed-batch"},
		{"a broken batch is one entry", "@Scommand1:(x),command2:(y)@E", "malformed !missing-name"},
		{"so is an ignored one", "<think>@S@N,command1:(x),command2:(y)@E", reasoned},
		{"a batch may not grow without bound", "@S@N" + numbered("command%d:(x)", 1000) + numbered("k%dx:(x)", 1000) + "@E", "malformed !batch-too-large"},
		{"repeats are found among many keys", "@S@N" + numbered("k%d:(x)", 40) + "k7:(y)@E", "malformed !duplicate-key"},
		{"follow-on errors are capped", "@S@N" + numbered("\nk%d: x", 40) + "@E", "malformed" + strings.Repeat(" !unfenced-value", maxFindings)},
	} {
		t.Run(row[0], func(t *testing.T) {
			if got, want := summary(checkedParse(t, expand(row[1]))), expand(row[2]); got != want {
				t.Errorf("got  %q\nwant %q", got, want)
			}
		})
	}
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestIDs(t *testing.T) {
	var got []string
	for _, call := range readText(expand("@OK@S@E@S@N,request_id:(r)@E@S@N,command1:(a),command2:(b)@E@S@N,request_id:(q),command7:(a)@E"), "vcp") {
		got = append(got, call.ID)
	}
	if want := []string{"req_1", "req_2", "r", "req_4_1", "req_4_2", "q_7"}; !slices.Equal(got, want) {
		t.Errorf("ids = %q, want %q", got, want)
	}
}

func TestSpansPointIntoTheUntouchedText(t *testing.T) {
	block := expand("@S\r\ntool_name:( t ),\r\ncommand1:(m),\r\n键1:(a\r\nb)\r\n@E")
	text := "好\r\n" + block + "\r\n"
	call := readText(text, "vcp")[0]
	member := call.Raw.Member("键")
	at := (&vcpTokens{text: text}).slice
	got := []string{at(call.Span), at(call.ToolSpan), at(call.MethodSpan), at(member.KeySpan), at(member.Value.Span)}
	if want := []string{block, "t", "m", "键1", "a\r\nb"}; !slices.Equal(got, want) {
		t.Errorf("spans hold %q, want %q", got, want)
	}
}

func TestWording(t *testing.T) {
	for _, row := range []struct{ text, underlined, want string }{
		{"@S@N,a：(x)@E", "：", `The colon after "a" is full-width, so the field would be lost. Replace "：" with ":".`},
		{"@S@N,a:{始}x{末}@E", "a:{始}x{末}", `The fences around the value of "a" are misspelt. Write exactly a:(…), or ((…)), with corner brackets.`},
		{"@S@N,a: \"x\"\n@E", `a: "x"`, `The value of "a" has no fences, so it would be lost. Write a:(x).`},
		{"@S@N,a:x)@E", "a:x)", `The value of "a" does not start with (. Put ( right after the colon.`},
		{"@S@N,a:(x,\nb:(y)@E", "(", `The value of "a" is never closed. Put ) at its end. A value that holds a marker or a fence needs ((…)).`},
		{"@StoolName:(t)@E", "toolName", `The block has no tool_name. If "toolName" names the tool, rename it to tool_name.`},
		{"@Sa:(t)@E", "@S", `The block has no tool_name. Add tool_name:(…) with the tool's id.`},
		{"@S@N,a:(1),a:(2)@E", "a", `"a" is given more than once. Keep one of them. To pass several values, write one JSON array.`},
		{"@S@N,a:((x", "((", `The text ends inside the value of "a". Close the value with )) and end the block. If the reply was cut off, raise the model's output limit.`},
		{"<<[TOOL_REQUEST]>>@N@E", "<<[TOOL_REQUEST]>>", "<<[TOOL_REQUEST]>> is not a start marker, so this block would not be seen. Start the block with exactly @S and end it with @E."},
		{"@SX@N@E", "@E", "@E does not end a block that starts with @SX. Write exactly @EX."},
		{"@N@E", "@E", "This end marker has no start marker. Put @S before the first field."},
		{"@S@N // why\n@E", "// why", `"// why" is not a field, so it is passed over. Remove it, or move it into a value or out of the block.`},
	} {
		text := expand(row.text)
		found := checkedParse(t, text)[0].Diagnostics
		if len(found) != 1 {
			t.Errorf("%s: diagnostics = %v, want one", text, found)
			continue
		}
		d := found[0]
		if got := text[d.Span.Start:d.Span.End]; got != expand(row.underlined) {
			t.Errorf("%s: underlined %q, want %q", text, got, expand(row.underlined))
		}
		if got, want := d.Message.Then(d.Fix).EN, strings.ReplaceAll(expand(row.want), "`", "'"); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", text, got, want)
		}
	}
}
