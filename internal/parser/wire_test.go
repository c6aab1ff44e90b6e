package parser

import (
	"os"
	"slices"
	"strings"
	"testing"

	"tct/internal/diag"
	"tct/internal/document"
)

// wireText expands the shorthand of these tests: ' is a quote, ~ is an escaped quote, and @NAME is a common piece.
var wireText = func() func(string) string {
	pieces := strings.NewReplacer(
		"@CA", `{'id':'a','type':'function','function':{'name':'f','arguments':'{~x~:1}'}}`,
		"@CB", `{'id':'b','type':'function','function':{'name':'g','arguments':'{}'}}`,
		"@TA", `{'role':'tool','tool_call_id':'a','content':'r'}`, "@TB", `{'role':'tool','tool_call_id':'b','content':'r'}`,
		"@ASK", `{'role':'assistant','tool_calls':[`, "@USER", `{'role':'user','content':'hi'}`,
		"@UA", `{'type':'tool_use','id':'a','name':'f','input':{'x':1}}`, "@RA", `{'type':'tool_result','tool_use_id':'a','content':'r'}`,
		"@SAYS", `{'role':'assistant','content':[`, "@GIVES", `{'role':'user','content':[`,
		"@FA", `{'type':'function_call','id':'fc','call_id':'a','name':'f','arguments':'{~x~:1}'}`, "@OA", `{'type':'function_call_output','call_id':'a','output':'r'}`,
		"@GF", `{'functionCall':{'name':'f','args':{'x':1}},'thoughtSignature':'s'}`, "@GR", `{'functionResponse':{'name':'f','response':{}}}`,
		"@MODEL", `{'role':'model','parts':[`, "@PARTS", `{'role':'user','parts':[`, "@GEN", `{'candidates':[{'content':{'role':'model','parts':[`,
		"@LF", `{'function':{'name':'f','arguments':{'x':1}}}`,
		"@RPC", `{'jsonrpc':'2.0','id':1,'method':'tools/call','params':{'name':'f','arguments':{'x':1}}}`,
		"@D(", `data: {'choices':[{'index':0,'delta':{'tool_calls':[`, ")D", "]}}]}\n\n", "@DONE", "data: [DONE]\n\n",
		"@BLOCK", `data: {'type':'content_block_start','index':0,'content_block':{'type':'tool_use','id':'a','name':'f','input':{}}}`+"\n\n",
		"@ADDED", `data: {'type':'response.output_item.added','output_index':0,'item':{'type':'function_call','id':'fc','call_id':'a','name':'f','arguments':''}}`+"\n\n",
		"@LEAK", `<tool_call>{~name~:~f~,~arguments~:{~x~:1}}</tool_call>`,
	)
	quotes := strings.NewReplacer("'", `"`, "~", `\"`)
	return func(s string) string { return quotes.Replace(pieces.Replace(s)) }
}()

func replySummary(reply Reply) string {
	words := []string{reply.Format + ":"}
	for _, call := range reply.Calls {
		word := string(call.Reading)
		if call.Reading == WellFormed {
			word = call.Tool + strings.ReplaceAll(call.Raw.String(), `"`, "")
		}
		for _, d := range call.Diagnostics {
			word += "!" + d.Code
		}
		words = append(words, word)
	}
	for _, d := range reply.Diagnostics {
		words = append(words, "!"+d.Code)
	}
	return strings.Join(words, " ")
}

