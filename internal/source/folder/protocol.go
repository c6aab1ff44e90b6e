package folder

import (
	"bufio"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/source/outcome"
)

// A request is one line of JSON to worker.cjs: a call, an abort, or the answer to a secret.
type request struct {
	Type      string          `json:"type"`
	Method    string          `json:"method,omitzero"`
	TaskID    string          `json:"taskId,omitzero"`
	MaxOutput int             `json:"maxOutput,omitzero"`
	Arguments *document.Value `json:"arguments,omitzero"`
	// Tagged says that the arguments hold big integers, as strings that start with the worker's mark.
	Tagged bool    `json:"tagged,omitzero"`
	Code   string  `json:"code,omitzero"`
	Value  *string `json:"value,omitzero"`
}

// A reply is one line of JSON from worker.cjs, and then Size bytes of data.
type reply struct {
	Type    string         `json:"type"`
	Size    int64          `json:"size"`
	Fault   string         `json:"fault"`
	Message string         `json:"message"`
	Thrown  outcome.Report `json:"thrown"`
	Percent float64        `json:"percent"`

	data jsontext.Value
}

func callRequest(call registry.Call, mark string) request {
	r := request{Type: "call", Method: call.Method.Method, TaskID: call.TaskID, MaxOutput: call.MaxOutput}
	r.Arguments = r.tagBigIntegers(call.Arguments, mark)
	return r
}

// send leaves a failed write to the reader, which sees the worker end.
func (w *worker) send(r request) {
	_, _ = w.channel.Write(append(document.Marshal(r), '\n'))
}

// readMessages returns when the worker has ended or broken the protocol.
func (w *worker) readMessages() {
	in := bufio.NewReaderSize(w.channel, maxLine)
	for {
		var r reply
		if line, err := in.ReadSlice('\n'); err != nil || json.Unmarshal(line, &r, document.Lenient) != nil {
			return
		}
		switch r.Type {
		case "progress":
			w.progress(r.Percent, r.Message)
		case "secret":
			w.send(w.secret(r.Message))
		case "spoiled":
			w.spoiled.Store(true)
		case "done":
			var err error
			if r.data, err = io.ReadAll(io.LimitReader(in, r.Size)); err != nil || int64(len(r.data)) != r.Size {
				return
			}
			select {
			case w.replies <- r:
			default:
				return // nothing was asked
			}
		}
	}
}

// output words a reply for people.
func (r reply) output(handler string, call registry.Call) registry.Output {
	failure := &registry.Failure{Code: registry.CodeToolError}
	switch r.Fault {
	case "":
		failure = outcome.Judge(r.data)
	case "tooLarge":
		return registry.TooLarge(call.MaxOutput)
	case "load":
		failure.Code = registry.CodeUnavailable
		failure.Message = diag.T("%s could not be loaded: %s", "无法加载 %s：%s", handler, r.Message)
	case "noExport":
		failure.Code = registry.CodeNoHandler
		failure.Message = diag.T("%s exports no function for %q. Export one function, or one for each method by its name.",
			"%s 没有为 %q 导出函数。请导出一个函数，或按方法名各导出一个。", handler, call.Method.Method)
	case "notJSON":
		failure.Message = diag.T("%s returned a value that JSON cannot hold: %s", "%s 返回了 JSON 无法表示的值：%s", handler, r.Message)
	case "uncaught":
		failure.Message = diag.T("%s left an error unhandled: %s", "%s 有未处理的错误：%s", handler, r.Message)
	default:
		r.Thrown.Message = document.NewString(r.Message)
		failure = r.Thrown.Failure()
	}
	return registry.Output{Data: r.data, Failure: failure}
}

// tagBigIntegers copies v, hiding from JSON.parse the integers that it would round.
func (r *request) tagBigIntegers(v *document.Value, mark string) *document.Value {
	switch kind := v.Type(); {
	case kind == document.Number && needsBigInt(v.Text):
		r.Tagged = true
		return document.NewString(mark + v.Text)
	case kind != document.Array && kind != document.Object:
		return v
	}
	tagged := &document.Value{Kind: v.Kind, Items: slices.Clone(v.Items), Members: slices.Clone(v.Members)}
	for i, item := range v.Items {
		tagged.Items[i] = r.tagBigIntegers(item, mark)
	}
	for i, member := range v.Members {
		tagged.Members[i].Value = r.tagBigIntegers(member.Value, mark)
	}
	return tagged
}

// needsBigInt reports whether a literal is an integer that a Number would not both hold and print exactly.
func needsBigInt(literal string) bool {
	if len(literal) < 16 || strings.ContainsAny(literal, ".eE") {
		return false
	}
	number, _ := strconv.ParseFloat(literal, 64) // out of range is infinite
	return math.Abs(number) >= 1e21 ||
		strconv.FormatFloat(number, 'f', 0, 64) != literal || strconv.FormatFloat(number, 'f', -1, 64) != literal
}
