package suite

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"tct/internal/document"
	"tct/internal/model"
	"tct/internal/parser"
	"tct/internal/sandbox"
)

// An agentRequest is what one request told the model.
type agentRequest struct {
	// results are by call id. Some models use an id again in each turn, so the last one counts.
	results map[string]*parser.Result
	// closing is the text of the messages that follow the model's last turn.
	closing string
}

func readRequests(exchanges []model.Exchange) []agentRequest {
	requests := make([]agentRequest, len(exchanges))
	for i, exchange := range exchanges {
		requests[i] = agentRequest{results: map[string]*parser.Result{}, closing: closingText(exchange.Request)}
		for _, result := range parser.Read(exchange.Request, parser.Options{Format: string(exchange.API)}).Results {
			requests[i].results[result.CallID] = &result
		}
	}
	return requests
}

func closingText(request string) string {
	body, _ := document.ParseJSON(request) // one that is not JSON was refused, and says nothing
	history := cmp.Or(body.Get("messages"), body.Get("input"))
	var texts []string
	followsTurn := body.Get("previous_response_id").Str() != ""
	for _, message := range history.List() {
		if message.Get("role").Str() == "assistant" {
			texts, followsTurn = nil, true
		} else {
			texts = append(texts, textOf(message.Get("content")))
		}
	}
	if !followsTurn {
		return ""
	}
	return history.Str() + strings.Join(texts, "\n")
}

// resultsFor returns what the later requests say of each of a turn's calls, or nil for a call that they pass over.
func resultsFor(calls []sandbox.Verdict, api model.API, later []agentRequest) []*parser.Result {
	results := make([]*parser.Result, len(calls))
	var inText []int
	for i, call := range calls {
		if call.Format != string(api) {
			inText = append(inText, i)
		} else if n := slices.IndexFunc(later, func(r agentRequest) bool { return r.results[call.ID] != nil }); n >= 0 {
			results[i] = later[n].results[call.ID]
		}
	}
	if n := slices.IndexFunc(later, func(r agentRequest) bool { return r.closing != "" }); n >= 0 && inText != nil {
		for nth, result := range splitResultText(later[n].closing, len(inText)) {
			results[inText[nth]] = result
		}
	}
	return results
}

var (
	vcpResultHead = regexp.MustCompile(`\n+### 结果 \d+\n- 工具名称: .*\n- 执行状态: (.*)\n- 返回内容: `)
	toolResponse  = regexp.MustCompile(`(?s)<tool_response>\s*(.*?)\s*</tool_response>`)
)

// splitResultText deals a message out, in order, among calls that were written as text.
// Unless it has one entry for each in AIO Hub's or Hermes's form, each call gets the whole.
func splitResultText(text string, calls int) []*parser.Result {
	heads, tagged := vcpResultHead.FindAllStringSubmatch(text, -1), toolResponse.FindAllStringSubmatch(text, -1)
	bodies := vcpResultHead.Split(text, -1)[1:]
	results := make([]*parser.Result, calls)
	for i := range results {
		switch calls {
		case len(heads):
			body, _, _ := strings.Cut(bodies[i], "\nAIO工具调用结果结束]]")
			results[i] = &parser.Result{Content: document.NewString(body), IsError: new(!strings.Contains(heads[i][1], "SUCCESS"))}
		case len(tagged):
			results[i] = &parser.Result{Content: document.NewString(tagged[i][1])}
		default:
			results[i] = &parser.Result{Content: document.NewString(text)}
		}
	}
	return results
}

// textOf reads content that is a string or a list of blocks.
func textOf(content *document.Value) string {
	var text strings.Builder
	for _, block := range content.List() {
		text.WriteString(block.Get("text").Str())
	}
	return content.Str() + text.String()
}
