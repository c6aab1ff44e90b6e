package parser

import "tct/internal/diag"

// maxCalls bounds a reply's calls, and its own diagnostics: three bytes of text can make one that takes kilobytes.
// Readers stop gathering once they hold more, and [Read] then refuses the whole reply.
const maxCalls = 100_000

func (r *Reply) overflows() bool { return len(r.Calls) > maxCalls || len(r.Diagnostics) > maxCalls }

// Refused is the reading of a reply that is past a limit: no call, and one error.
func Refused(why diag.Text) Reply {
	return Reply{Diagnostics: []diag.Diagnostic{failure("too-large", diag.Span{}, why,
		diag.T("Check the reply in smaller parts.", "请把回复拆成较小的部分再检查。"))}}
}

func tooManyCalls() Reply {
	return Refused(diag.T("The reply holds more than %d calls or faults, so none is read.", "回复中的调用或错误超过了 %d 个，因此未读取任何调用。", maxCalls))
}
