package mcp

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

type result struct {
	Content    jsontext.Value `json:"content"`
	Structured jsontext.Value `json:"structuredContent"`
	IsError    bool           `json:"isError"`
	Type       string         `json:"resultType"`
}

// A block is one item of a result's content, or the resource that one embeds.
type block struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Data     string `json:"data"`
	Blob     string `json:"blob"`
	MIMEType string `json:"mimeType"`
	URI      string `json:"uri"`
	Name     string `json:"name"`
	Resource *block `json:"resource"`
}

// output turns the answer to a call into its output.
func (x *exchange) output(call registry.Call) registry.Output {
	var output registry.Output
	if present(x.answer.Error) {
		output = registry.Fail(registry.CodeToolError, protocolError(x.answer.Error))
		output.Data = x.answer.Error
	} else {
		output = readResult(x.answer.Result, call.Method)
	}
	_ = output.Data.Compact() // it is valid, or empty
	if len(output.Data) > call.MaxOutput {
		x.messages = x.messages[:len(x.messages)-1]
		return registry.TooLarge(call.MaxOutput)
	}
	return output
}

func protocolError(raw jsontext.Value) diag.Text {
	fault, _ := document.ParseJSON(string(raw)) // without a message, it is quoted whole
	return diag.T("The MCP server answered with error %s: %s", "MCP 服务器返回错误 %s：%s",
		fault.Get("code").Plain(), cmp.Or(fault.Get("message").Str(), string(raw)))
}

func readResult(raw jsontext.Value, method *registry.Method) registry.Output {
	var r result
	var blocks []block
	err := json.Unmarshal(raw, &r, document.Lenient)
	if err == nil && present(r.Content) {
		err = json.Unmarshal(r.Content, &blocks, document.Lenient)
	}
	if err != nil || !present(raw) || r.Type != "" && r.Type != "complete" {
		output := registry.Fail(registry.CodeToolError,
			diag.T("The MCP server's answer is not a finished tool result.", "MCP 服务器的应答不是完整的工具结果。"))
		output.Data = raw
		return output
	}

	// Many servers write null for a part that they leave out; only an output schema can make it a value.
	structured := present(r.Structured) || r.Structured != nil && method.Output != nil && !r.IsError
	output := registry.Output{Data: r.Content, Media: media(blocks, !structured)}
	if structured {
		output.Data = r.Structured
	} else if len(blocks) == 1 && blocks[0].Type == "text" {
		output.Data = document.NewString(blocks[0].Text).JSON()
	}
	switch {
	case r.IsError:
		output.Failure = &registry.Failure{Code: registry.CodeToolError, Message: errorText(blocks)}
	case method.Output != nil && !structured:
		output.Failure = &registry.Failure{Code: registry.CodeToolError, Message: diag.T(
			"The tool declares an outputSchema, but its result has no structuredContent.", "该工具声明了 outputSchema，但结果中没有 structuredContent。")}
	}
	return output
}

func errorText(blocks []block) diag.Text {
	var lines []string
	for _, b := range blocks {
		if b.Text != "" {
			lines = append(lines, b.Text)
		}
	}
	if lines == nil {
		return diag.T("The tool failed and gave no reason.", "工具执行失败，且未说明原因。")
	}
	return diag.Plain(strings.Join(lines, "\n"))
}

// media finds the images, sounds and links. If the blocks are the result's data, it points into them.
func media(blocks []block, inData bool) []registry.Media {
	var found []registry.Media
	for i, b := range blocks {
		kind, content, place := b.Type, b.Data, "data"
		if b.Type == "resource" && b.Resource != nil {
			b = *b.Resource
			kind, _, _ = strings.Cut(b.MIMEType, "/")
			content, place = b.Blob, "resource/blob"
		}
		switch {
		case kind == "resource_link":
			found = append(found, registry.Media{Type: "link", MIMEType: b.MIMEType, URI: b.URI, Name: b.Name})
		case kind != "image" && kind != "audio" || content == "":
		case inData:
			found = append(found, registry.Media{Type: kind, MIMEType: b.MIMEType, Pointer: fmt.Sprintf("/%d/%s", i, place)})
		default:
			found = append(found, registry.Media{Type: kind, MIMEType: b.MIMEType, Base64: content})
		}
	}
	return found
}