// wireRules are rows of a behaviour, a text and its summary.
var wireRules = [][3]string{
	{"a bare call", "@CA", "openai: f{x:1}"},
	{"a list of calls", "[@CA,@CB]", "openai: f{x:1} g{}"},
	{"a declaration is no call", "{'type':'function','function':{'name':'f','parameters':{}}}", ":"},
	{"unknown JSON", "{'name':'mug','messages':[1],'input':[]}", ":"},
	{"a fenced paste", "```json\n@ASK@CA]}\n```\n", "openai: f{x:1}"},
	{"function_call", "[@USER,{'role':'assistant','function_call':{'name':'f','arguments':'{}'}},{'role':'function','name':'f','content':'r'}]", "openai: f{}"},
	{"a custom call", "@ASK{'id':'a','type':'custom','custom':{'name':'f','input':'ls {'}}]}", "openai: f{input:ls {}"},
	{"choices may share ids", "{'choices':[{'message':@ASK@CA]}},{'message':@ASK@CA]}}]}", "openai: f{x:1} f{x:1} !several-choices"},
	{"whole at the limit", "{'choices':[{'message':@ASK@CA]},'finish_reason':'length'}]}", "openai: f{x:1} !stopped-early"},
	{"cut before the arguments", "{'choices':[{'message':@ASK{'function':{'name':'f','arguments':''}}]},'finish_reason':'length'}]}", "openai: malformed!truncated !stopped-early"},
	{"a reason with no call", "{'choices':[{'message':{'content':'x'},'finish_reason':'tool_calls'}]}", "openai: !missing-call"},
	{"a cut paste", "@ASK@CA,{'id':'b','function':{'name':'g','arguments':'{~a\\", "openai: f{x:1} malformed!truncated"},
	{"a paste cut after its calls", "@ASK@CA", "openai: f{x:1} !truncated"},
	{"a broken paste", "@ASK@CA,{'function':{'name':'g','arguments':'{'a':1}'}}]}", "openai: f{x:1} malformed!invalid-json"},
	{"a leak", "{'role':'assistant','content':'é\\n@LEAK'}", "openai: f{x:1}!leaked-call"},
	{"a leak in a cut text", "{'role':'assistant','content':'@LEAK and \\ud83d", "openai: f{x:1}!leaked-call !truncated"},
	{"a leak in reasoning", "{'role':'assistant','reasoning_content':'@LEAK'}", "openai: ignored!in-reasoning"},
	{"a leak that a tool answers", "[{'role':'assistant','content':'@LEAK'},{'role':'tool','content':'r'}]", "openai: f{x:1}!leaked-call"},
	{"others are not scanned", "[{'role':'system','content':'@LEAK'},{'role':'user','content':'@LEAK'}]", "openai:"},
	{"a last turn waits", "{'messages':[@USER,@ASK@CA]}]}", "openai: f{x:1}"},
	{"half answered", "[@USER,@ASK@CA,@CB]},@TB]", "openai: f{x:1} g{} !unanswered-call"},
	{"a late result", "[@ASK@CA]},@USER,@TA]", "openai: f{x:1} !unanswered-call !orphan-result"},
	{"two results", "[@ASK@CA]},@TA,@TA]", "openai: f{x:1} !duplicate-id"},
	{"an id in two turns", "[@ASK@CA]},@TA,@ASK@CA]},@TA]", "openai: f{x:1} f{x:1} !duplicate-id"},
	{"Mistral's ids", "{'model':'mistral-large','messages':[@ASK@CA]},@TA]}", "openai: f{x:1} !invalid-id"},
	{"mixed formats", "[@ASK@CA]},@GIVES@RA]}]", "openai: f{x:1} !wrong-format"},
	{"headers, comments and CRLF", "HTTP/1.1 200 OK\r\nA: b\r\n\r\n: ping\r\n\r\ndata:{'choices':[{'delta':\r\ndata: {'tool_calls':[@CA]}}]}\r\n\r\n@DONE", "openai: f{x:1}"},
	{"an empty name later", "@D({'index':0,'id':'a','function':{'name':'f'}})D@D({'index':0,'id':'','function':{'name':'','arguments':'{}'}})D@DONE", "openai: f{}"},
	{"id and name in each delta", "@D({'id':'a','function':{'name':'f','arguments':'{'}})D@D({'id':'a','function':{'name':'f','arguments':'}'}})D@DONE", "openai: f{}"},
	{"fused calls", "@D({'index':0,'function':{'name':'f','arguments':'{}'}})D@D({'index':0,'function':{'name':'f','arguments':'{}'}})D@DONE", "openai: malformed!invalid-json"},
	{"an id at two indexes", "@D({'index':0,'id':'a','function':{'name':'f'}},{'index':1,'id':'a','function':{'name':'g'}})D@DONE", "openai: f{} g{} !duplicate-id"},
	{"dropped before the arguments", "@D(@CA)D@D({'id':'b','function':{'name':'g','arguments':''}})D", "openai: f{x:1} malformed!truncated !unfinished-stream"},
	{"a broken event may have held the arguments", "@D({'id':'a','function':{'name':'f'}})Ddata: {oops\n\n@DONE", "openai: malformed!truncated !invalid-json"},
	{"an error in a stream", "@D(@CA)Ddata: {'error':{'message':'busy'}}\n\n@DONE", "openai: f{x:1} !provider-error"},

	{"a bare item", "@FA", "responses: f{x:1}"},
	{"paired by call_id", "{'input':[@USER,@FA,{'type':'function_call_output','call_id':'fc','output':''}]}", "responses: f{x:1} !unanswered-call !orphan-result"},
	{"an output may come later", "[@FA,@USER,@OA]", "responses: f{x:1}"},
	{"an earlier call does not wait", "[@FA,@USER,{'role':'assistant','content':'x'}]", "responses: f{x:1} !unanswered-call"},
	{"a call on the server", "{'previous_response_id':'r','input':[@OA]}", "responses:"},
	{"a lone output", "{'input':[@OA]}", "responses: !orphan-result"},
	{"a built-in tool", "{'object':'response','output':[{'type':'web_search_call'}]}", "responses: !server-tool"},
	{"closing events count once", "@ADDEDdata: {'type':'response.output_item.done','item':@FA}\n\ndata: {'type':'response.completed','response':{'output':[@FA]}}", "responses: f{x:1}"},
	{"dropped after the item", "@ADDED", "responses: malformed!truncated !unfinished-stream"},

	{"a bare block", "[@UA]", "anthropic: f{x:1}"},
	{"a server's tool", "@SAYS{'type':'server_tool_use','id':'s','name':'web_search','input':{}},@UA]}", "anthropic: f{x:1} !server-tool"},
	{"thinking", "@SAYS{'type':'thinking','thinking':'@LEAK'}]}", "anthropic: ignored!in-reasoning"},
	{"max_tokens cuts the last block", "@SAYS@UA,{'type':'tool_use','id':'b','name':'g','input':{}}],'stop_reason':'max_tokens'}", "anthropic: f{x:1} malformed!truncated !stopped-early"},
	{"text before a result", "[@SAYS@UA]},@GIVES{'type':'text','text':'x'},@RA]}]", "anthropic: f{x:1} !unanswered-call"},
	{"a result one message late", "[@SAYS@UA]},@USER,@GIVES@RA]}]", "anthropic: f{x:1} !unanswered-call !orphan-result"},
	{"a result twice", "[@SAYS@UA]},@GIVES@RA,@RA]}]", "anthropic: f{x:1} !duplicate-id"},
	{"an id with a dot", "[@USER,@SAYS{'type':'tool_use','id':'f.0','name':'f'}]}]", "anthropic: f{} !invalid-id"},
	{"a user's call", "[@GIVES@UA]}]", "anthropic: !misplaced-call"},
	{"no fragments", "@BLOCKdata: {'type':'content_block_stop','index':0}\n\ndata: {'type':'message_stop'}", "anthropic: f{}"},
	{"a block never stopped", "@BLOCK", "anthropic: malformed!truncated !unfinished-stream"},

	{"a bare part", "@GF", "gemini: f{x:1}"},
	{"a list of chunks", "[@GEN@GF]}}]},@GEN@GF]},'finishReason':'STOP'}]}]", "gemini: f{x:1} f{x:1}"},
	{"a withheld call", "{'candidates':[{'finishReason':'MALFORMED_FUNCTION_CALL'}]}", "gemini: malformed!invalid-json"},
	{"a thought", "@GEN{'thought':true,'text':'@LEAK'}]}}]}", "gemini: ignored!in-reasoning"},
	{"a response too many", "{'contents':[@MODEL@GF]},@PARTS@GR,@GR]}]}", "gemini: f{x:1} !orphan-result"},
	{"no signature", "[@MODEL{'functionCall':{'name':'f'}}]},@PARTS@GR]}]", "gemini: f{} !missing-signature"},
	{"partialArgs", "@GEN{'functionCall':{'name':'f','willContinue':true}},{'functionCall':{'willContinue':true,'partialArgs':[{'jsonPath':'$.a[0].b','stringValue':'x'}," +
		"{'jsonPath':'$.a[0].b','stringValue':'y'},{'jsonPath':'$.n','numberValue':2},{'jsonPath':'$.z','nullValue':null}]}},{'functionCall':{}}]}}]}", "gemini: f{a:[{b:xy}],n:2,z:null}"},
	{"partialArgs that never end", "{'functionCall':{'name':'f','willContinue':true}}", "gemini: malformed!truncated"},
	{"a gap in a list", "{'functionCall':{'name':'f','partialArgs':[{'jsonPath':'$.a[9]','boolValue':true}]}}", "gemini: malformed!invalid-json"},

	{"lines", "{'message':@ASK@LF]},'done':false}\n{'message':@ASK@LF]},'done':false}\n{'message':{'role':'assistant'},'done':true}", "ollama: f{x:1} f{x:1}"},
	{"results by order", "[@ASK@LF,@LF]},{'role':'tool','content':'r'},{'role':'tool','tool_name':'f','content':'r'}]", "ollama: f{x:1} f{x:1}"},
	{"another tool's result", "[@ASK@LF]},{'role':'tool','tool_name':'g','content':'r'}]", "ollama: f{x:1} !unanswered-call !orphan-result"},

	{"a batch", "[{'jsonrpc':'2.0','id':0,'method':'tools/list'},@RPC,@RPC]", "mcp: f{x:1} f{x:1} !duplicate-id"},
	{"a lone result", "{'jsonrpc':'2.0','id':1,'result':{'content':[]}}", "mcp:"},
	{"a result for nothing", "@RPC\n{'jsonrpc':'2.0','id':2,'result':{'content':[]}}", "mcp: f{x:1} !orphan-result"},
}

