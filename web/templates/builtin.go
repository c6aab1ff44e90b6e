package templates

import (
	"context"

	"tct/internal/diag"
	"tct/internal/registry"
	"tct/internal/schema"
)

// builtinChinese is how the pages word the built-in tools in Chinese. What a model is given stays in English.
// A key is a tool's id for its title, "id:" for its description, a method's name, or "id:parameter".
var builtinChinese = map[string]string{
	"echo":         "回显",
	"echo:":        "原样返回收到的内容，用于检查调用是否完整送达。",
	"echo.echo":    "原样返回消息。",
	"echo:message": "要返回的文本。",

	"json-formatter":             "JSON 格式化",
	"json-formatter:":            "检查 JSON 文本，并排版以便阅读。",
	"json-formatter.formatJson":  "缩进 JSON 文本，保留键的顺序和数字的每一位。",
	"json-formatter:text":        "要格式化的 JSON 文本。",
	"json-formatter:expandDepth": "分行展开的层数。更深的对象和数组保持在一行。",
	"json-formatter:indentSize":  "每层缩进的空格数。",

	"text-diff":                  "文本对比",
	"text-diff:":                 "逐行比较两段文本。",
	"text-diff.generatePatch":    "生成 patch 和 git apply 可用的统一格式补丁。文本相同时补丁为空。",
	"text-diff:oldText":          "修改前的文本。",
	"text-diff:newText":          "修改后的文本。",
	"text-diff:oldFileName":      "补丁中 --- 行的文件名。",
	"text-diff:newFileName":      "补丁中 +++ 行的文件名。",
	"text-diff:ignoreWhitespace": "仅行尾空白不同的行视为相同。",
	"text-diff:context":          "每处修改前后显示的未改动行数。",

	"tool-calling":               "工具调用",
	"tool-calling:":              "查询、取消和重试任务，并提供定时的测试任务。",
	"tool-calling.getTaskStatus": "获取任务的状态和进度，任务结束后还包括结果。",
	"tool-calling.cancelTask":    "终止等待中或运行中的任务。",
	"tool-calling.retryTask":     "把失败、已取消或已中断的任务作为新任务再次运行。",
	"tool-calling.testAsyncTask": "作为后台任务运行一段时间，并报告进度。",
	"tool-calling.testSyncTask":  "作为普通调用运行一段时间，结束时返回。",
	"tool-calling:taskId":        "提交任务时返回的 ID。",
	"tool-calling:duration":      "运行时长，单位为秒，可以是小数。",
	"tool-calling:shouldFail":    "运行到一半时失败。",

	"directory-tree":                 "目录树",
	"directory-tree:":                "以树形显示项目的文件和文件夹。",
	"directory-tree.generateTree":    "把文件夹列为文本树，仅限允许的根目录之内。",
	"directory-tree:path":            "要列出的文件夹。相对路径从第一个根目录（即“.”）算起。",
	"directory-tree:showFiles":       "除文件夹外也列出文件。",
	"directory-tree:showHidden":      "列出以点开头的名称。",
	"directory-tree:showSize":        "显示每个文件的大小。",
	"directory-tree:showDirSize":     "显示每个文件夹内各层文件的总大小。",
	"directory-tree:includeMetadata": "在开头加上 Markdown 信息：时间、数量和选项。",
	"directory-tree:maxDepth":        "列出的层数。1 表示直接子项，0 表示不限。",
	"directory-tree:filterMode":      "排除哪些内容：不排除、按 .gitignore 文件、按 customPattern，或两者都用。",
	"directory-tree:customPattern":   "写法同 .gitignore，每行一条。filterMode 为 custom 或 both 时生效。",
}

// worded returns a built-in tool's text in the viewer's language, and any other tool's as it was written.
func worded(ctx context.Context, tool *registry.Tool, key, written string) string {
	if chinese, ok := builtinChinese[key]; ok && tool.Kind == "builtin" && viewer(ctx).Language == diag.Chinese {
		return chinese
	}
	return written
}

func toolTitle(ctx context.Context, tool *registry.Tool) string {
	return worded(ctx, tool, tool.ID, tool.Title)
}

func toolDescription(ctx context.Context, tool *registry.Tool) string {
	return worded(ctx, tool, tool.ID+":", tool.Description)
}

func methodDescription(ctx context.Context, method *registry.Method) string {
	return worded(ctx, method.Tool, method.Name, method.Description)
}

func fieldDescription(ctx context.Context, method *registry.Method, field schema.Field) string {
	return worded(ctx, method.Tool, method.Tool.ID+":"+field.Name, field.Description)
}
