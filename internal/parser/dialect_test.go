package parser

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"tct/internal/diag"
	"tct/internal/document"
)

// dialectText is expand, with @C for a tool and a command.
func dialectText(shorthand string) string {
	return expand(strings.ReplaceAll(shorthand, "@C", "@N,command:(m)"))
}

// dialectRuns returns the well-formed calls in the shape of the cases.
func dialectRuns(calls []Call) *document.Value {
	var runs []*document.Value
	for _, call := range calls {
		if call.Reading == WellFormed {
			runs = append(runs, document.NewObject(document.Pair("tool", document.NewString(call.Tool)),
				document.Pair("method", document.NewString(call.Method)), document.Pair("raw", call.Raw)))
		}
	}
	return document.NewArray(runs...)
}

func TestDialectCases(t *testing.T) {
	data, err := os.ReadFile("testdata/vcp.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		row, err := document.ParseJSON(line)
		if err != nil {
			t.Fatal(err)
		}
		for _, dialect := range []Dialect{AIO, Toolbox} {
			t.Run(row.Get("id").Str()+"/"+string(dialect), func(t *testing.T) {
				text, want := row.Get("text").Str(), row.Get(string(dialect))
				if got := dialectRuns(checkDialect(t, text, dialect)); !got.Equal(want) {
					t.Errorf("runs %s, want %s", got, want)
				}
				agrees := row.Get("problem").Str() == "" && want.Equal(row.Get("calls"))
				if got := dialectDifferences(text, dialect); agrees && len(got) > 0 {
					t.Errorf("the readings agree, yet differences = %v", got)
				}
			})
		}
	}
}

func TestDialectRules(t *testing.T) {
	for _, row := range [][4]string{ // behaviour, text, aio, toolbox
		{"a code fence", "'''\n@S@C@E\n'''", "ignored !in-code-fence", "t.m"},
		{"a byte order mark spoils a fence", "\uFEFF'''\n@S@C@E", "t.m", "t.m"},
		{"backticks pair one by one", "''a ' @S@C@E''", "t.m", "t.m"},
		{"reasoning", "< THINK a>@S@C@E</thinking>", "t.m", "ignored !in-reasoning"},
		{"a lone closing tag goes alone", "@S@C@E</think>@S@C,a:(x</think>y)@E", "t.m | t.m a=x</think>y", "t.m | t.m a=xy"},
		{"an open tag in a value cuts the end off", "@S@C,a:(<think>)@E@S@C@E", "t.m a=<think> | t.m", "malformed !truncated | ignored !in-reasoning"},
		{"an open ESCAPE fence stops VCPToolBox", "@S@C,a:({始escape})@E@S@C@E", "t.m a={始escape} | t.m", "malformed !truncated | malformed !not-reached"},
		{"ESCAPE markers", "@SX@C@EX", "t.m", "malformed !wrong-marker"},
		{"a near miss", "<<[TOOL_REQUEST]>>@C@E", "malformed !wrong-marker", "malformed !wrong-marker"},
		{"a lone end", "@C@E", "malformed !missing-start", "malformed !missing-start"},
		{"a missing end merges blocks", "@S@C,a:(1)@S@C,a:(2)@E", "t.m a=1 !merged-block", "t.m a=2 !merged-block"},
		{"a start in inline code with no end", "'@S'", "", "malformed !truncated"},
		{"no command", "@S@N@E", "malformed !missing-command", "t"},
		{"no name", "@Scommand:(m)@E", "malformed !missing-name", "malformed !missing-name"},
		{"an open value", "@S@C,a:(x@E", "malformed !unclosed-value", "t.m"},
		{"an open value of a repeated key", "@S@C,a:(1),a:(x@E", "t.m a=1", "t.m a=1"},
		{"trailing text", "@S@C，@E@S@C, x@E", "malformed !stray-text | t.m", "t.m | t.m"},
		{"an escaped field inside a value", "@S@C,a:(x b:((y)) z)@E", "t.m b=y a=x b:((y)) z", "t.m a=x b:((y)) z"},
		{"the last escaped value wins", "@S@C,a:「始exp」1「末exp」,a:((2)),a:(3)@E", "t.m a=1", "t.m a=3"},
		{"any spelling of ESCAPE", "@S@C,a:{始escape」x((y{始Escape}「末ESCAPE},@E", "t.m", "t.m a=x(y("},
		{"a JSON string", `@S@C,a:("\\\n"),b:("\\\q")@E`, "t.m a=\\\n b=\"\\\\q\"", `t.m a="\\\n" b="\\\q"`},
		{"JavaScript's white space", "@S@C,a:\uFEFF(\uFEFFx\u0085)@E", "t.m a=\uFEFFx\u0085", "t.m a=x\u0085"},
		{"inherited names", "@S@C,constructor:(1),valueOf:((2)),__proto__:((3))@E", "t.m valueOf=2", "t.m constructor=1 valueOf=2"},
		{"indexes are text", "@S@C,a01:(x),a1:(y),7:(z)@E", "t.m 7=z a=y | t.m 7=z a=x", "t.m a01=x a1=y 7=z"},
		{"valet fills an empty maid", "@S@C,maid:( ),valet:(v)@E", "t.m maid=  valet=v", "t.m maid=v valet=v"},
	} {
		for i, dialect := range []Dialect{AIO, Toolbox} {
			if got, want := summary(checkDialect(t, dialectText(row[1]), dialect)), expand(row[2+i]); got != want {
				t.Errorf("%s: %s reads %q, want %q", row[0], dialect, got, want)
			}
		}
	}
}