func TestWireRules(t *testing.T) {
	for _, row := range wireRules {
		t.Run(row[0], func(t *testing.T) {
			if got := replySummary(checkedRead(t, wireText(row[1]), "")); got != row[2] {
				t.Errorf("%s\n got %s\nwant %s", wireText(row[1]), got, row[2])
			}
		})
	}
}

func replyCases(t testing.TB) (cases []*document.Value) {
	data, err := os.ReadFile("testdata/replies.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		row, err := document.ParseJSON(line)
		if err != nil {
			t.Fatal(err)
		}
		cases = append(cases, row)
	}
	return cases
}

func TestReplyCases(t *testing.T) {
	faults := []string{"truncated", "invalid-json", "in-reasoning", "missing-name", "duplicate-id", "unanswered-call", "orphan-result"}
	for _, row := range replyCases(t) {
		t.Run(row.Get("id").Str(), func(t *testing.T) {
			reply := checkedRead(t, row.Get("text").Str(), "")
			diagnostics := reply.Diagnostics
			var calls []Call
			for _, call := range reply.Calls {
				if diagnostics = append(diagnostics, call.Diagnostics...); call.Reading == WellFormed {
					calls = append(calls, call)
				}
			}
			typed := wireFormatNamed(reply.Format) != nil
			if !slices.EqualFunc(calls, row.Get("calls").List(), func(got Call, want *document.Value) bool {
				return got.Tool == want.Get("name").Str() && (!typed || got.Raw.Equal(want.Get("arguments")))
			}) {
				t.Errorf("got %s, want %s", replySummary(reply), row.Get("calls"))
			}
			for _, code := range faults {
				if found := slices.ContainsFunc(diagnostics, func(d diag.Diagnostic) bool { return d.Code == code }); found != (code == row.Get("problem").Str()) {
					t.Errorf("got %s, want the problem %s", replySummary(reply), row.Get("problem"))
				}
			}
		})
	}
}

