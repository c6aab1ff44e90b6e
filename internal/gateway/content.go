package gateway

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

// succeeded gives what the tool returned, as the tool itself would over MCP, and then any warnings.
func succeeded(method *registry.Method, result *sandbox.Result) *mcp.CallToolResult {
	reply := &mcp.CallToolResult{Content: ownContent(method, result)}
	if len(reply.Content) == 0 {
		data, media := splitMedia(result)
		text := cmp.Or(string(data), "null")
		switch data.Kind() {
		case '"':
			text = (&sandbox.Result{Data: data}).DataText()
		case '{':
			reply.StructuredContent = json.RawMessage(strings.ToValidUTF8(text, "\uFFFD"))
		default:
		}
		reply.Content = append([]mcp.Content{&mcp.TextContent{Text: text}}, media...)
	}
	for _, warning := range result.Warnings {
		reply.Content = append(reply.Content, &mcp.TextContent{Text: "Warning: " + warning.Message.EN})
	}
	return reply
}

// ownContent returns the blocks of an MCP server's result, where the data is its content list.
func ownContent(method *registry.Method, result *sandbox.Result) []mcp.Content {
	if method == nil || method.Tool.Kind != "mcp" || method.Output != nil || result.Mocked || result.Data.Kind() != '[' {
		return nil
	}
	var own mcp.CallToolResult
	if own.UnmarshalJSON(slices.Concat([]byte(`{"content":`), result.Data, []byte("}"))) != nil {
		return nil
	}
	return own.Content
}

// splitMedia returns a result's media as content, and its data without their base64, which would flood a model's context.
// Media that cannot be decoded stays where it is.
func splitMedia(result *sandbox.Result) (jsontext.Value, []mcp.Content) {
	if len(result.Media) == 0 {
		return result.Data, nil
	}
	data, _ := document.ParseJSON(string(result.Data)) // data that cannot be read holds nothing
	var content []mcp.Content
	for _, media := range result.Media {
		if media.Type == "link" {
			content = append(content, &mcp.ResourceLink{URI: media.URI, Name: cmp.Or(media.Name, media.URI), MIMEType: media.MIMEType})
			continue
		}
		decoded := media.Decode(data)
		if decoded == nil {
			continue
		}
		media.Holder(data).Text = "(attached as " + media.Type + " content)" // nobody shares this copy
		if media.Type == "audio" {
			content = append(content, &mcp.AudioContent{Data: decoded, MIMEType: media.MIMEType})
		} else {
			content = append(content, &mcp.ImageContent{Data: decoded, MIMEType: media.MIMEType})
		}
	}
	if data == nil {
		return result.Data, content
	}
	return data.JSON(), content
}
