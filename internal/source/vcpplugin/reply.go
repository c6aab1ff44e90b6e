package vcpplugin

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
)

// A reply is what a plugin prints. Its other keys are dropped, as in VCPToolBox.
type reply struct {
	Status string         `json:"status"`
	Result jsontext.Value `json:"result"`
	Error  jsontext.Value `json:"error"`
}

// parseReply returns nil unless text is one reply and nothing else.
func parseReply(text []byte) *reply {
	var r reply
	if json.Unmarshal(bytes.Trim(text, "\ufeff \t\r\n"), &r, document.Lenient) != nil || r.Status != "success" && r.Status != "error" {
		return nil
	}
	return &r
}

// firstReply reads until a whole reply has appeared, past any log lines. It also returns all that it read.
func firstReply(stdout io.Reader) (*reply, []byte) {
	var seen bytes.Buffer
	more := io.TeeReader(stdout, &seen)
	chunk := make([]byte, 4096)
	for at := 0; ; {
		skip := bytes.IndexByte(seen.Bytes()[at:], '{')
		if skip < 0 {
			at = seen.Len()
			if n, err := more.Read(chunk); n == 0 && err != nil {
				return nil, seen.Bytes()
			}
			continue
		}
		at += skip
		value, err := jsontext.NewDecoder(io.MultiReader(bytes.NewReader(seen.Bytes()[at:]), more), document.Lenient).ReadValue()
		if r := parseReply(value); r != nil {
			return r, seen.Bytes()
		}
		length := len(value)
		if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			length = int(fault.ByteOffset)
		}
		at += max(length, 1)
	}
}

// inspect returns raw JSON as a value, or nil.
func inspect(raw jsontext.Value) *document.Value {
	value, _ := document.ParseJSON(strings.ToValidUTF8(string(raw), "\ufffd")) // what cannot be read says nothing
	return value
}

func (r *reply) output() registry.Output {
	out, result := dataOutput(r.Result)
	if r.Status == "error" || result.Get("status").Str() == "error" {
		out.Failure = failure(inspect(r.Error), result.Get("error"), result.Get("message"), result.Get("result"), result)
	}
	return out
}

// dataOutput returns a success with this data, and the data as VCPToolBox sees it: a string that holds an object is that object.
func dataOutput(data jsontext.Value) (registry.Output, *document.Value) {
	_ = data.Compact(document.Lenient) // it is valid JSON, or empty
	value := inspect(data)
	inner := inspect(jsontext.Value(value.Str()))
	if inner.Type() == document.Object {
		return registry.Output{Data: data, Media: findMedia(inner, false)}, inner
	}
	return registry.Output{Data: data, Media: findMedia(value, true)}, value
}

// failure gives the first of the reasons that says anything.
func failure(reasons ...*document.Value) *registry.Failure {
	message := diag.T("The plugin reported an error, and gave no reason.", "插件报告了错误，但没有说明原因。")
	for _, reason := range reasons {
		if saysAnything(reason) {
			message = diag.Plain(cmp.Or(reason.Get("message").Str(), reason.Plain()))
			break
		}
	}
	return &registry.Failure{Code: registry.CodeToolError, Message: message}
}

func saysAnything(v *document.Value) bool {
	return v.Type() > document.Null && v.Plain() != "" && !v.Is(false)
}

var failedStatus = regexp.MustCompile(`(?i)fail|error|timed?[ _-]?out|cancel`)

// callbackOutput reads a callback's body, which has no fixed shape.
func callbackOutput(body jsontext.Value) registry.Output {
	out, v := dataOutput(body)
	if failedStatus.MatchString(v.Get("status").Str()) || v.Get("success").Is(false) || saysAnything(v.Get("error")) {
		out.Failure = failure(v.Get("error"), v.Get("reason"), v.Get("message"), v.Get("result"), v.Get("status"))
		if message := v.Get("message").Str(); !strings.Contains(out.Failure.Message.EN, message) {
			out.Failure.Message = diag.Plain(message + " (" + out.Failure.Message.EN + ")")
		}
	}
	return out
}

var dataURL = regexp.MustCompile(`^data:((image|audio)/[\w.+-]+);base64,`)

// findMedia returns the images and sounds of a multimodal result. inData means that a pointer can reach them.
func findMedia(result *document.Value, inData bool) (media []registry.Media) {
	for _, path := range []string{"/content", "/data/content", "/result/content", "/result/data/content"} {
		for i, part := range result.At(document.SplitPointer(path)...).List() {
			url := part.Get("image_url", "url").Str()
			switch found := dataURL.FindStringSubmatch(url); {
			case found != nil && inData:
				media = append(media, registry.Media{Type: found[2], MIMEType: found[1], Pointer: path + "/" + strconv.Itoa(i) + "/image_url/url"})
			case found != nil:
				media = append(media, registry.Media{Type: found[2], MIMEType: found[1], Base64: url[len(found[0]):]})
			case strings.HasPrefix(url, "http://") || strings.HasPrefix(url, "https://"):
				media = append(media, registry.Media{Type: "link", URI: url})
			}
		}
	}
	return media
}