func TestTranscriptIsLaidOut(t *testing.T) {
	text := wireText("{'messages':[@USER,@SAYS@UA]},@GIVES{'type':'tool_result','tool_use_id':'a','content':'no','is_error':true}]},@SAYS{'type':'text','text':'Sorry.'}]}]}")
	reply := Read(text, Options{})
	call, result := reply.Calls[0], reply.Results[0]
	if reply.Answer != "Sorry." || reply.Turns != 2 || call.ID != "a" || call.Message != 2 ||
		result.Call != 0 || result.Message != 3 || result.Content.Str() != "no" || !*result.IsError {
		t.Errorf("got %+v", reply)
	}
	got := Read(wireText("[@USER,@ASK@CA]},@USER]"), Options{}).Diagnostics[0].Message
	if want := (diag.Text{EN: `The call "a" in message 2 has no result.`, ZH: `第 2 条消息中的调用 "a" 没有结果。`}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestUsageIsCountedOnce(t *testing.T) {
	for _, text := range []string{
		"@D(@CA)Ddata: {'choices':[],'usage':{'prompt_tokens':7,'completion_tokens':3}}",
		"{'object':'response','usage':{'input_tokens':7,'output_tokens':3}}",
		"{'type':'message_start','message':{'usage':{'input_tokens':5,'cache_read_input_tokens':2,'output_tokens':1}}}\n{'type':'message_delta','usage':{'output_tokens':3}}",
		"@GEN]}}],'usageMetadata':{'promptTokenCount':7}}\n@GEN]}}],'usageMetadata':{'promptTokenCount':7,'candidatesTokenCount':3}}",
		"{'message':{'role':'assistant'},'done':true,'prompt_eval_count':7,'eval_count':3}",
	} {
		if reply := Read(wireText(text), Options{}); reply.Usage != (Usage{7, 3}) || reply.Turns != 1 {
			t.Errorf("%s: got %+v in %d turns", text, reply.Usage, reply.Turns)
		}
	}
}

func TestFaultPointsThroughChunksAndEscapes(t *testing.T) {
	text := wireText("@D({'function':{'name':'f','arguments':'{~\\u676d~:'}})D@D({'function':{'arguments':'~x~ ?}'}})D@DONE")
	if at := Read(text, Options{}).Calls[0].Diagnostics[0].Span; text[at.Start:at.End] != "?" {
		t.Errorf("points at %q", text[at.Start:at.End])
	}
}

func TestOptions(t *testing.T) {
	for o, want := range map[Options]string{
		{Format: "claude"}: "anthropic, gemini", {Dialect: "hub"}: "aio and toolbox", {Format: "mcp", Dialect: AIO}: "VCP alone",
	} {
		if err := o.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q in it", o, err, want)
		}
	}
	for _, format := range Formats {
		if err := (Options{Format: format}).Check(); err != nil {
			t.Error(err)
		}
	}
	for _, text := range []string{"prose", "@UA"} {
		if got := Read(wireText(text), Options{Format: "gemini"}); len(got.Calls) > 0 || got.Diagnostics[0].Code != "wrong-format" {
			t.Errorf("%s as gemini: got %s", text, replySummary(got))
		}
	}
}
