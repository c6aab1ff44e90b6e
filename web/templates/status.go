package templates

import "tct/internal/diag"

// A state is how a status looks: its word, and one of the tones ok, bad, warn, busy and idle.
type state struct {
	word diag.Text
	tone string
}

var states = map[string]state{
	"success":           {diag.T("success", "成功"), "ok"},
	"error":             {diag.T("error", "错误"), "bad"},
	"denied":            {diag.T("denied", "已拒绝"), "warn"},
	"submitted":         {diag.T("submitted", "已提交"), "idle"},
	"pending":           {diag.T("pending", "等待中"), "idle"},
	"running":           {diag.T("running", "运行中"), "busy"},
	"completed":         {diag.T("completed", "已完成"), "ok"},
	"failed":            {diag.T("failed", "失败"), "bad"},
	"passed":            {diag.T("passed", "通过"), "ok"},
	"skipped":           {diag.T("skipped", "已跳过"), "idle"},
	"cancelled":         {diag.T("cancelled", "已取消"), "idle"},
	"interrupted":       {diag.T("interrupted", "已中断"), "warn"},
	"ready":             {diag.T("ready", "就绪"), "ok"},
	"malformed":         {diag.T("malformed", "格式错误"), "bad"},
	"ignored":           {diag.T("ignored", "已忽略"), "idle"},
	"unknown_tool":      {diag.T("unknown tool", "未知工具"), "bad"},
	"unknown_method":    {diag.T("unknown method", "未知方法"), "bad"},
	"not_callable":      {diag.T("not callable", "不可调用"), "bad"},
	"invalid_arguments": {diag.T("invalid arguments", "参数无效"), "bad"},
	"unavailable":       {diag.T("unavailable", "不可用"), "bad"},
	"starting":          {diag.T("starting", "启动中"), "busy"},
	"warning":           {diag.T("warning", "警告"), "warn"},
	"note":              {diag.T("note", "提示"), "idle"},
}

func stateOf(status string) state {
	if known, ok := states[status]; ok {
		return known
	}
	return state{diag.Plain(status), "idle"}
}

var kindWords = map[string]diag.Text{
	"builtin":  diag.T("built-in", "内置"),
	"folder":   diag.T("folder", "文件夹"),
	"mcp":      diag.Plain("MCP"),
	"vcp":      diag.T("VCP plugin", "VCP 插件"),
	"declared": diag.T("definitions", "仅定义"),
}

func kindWord(kind string) diag.Text {
	if word, ok := kindWords[kind]; ok {
		return word
	}
	return diag.Plain(kind)
}
