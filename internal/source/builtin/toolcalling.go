package builtin

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/tasks"
)

type queueFunc func(context.Context) (*tasks.Queue, error)

func toolCalling(queue queueFunc) *source {
	return &source{
		id: "tool-calling", title: "Tool Calling", icon: "tasks", keywords: []string{"工具调用"},
		description: "Looks up, cancels and retries tasks, and runs timed work for trying them out.",
		methods: []method{
			define("getTaskStatus", "Get a task's status and progress, and its result once it has ended.", queue.status),
			define("cancelTask", "Stop a task that is pending or running.", queue.cancel),
			define("retryTask", "Run a failed, cancelled or interrupted task again, as a new task.", queue.retry),
			define("testAsyncTask", "Work for a while as a background task, reporting progress.", simulateWork).asTask(),
			define("testSyncTask", "Work for a while as an ordinary call, answering at the end.", simulateWork),
		},
	}
}

type taskArgs struct {
	TaskID string `json:"taskId" jsonschema:"required" jsonschema_description:"The id that was returned when the task was submitted."`
}

type taskStatus struct {
	TaskID          string         `json:"taskId"`
	Status          string         `json:"status"`
	ToolName        string         `json:"toolName"`
	CreatedAt       time.Time      `json:"createdAt"`
	StartedAt       time.Time      `json:"startedAt,omitzero"`
	CompletedAt     time.Time      `json:"completedAt,omitzero"`
	Duration        string         `json:"duration,omitzero"`
	Progress        string         `json:"progress"`
	ProgressMessage string         `json:"progressMessage,omitzero"`
	Result          jsontext.Value `json:"result,omitzero"`
	Error           string         `json:"error,omitzero"`
}

func (f queueFunc) status(ctx context.Context, _ registry.Call, args taskArgs) (any, error) {
	task, err := f.apply(ctx, (*tasks.Queue).Get, args.TaskID)
	if err != nil {
		return nil, err
	}
	status := taskStatus{
		TaskID: task.ID, Status: string(task.Status), ToolName: task.Name, Progress: fmt.Sprintf("%d%%", int(task.Progress)),
		CreatedAt: task.CreatedAt, StartedAt: task.StartedAt, CompletedAt: task.CompletedAt,
	}
	if !task.StartedAt.IsZero() && !task.CompletedAt.IsZero() {
		status.Duration = fmt.Sprintf("%.2fs", task.CompletedAt.Sub(task.StartedAt).Seconds())
	}
	if task.Status == tasks.Failed || task.Status == tasks.Interrupted {
		status.Error = task.Message
	} else {
		status.ProgressMessage = task.Message
	}
	if len(task.Result) > 0 {
		// A task stores the whole account of its call, of which a model wants what the tool returned.
		var account struct {
			Data jsontext.Value `json:"data"`
		}
		if err := json.Unmarshal(task.Result, &account, document.Lenient); err != nil {
			return nil, err
		}
		if account.Data.Kind() != 'n' {
			status.Result = account.Data
		}
	}
	return status, nil
}

type taskReceipt struct {
	Success        bool   `json:"success"`
	Message        string `json:"message"`
	OriginalTaskID string `json:"originalTaskId,omitzero"`
	NewTaskID      string `json:"newTaskId,omitzero"`
}

func (f queueFunc) cancel(ctx context.Context, _ registry.Call, args taskArgs) (any, error) {
	task, err := f.apply(ctx, (*tasks.Queue).Cancel, args.TaskID)
	if err != nil {
		return nil, err
	}
	return taskReceipt{Success: true, Message: fmt.Sprintf("Task %s was cancelled.", task.ID)}, nil
}

func (f queueFunc) retry(ctx context.Context, _ registry.Call, args taskArgs) (any, error) {
	task, err := f.apply(ctx, (*tasks.Queue).Retry, args.TaskID)
	if err != nil {
		return nil, err
	}
	return taskReceipt{true, fmt.Sprintf("Task %s runs again as %s.", args.TaskID, task.ID), args.TaskID, task.ID}, nil
}

func (f queueFunc) apply(ctx context.Context, action func(*tasks.Queue, context.Context, string) (tasks.Task, error), id string) (tasks.Task, error) {
	queue, err := f(ctx)
	if err != nil {
		return tasks.Task{}, err
	}
	return action(queue, ctx, id)
}
