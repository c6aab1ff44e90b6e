package sandbox

import (
	"context"

	"tct/internal/document"
	"tct/internal/tasks"
)

// submit queues an admitted call, and makes result its receipt.
func (s *Sandbox) submit(ctx context.Context, request Request, result *Result) error {
	queue, err := s.Tasks(ctx)
	if err != nil {
		return err
	}
	masked := s.Secrets.MaskValue(result.Arguments)
	submission := tasks.Submission{Name: result.Name, Arguments: masked.JSON(), Raw: request.Raw, Origin: request.Origin}
	if masked != result.Arguments {
		submission.Unmasked = result.Arguments.JSON()
	}
	task, err := queue.Submit(ctx, submission)
	if err != nil {
		return err
	}
	result.TaskID = task.ID
	result.Data = document.NewObject(
		document.Pair("type", document.NewString("async_task")),
		document.Pair("taskId", document.NewString(task.ID))).JSON()
	result.settle(nil)
	return nil
}

// RunTask is the queue's [tasks.Runner]. The call is admitted again, since its tool may have changed while it waited.
func (s *Sandbox) RunTask(ctx context.Context, task tasks.Task, progress func(float64, string)) tasks.Outcome {
	arguments, err := document.ParseJSON(string(task.Arguments))
	var result *Result
	if err == nil {
		result, err = s.run(ctx, Request{Name: task.Name, Arguments: arguments, Raw: task.Raw, Wait: true, Origin: task.Origin, Progress: progress, taskID: task.ID})
	}
	if err != nil {
		return tasks.Outcome{Failed: true, Message: err.Error()}
	}
	result = s.shown(result)
	return tasks.Outcome{Result: document.Marshal(result), Failed: !result.Success, Message: result.Error.EN}
}