func TestDialectIDs(t *testing.T) {
	var ids []string
	for _, call := range readDialect(dialectText("@S@E@S@C,x2:(),x1:()@E@S@C,request_id:( r )@E"), AIO) {
		ids = append(ids, call.ID)
	}
	if want := []string{"req_1", "req_2_1", "req_2_2", "r"}; !slices.Equal(ids, want) {
		t.Errorf("ids = %v, want %v", ids, want)
	}
}

func TestDialectRefusesAQuadraticBatch(t *testing.T) {
	text := dialectText("@S@C,s:(" + strings.Repeat("x", 10000) + ")" + numbered("a%d:()", 200) + "@E")
	if got := summary(readDialect(text, AIO)); got != "malformed !batch-too-large" {
		t.Errorf("reads as %.80q", got)
	}
}

func dialectDifferences(text string, dialect Dialect) []diag.Diagnostic {
	calls, found := compareDialects(text, readText(text, "vcp"))
	for _, call := range calls {
		found = append(found, call.Diagnostics...)
	}
	return slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Code != string(dialect)+"-differs" })
}

func TestDialectWording(t *testing.T) {
	for _, row := range [][2]string{
		{"@S@C,a:(x)@E", ""},
		{"'@S' opens a block: @S@C@E", ""},
		{"@S@C,x1:(0),x2:(8)@E", "AIO Hub would split this into 2 calls, rename `x1` to `x` and rename `x2` to `x`."},
		{"'''\n@S@C@E\n'''", "VCPToolBox would run this although it is in a code fence."},
		{"<think>@S@C@E</think>", "AIO Hub would run this although it is in the model's reasoning."},
		{"@S@C,a:(1),a:(2)@E", "AIO Hub would run this although it is malformed. VCPToolBox would run this although it is malformed."},
		{"'@S@C@E'", `VCPToolBox would run a call to "t" here, where the default reading finds no block.`},
		{"@S@N@E", "AIO Hub fails a block that has no command."},
		{"@SX@C@EX", "VCPToolBox does not take <<<[TOOL_REQUEST_ESCAPE]>>> for the start of a block."},
		{"@S@N,command1:(m),a1:( x)@E", "note: VCPToolBox would leave this batch for the plugin to split and trim the white space around `a1`."},
		{"@S@N,command1:(m),a-b1:(x)@E", "VCPToolBox would rename `a-b1` to `b1`. note: VCPToolBox would leave this batch for the plugin to split."},
		{"@S@C,a:(x\r\ny)@E", "VCPToolBox would keep the CRLF line ends in `a`."},
		{"@S@C,a:(x<think>y</think>)@E", "VCPToolBox would cut the <think> part out of `a`."},
		{"@S@C,a:((@SX))@E", "VCPToolBox would turn the ESCAPE markers in `a` into plain ones."},
		{`@S@C,a:(\\x),b:("\\x")@E`, "AIO Hub would halve the doubled backslashes in `a` and decode `b` as a JSON string."},
		{"@S@C,ink:(1),valet:(v),request_id:(r)@E", "VCPToolBox would keep `ink` for itself, pass `request_id` as an argument and copy `valet` to `maid`."},
		{"@S@C,a :(1),b :(1),c :(1),d :(1),e :(1),f :(1),g :(1)@E", "AIO Hub would drop `a`, drop `b`, drop `c`, drop `d`, drop `e` and make further changes."},
	} {
		var said []string
		for _, dialect := range []Dialect{AIO, Toolbox} {
			for _, d := range dialectDifferences(dialectText(row[0]), dialect) {
				said = append(said, strings.TrimPrefix(fmt.Sprint(d.Severity, ": ", d.Message.EN), "warning: "))
			}
		}
		if got := strings.Join(said, " "); got != row[1] {
			t.Errorf("%q:\n got %s\nwant %s", row[0], got, row[1])
		}
	}
}

