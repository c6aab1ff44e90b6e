package builtin

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"tct/internal/registry"
)

func TestSimulatedWork(t *testing.T) {
	for _, test := range []struct {
		arguments string
		takes     time.Duration
		progress  []float64
		fails     bool
	}{
		{`{"duration":0.25}`, 250 * time.Millisecond, []float64{33, 66, 100}, false},
		{`{"duration":0}`, 0, []float64{100}, false},
		{`{"duration":0.4,"shouldFail":true}`, 200 * time.Millisecond, []float64{25, 50}, true},
		{`{"duration":0.05,"shouldFail":true}`, 25 * time.Millisecond, []float64{50}, true},
	} {
		t.Run(test.arguments, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var progress []float64
				start := time.Now()
				out := request{name: "tool-calling.testAsyncTask", arguments: test.arguments,
					progress: func(percent float64, _ string) { progress = append(progress, percent) }}.run(t.Context(), t)
				if took := time.Since(start); took != test.takes || !slices.Equal(progress, test.progress) || (out.Failure != nil) != test.fails {
					t.Errorf("took %v with progress %v and failure %v, want %+v", took, progress, out.Failure, test)
				}
			})
		})
	}
}

func TestSimulatedWorkTakesFiveSecondsByDefault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := request{name: "tool-calling.testSyncTask", arguments: `{}`}.data(t).String()
		if want := `{"success":true,"message":"Finished after 5s.","duration":5,"steps":50}`; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	})
}

func TestSimulatedWorkStopsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(130*time.Millisecond, cancel)
		start := time.Now()
		wantFailure(t, request{name: "tool-calling.testSyncTask", arguments: `{}`}.run(ctx, t), registry.CodeCancelled)
		if took := time.Since(start); took != 130*time.Millisecond {
			t.Errorf("stopped after %v", took)
		}
	})
}
