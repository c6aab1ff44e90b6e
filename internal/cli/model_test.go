package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func TestModelPrintsItsURLAndLogsRefusals(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	printed, output := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer output.Close()
		code <- Run(ctx, []string{"model", "../../examples/scripts/weather.yaml", "--listen", "127.0.0.1:0"}, nil, output, output)
	}()
	lines := bufio.NewScanner(printed)
	lines.Scan()
	url := regexp.MustCompile(`http://127\.0\.0\.1:\d+$`).FindString(lines.Text())
	for _, want := range []string{"OPENAI_BASE_URL=" + url + "/v1", "ANTHROPIC_BASE_URL=" + url} {
		if lines.Scan(); lines.Text() != want {
			t.Fatalf("printed %q, want %q", lines.Text(), want)
		}
	}
	go func() {
		if response, err := http.Post(url+"/v1/responses", "", strings.NewReader(`{"input": "hi"}`)); err == nil {
			response.Body.Close()
		}
		stop()
	}()
	if lines.Scan(); !strings.Contains(lines.Text(), `responses: refused with 400: Turn 1 of the script calls "get_weather"`) {
		t.Errorf("logged %q", lines.Text())
	}
	if got := <-code; got != exitOK {
		t.Errorf("exit status %d", got)
	}
}