func TestComparisonHoldsThreeReadings(t *testing.T) {
	text := dialectText("@S@C@E@S@C,x1:(0),x2:(8)@E")
	calls, _ := compareDialects(text, append(readText(text, "vcp"), Call{Format: "hermes", Reading: WellFormed, Span: span(len(text), len(text))}))
	if calls[0].Comparison != nil || calls[2].Comparison != nil || calls[2].Diagnostics != nil {
		t.Errorf("an agreed call or another format's was touched: %+v", calls)
	}
	var got []string
	for _, rendition := range calls[1].Comparison {
		got = append(got, string(rendition.Dialect)+": "+summary(rendition.Calls))
	}
	if want := []string{": t.m x1=0 x2=8", "aio: t.m x=0 | t.m x=8", "toolbox: t.m x1=0 x2=8"}; !slices.Equal(got, want) {
		t.Errorf("comparison = %q, want %q", got, want)
	}
	if got, want := calls[1].Diagnostics[0].Message.ZH, "AIO Hub 会把它拆成 2 个调用，把 `x1` 改名为 `x`，并把 `x2` 改名为 `x`。"; got != want {
		t.Errorf("message = %s, want %s", got, want)
	}
}

// BenchmarkDialectGrowth reads and compares awkward texts at two sizes. The MB/s of each pair should be alike.
func BenchmarkDialectGrowth(b *testing.B) {
	for _, shape := range [][4]string{ // name, head, unit, tail
		{"agreed", "", "@S@C,a:(%d)@E\n", ""},
		{"long-word", "@S@C,", "aaaaaaaa", ":(x)@E"},
		{"starts", "", "@S@C", "@E"},
		{"bare-starts", "", "@S", "@E"},
		{"unended", "", "@S@C", ""},
		{"open-escapes", "@S@C", "a:((", "@E"},
		{"escapes", "@S@C", "a%d:((x))", "@E"},
		{"backticks", "x", "' '' ", "@S@C@E"},
		{"open-tags", "@S@C@E", "<think ", ""},
		{"nested-think", "", "<think>", "@S@C@E"},
		{"cuts", "@S@C,a:(", "x<think></think>", ")@E"},
		{"batch", "@S@N,s:(x)", "command%[1]d:(m),a%[1]d:(x),", "@E"},
	} {
		for _, count := range []int{2000, 20000} {
			body := strings.Repeat(shape[2], count)
			if strings.Contains(shape[2], "%") {
				body = numbered(shape[2], count)
			}
			text := dialectText(shape[1] + body + shape[3])
			b.Run(fmt.Sprint(shape[0], "/", count), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					readDialect(text, AIO)
					readDialect(text, Toolbox)
					compareDialects(text, readText(text, "vcp"))
				}
			})
		}
	}
}
