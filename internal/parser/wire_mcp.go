package parser

import (
	"tct/internal/diag"
	"tct/internal/document"
)

var mcpWire = wireFormat{name: "mcp", owns: isMCP, read: (*conversation).readMCP, rules: pairingRules{
	where: diag.T("in a response after the request with the same id", "在 id 相同的请求之后的响应中"), concurrent: true, needsID: true,
}}

func isMCP(v *document.Value) bool {
	return v.Get("jsonrpc") != nil || v.Get("method").Str() == "tools/call"
}

func (c *conversation) readMCP(v *document.Value) {
	if c.requests == nil {
		c.requests = map[string]bool{}
	}
	id, result, fault := v.Get("id"), v.Get("result"), firstSet(v, "error")
	isCall, requested := c.requests[id.String()]
	switch method := v.Get("method"); {
	case method.Str() == "tools/call":
		c.requests[id.String()] = true
		c.addCall(c.begin(true), v, id, v.Get("params", "name"), v.Get("params", "arguments"))
	case method != nil:
		if !isCall { // the server numbers its own requests, so one may share a call's id
			c.requests[id.String()] = false
		}
	case isCall && fault != nil:
		c.addResult(c.begin(false), v, id, fault).isError = new(true)
	case isCall && firstSet(result, "action", "roots", "role") == nil, !requested && result.Get("content").Type() == document.Array:
		c.addResult(c.begin(false), v, id, result).isError = new(result.Get("isError").Is(true))
	}
}
