package builtin

import (
	"context"
	"sync"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/document"
	"tct/internal/events"
	"tct/internal/registry"
	"tct/internal/store"
	"tct/internal/tasks"
)

// runningQueue returns a queue whose tasks succeed, fail or hang, as their names say.
func runningQueue(t *testing.T) *tasks.Queue {
	db, err := store.OpenMemory(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	queue, err := tasks.Open(t.Context(), db, events.NewBus(), func(ctx context.Context, task tasks.Task, _ func(float64, string)) tasks.Outcome {
		if task.Name == "succeed" {
			return tasks.Outcome{Result: jsontext.Value(`{"success":true,"data":{"id":9007199254740993}}`)}
		}
		if task.Name == "hang" {
			<-ctx.Done()
		}
		return tasks.Outcome{Result: jsontext.Value(`{"success":false,"data":null}`), Failed: true, Message: "broken"}
	}, tasks.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	running.Go(func() { queue.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return queue
}

func TestTaskMethods(t *testing.T) {
	queue := runningQueue(t)
	submit := func(name string) string {
		task, err := queue.Submit(t.Context(), tasks.Submission{Name: name, Arguments: jsontext.Value(`{}`)})
		if err == nil && name != "hang" {
			_, err = queue.Wait(t.Context(), task.ID, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		return task.ID
	}
	ask := func(method, id string) request {
		return request{Options: Options{Tasks: func(context.Context) (*tasks.Queue, error) { return queue, nil }},
			name: "tool-calling." + method, arguments: encode(object{"taskId": id})}
	}
	want := func(got *document.Value, fields map[string]string) {
		t.Helper()
		for key, value := range fields {
			if got.Get(key).Plain() != value {
				t.Errorf("want %s to be %q in %s", key, value, got)
			}
		}
	}

	completed, failed, hanging := submit("succeed"), submit("fail"), submit("hang")
	want(ask("getTaskStatus", completed).data(t), map[string]string{
		"taskId": completed, "toolName": "succeed", "status": "completed", "progress": "100%", "result": `{"id":9007199254740993}`, "error": ""})
	want(ask("getTaskStatus", failed).data(t), map[string]string{"status": "failed", "error": "broken", "result": ""})
	want(ask("getTaskStatus", hanging).data(t), map[string]string{"progress": "0%", "completedAt": "", "duration": ""})

	want(ask("cancelTask", hanging).data(t), map[string]string{"success": "true"})
	want(ask("getTaskStatus", hanging).data(t), map[string]string{"status": "cancelled"})
	retried := ask("retryTask", hanging).data(t)
	want(retried, map[string]string{"originalTaskId": hanging})
	if task, err := queue.Get(t.Context(), retried.Get("newTaskId").Str()); err != nil || task.RetriedFrom != hanging {
		t.Errorf("the new task is %+v (%v)", task, err)
	}

	for _, method := range []string{"getTaskStatus", "cancelTask", "retryTask"} {
		wantFailure(t, ask(method, "nonesuch").run(t.Context(), t), registry.CodeToolError, "nonesuch")
	}
	for _, method := range []string{"cancelTask", "retryTask"} {
		wantFailure(t, ask(method, completed).run(t.Context(), t), registry.CodeToolError, "completed")
	}
}
