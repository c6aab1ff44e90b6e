package tasks

import (
	"errors"
	"strings"

	"tct/internal/diag"
	"tct/internal/store"
)

// Kinds of error, for [errors.Is]. The errors returned also wrap a [diag.Text] with the details.
var (
	ErrNotFound = errors.New("no such task")
	ErrState    = errors.New("the task's state forbids this")
	ErrFull     = errors.New("too many pending tasks")
	ErrCursor   = store.ErrCursor
)

// What the queue itself puts at the start of a task's message.
var (
	textInterrupted = diag.T("The server stopped while this task was running.", "任务运行期间服务已停止。")
	textSecretsGone = diag.T("The arguments held secrets, which are not kept across a restart. Submit the call again.",
		"参数中含有密钥，密钥在重启后不会保留。请重新提交该调用。")
	textUnsaved   = diag.T("The task ran, but its outcome could not be stored: ", "任务已运行，但无法保存其结果：")
	textPanicked  = diag.T("The task crashed: ", "任务崩溃：")
	textBadResult = diag.T("The task's result is not valid JSON.", "任务的结果不是有效的 JSON。")
)

// Text returns Message in both languages where the queue wrote it, and as it is otherwise.
func (t Task) Text() diag.Text {
	for _, own := range []diag.Text{textInterrupted, textSecretsGone, textUnsaved, textPanicked, textBadResult} {
		if detail, ok := strings.CutPrefix(t.Message, own.EN); ok {
			return diag.Text{EN: t.Message, ZH: own.ZH + detail}
		}
	}
	return diag.Plain(t.Message)
}

var chineseStatus = map[Status]string{
	Pending: "等待中", Running: "运行中", Completed: "已完成", Failed: "已失败", Cancelled: "已取消", Interrupted: "已中断",
}

// Text returns the status as a word of both languages.
func (s Status) Text() diag.Text { return diag.Text{EN: string(s), ZH: chineseStatus[s]} }

func notFound(id string) error {
	return store.Refusal(ErrNotFound, diag.T("there is no task %q", "任务 %q 不存在", diag.Clip(id, 80)))
}

func notCancellable(t Task) error {
	return store.Refusal(ErrState, diag.T("task %s is %v; only a pending or running task can be cancelled",
		"任务 %s 的状态为“%v”；只能取消等待中或运行中的任务", t.ID, t.Status.Text()))
}

func notRetryable(t Task) error {
	return store.Refusal(ErrState, diag.T("task %s is %v; only a failed, cancelled or interrupted task can be retried",
		"任务 %s 的状态为“%v”；只能重试已失败、已取消或已中断的任务", t.ID, t.Status.Text()))
}

func secretsGone(id string) error {
	return store.Refusal(ErrState, diag.T("task %s cannot be retried.", "任务 %s 无法重试。", id).Then(textSecretsGone))
}

func queueFull(limit int) error {
	return store.Refusal(ErrFull, diag.T("the queue is full at %d pending tasks (limits.pendingTasks); try again when some have run",
		"队列已满，已有 %d 个等待中的任务（limits.pendingTasks）；请在部分任务运行后重试", limit))
}
