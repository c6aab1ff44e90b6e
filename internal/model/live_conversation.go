package model

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/parser"
)

// Anthropic refuses a request that sets no limit.
const defaultAnthropicTokens = 4096

// A Conversation is one exchange with a live model. It is for one goroutine at a time.
type Conversation struct {
	live     *Live
	api      API
	settings *document.Value
	messages []*document.Value
	// awaited holds the ids of the last turn's native calls.
	awaited []string
}

// A Result is what became of one call, as the model is told.
type Result struct {
	ID, Name, Text string
	Failed         bool
}

// Start begins a conversation, and sends nothing yet. The definitions are in the model's [Live.Format].
// In VCP mode the caller puts the VCP prompt into system and gives none.
func (l *Live) Start(system, user string, definitions []*document.Value) *Conversation {
	c := &Conversation{live: l, api: Chat, settings: document.NewObject()}
	tokens := l.MaxTokens
	if l.Format() == anthropicFormat {
		c.api, tokens = Anthropic, cmp.Or(tokens, defaultAnthropicTokens)
	}
	if tokens > 0 {
		c.settings = c.settings.With(l.tokenLimitKey(), document.NewNumber(strconv.Itoa(tokens)))
	}
	if l.Temperature.Type() != document.Null {
		c.settings = c.settings.With("temperature", cmp.Or(l.Temperature, document.NewNumber("0")))
	}
	if len(definitions) > 0 {
		c.settings = c.settings.With("tools", document.NewArray(definitions...))
	}
	if system != "" && c.api == Anthropic {
		c.settings = c.settings.With("system", document.NewString(system))
	} else if system != "" {
		c.add("system", document.NewString(system))
	}
	c.add("user", document.NewString(user))
	return c
}

// tokenLimitKey is max_tokens, which every compatible server knows and OpenAI's own reasoning models refuse.
func (l *Live) tokenLimitKey() string {
	if address, err := l.address(Chat); err == nil && address.Hostname() == "api.openai.com" {
		return "max_completion_tokens"
	}
	return "max_tokens"
}

func (c *Conversation) add(role string, content *document.Value, more ...document.Member) {
	c.messages = append(c.messages, document.NewObject(append(more, textMember("role", role), document.Pair("content", content))...))
}

func textMember(key, text string) document.Member {
	return document.Pair(key, document.NewString(text))
}

// Ask gets the model's next turn, and returns the raw response for [parser.Read].
// The turn is kept as it came, since providers refuse altered reasoning. No error holds a secret.
func (c *Conversation) Ask(ctx context.Context) (reply string, err error) {
	response, err := c.live.post(ctx, c.api, http.Header{}, c.settings.With("messages", document.NewArray(c.messages...)))
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if reply, err = c.live.readReply(ctx, response); err != nil {
		return "", err
	}
	if response.StatusCode != http.StatusOK {
		return "", c.live.refusal(response, reply)
	}
	if !c.keep(reply) {
		return "", diag.T(`a reply in the %s format was expected, as "api" says, but %s`, `按 "api" 的设置应得到 %s 格式的回复，但%s`, c.live.Format(), c.live.refusal(response, reply))
	}
	return reply, nil
}

// keep adds the reply's turn to the conversation, and reports whether there is one.
func (c *Conversation) keep(reply string) bool {
	root, _ := document.ParseJSON(reply)
	turn, callsKey := root.At("choices", "0", "message"), "tool_calls"
	if c.api == Anthropic && root.Get("content").Type() == document.Array {
		turn, callsKey = document.NewObject(document.Pair("content", root.Get("content"))), "content"
	} else if c.api == Anthropic || turn.Type() != document.Object {
		return false
	}
	// Some servers give a call no id. It gets the parser's, under which its result comes back.
	read := parser.Read(reply, parser.Options{})
	native := slices.DeleteFunc(read.Calls, func(call parser.Call) bool { return call.Format != read.Format })
	items := slices.Clone(turn.Get(callsKey).List())
	c.awaited = nil
	for i, item := range items {
		if c.api == Anthropic && item.Get("type").Str() != "tool_use" {
			continue
		}
		if nth := len(c.awaited); item.Get("id").Str() == "" && item.Kind == document.Object && nth < len(native) {
			items[i] = item.With("id", document.NewString(native[nth].ID))
		}
		c.awaited = append(c.awaited, items[i].Get("id").Str())
	}
	if len(c.awaited) > 0 {
		turn = turn.With(callsKey, document.NewArray(items...))
	} else if c.api == Chat {
		turn = turn.With(callsKey, nil) // servers send an empty list, and refuse one
	}
	c.messages = append(c.messages, turn.With("role", document.NewString("assistant")))
	return true
}

// Answer hands back the results of the last turn: a native call's under its id,
// and those of calls that were written as text in one VCP result text.
func (c *Conversation) Answer(results []Result) {
	var blocks []*document.Value
	var asText []Result
	for _, result := range results {
		i := slices.Index(c.awaited, result.ID)
		if i < 0 {
			asText = append(asText, result)
			continue
		}
		c.awaited = slices.Delete(c.awaited, i, i+1)
		if c.api == Chat {
			c.add("tool", document.NewString(result.Text), textMember("tool_call_id", result.ID))
			continue
		}
		blocks = append(blocks, document.NewObject(textMember("type", "tool_result"), textMember("tool_use_id", result.ID),
			textMember("content", result.Text), document.Pair("is_error", document.NewBool(result.Failed))))
	}
	switch {
	case len(blocks) > 0 && len(asText) > 0:
		c.add("user", document.NewArray(append(blocks, document.NewObject(textMember("type", "text"), textMember("text", vcpResultText(asText))))...))
	case len(blocks) > 0:
		c.add("user", document.NewArray(blocks...))
	case len(asText) > 0:
		c.add("user", document.NewString(vcpResultText(asText)))
	}
}

// vcpResultText words results as AIO Hub does, so that a model is tested on what it will read there.
func vcpResultText(results []Result) string {
	entries := make([]string, len(results))
	for i, result := range results {
		status := "✅ SUCCESS"
		if result.Failed {
			status = "❌ ERROR"
		}
		entries[i] = fmt.Sprintf("### 结果 %d\n- 工具名称: %s\n- 执行状态: %s\n- 返回内容: %s", i+1, result.Name, status, result.Text)
	}
	return "[[AIO工具调用结果信息汇总:\n" + strings.Join(entries, "\n\n") + "\nAIO工具调用结果结束]]"
}
