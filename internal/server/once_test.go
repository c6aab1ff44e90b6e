package server_test

import (
	"net/http"
	"sync"
	"testing"

	"tct/internal/app"
)

func TestAnIdempotencyKeyRunsItsCallOnce(t *testing.T) {
	const call = `{"name":"testSyncTask","arguments":{"duration":0.2,"shouldFail":false}}`
	config, key := app.Config{Data: t.TempDir()}, []string{"Idempotency-Key", "order-1"}
	s := launch(t, testToken, config)
	ids := make([]string, 8)
	var together sync.WaitGroup
	for i := range ids {
		together.Go(func() { ids[i] = s.expect("POST /api/call", call, http.StatusOK, `"success":true`, key...).field("id") })
	}
	together.Wait()
	s.stop()
	s = launch(t, testToken, config)
	const reordered = `{"arguments":{"shouldFail":false,"duration":0.2},"name":"tool-calling.testSyncTask"}`
	for _, id := range ids {
		s.expect("POST /api/call", reordered, http.StatusOK, `"id":"`+id+`"`, key...)
	}
	s.expect("POST /api/call", `{"name":"testSyncTask","arguments":{"duration":0.1}}`, http.StatusConflict, "order-1", key...)
	if other := s.expect("POST /api/call", call, http.StatusOK, "success", "Idempotency-Key", "order-2"); other.field("id") == ids[0] {
		t.Error("another key got the first one's result")
	}
}

func TestAnIdempotencyKeyTellsBigIntegersApart(t *testing.T) {
	s := launch(t, testToken, app.Config{})
	s.expect("POST /api/call", `{"name":"echo","arguments":{"message":9007199254740993}}`, http.StatusOK, "993", "Idempotency-Key", "k")
	s.expect("POST /api/call", `{"name":"echo","arguments":{"message":9007199254740992}}`, http.StatusConflict, "other arguments", "Idempotency-Key", "k")
}
