//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

const (
	chatRequest = `{"model": "gpt-4o", "stream": %t, "messages": [{"role": "user", "content": "What is the weather in Oslo?"}],
		"tools": [{"type": "function", "function": ` + weatherTool + `}]}`
	ourScript     = `turns: [{calls: [{name: get_weather, arguments: {city: Oslo}}]}]`
	theirFixtures = `{"fixtures": [{"match": {"userMessage": "weather"},
		"response": {"toolCalls": [{"name": "get_weather", "arguments": "{\"city\":\"Oslo\"}"}]}}]}`
	wrkPost = `wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
wrk.headers["Authorization"] = "Bearer ` + token + `"
wrk.body = [==[%s]==]`
)

var wrkReport = regexp.MustCompile(`(?s)(\d+) requests in.*Requests/sec:\s*(\S+)`)

// flood checks one answer, and then has wrk repeat the request on 32 connections. It gives the rate and the count.
func (l *lab) flood(s *server, path, body, want string) trial {
	return func() ([]float64, error) {
		script := ""
		if body != "" {
			script = fmt.Sprintf(wrkPost, body)
		}
		_, err := s.ask(l.ctx, path, body, want)
		if err := errors.Join(err, l.write(map[string]string{"request.lua": script})); err != nil {
			return nil, err
		}
		report, err := l.command("wrk", "-t1", "-c32", "-d3s", "--timeout", "10s", "-s", "request.lua", s.url+path).CombinedOutput()
		found := wrkReport.FindStringSubmatch(string(report))
		if err != nil || found == nil || strings.Contains(string(report), "Non-2xx") || strings.Contains(string(report), "Socket errors") {
			return nil, errors.Join(fmt.Errorf("wrk on %s reported:\n%s", path, report), err)
		}
		count, countErr := strconv.ParseFloat(found[1], 64)
		rate, rateErr := strconv.ParseFloat(found[2], 64)
		return []float64{rate, count}, errors.Join(countErr, rateErr)
	}
}

func modelRows(l *lab) ([]row, error) {
	if err := l.write(map[string]string{"script.yaml": ourScript, "fixtures.json": theirFixtures}); err != nil {
		return nil, err
	}
	ours, ourErr := l.serve("/v1/models", "", l.tct, "model", "script.yaml", "--listen", "127.0.0.1:{port}")
	theirs, theirErr := l.serve("/health", "", l.peer("aimock", "llmock"), "--port", "{port}", "--fixtures", "fixtures.json",
		"--log-level", "silent", "--journal-max", "1")
	if err := errors.Join(ourErr, theirErr); err != nil {
		return nil, err
	}
	var rows []row
	for _, kind := range []struct {
		name, want string
		stream     bool
	}{{"JSON", "get_weather", false}, {"streamed", "data: [DONE]", true}} {
		const path = "/v1/chat/completions"
		body := fmt.Sprintf(chatRequest, kind.stream)
		// The median of five leaves out the rounds in which Node compiles its hot code.
		measured, err := sideBySide(5, l.flood(ours, path, body, kind.want), l.flood(theirs, path, body, kind.want),
			row{work: "Scripted replies, " + kind.name, against: "aimock", unit: perSecond, goal: 2})
		if err != nil {
			return rows, err
		}
		rows = append(rows, measured...)
	}
	return rows, nil
}

type taskCounts struct {
	Total   float64 `json:"total"`
	Running float64 `json:"running"`
}

func (l *lab) countTasks(s *server) (taskCounts, error) {
	var page struct {
		Counts taskCounts `json:"counts"`
	}
	answer, err := s.ask(l.ctx, "/api/tasks?limit=1", "", "counts")
	if err == nil {
		err = json.Unmarshal(answer, &page)
	}
	return page.Counts, err
}

func loadRows(l *lab) ([]row, error) {
	if err := l.write(map[string]string{"tct.yaml": "limits: {pendingTasks: 10000000}"}); err != nil {
		return nil, err
	}
	const echo = `{"name": "echo.echo", "arguments": {"message": "hi"}, "async": %t}`
	health := l.onNewDashboard(func(s *server) ([]float64, error) { return l.flood(s, "/healthz", "", "ok")() })
	tasks := l.onNewDashboard(func(s *server) ([]float64, error) {
		figures, err := l.flood(s, "/api/call", fmt.Sprintf(echo, true), "taskId")()
		if err != nil {
			return nil, err
		}
		counts, err := l.countTasks(s)
		if err == nil && counts.Total < figures[1] {
			err = fmt.Errorf("%g submissions left %g tasks", figures[1], counts.Total)
		}
		return figures, err
	})
	calls := l.onNewDashboard(func(s *server) ([]float64, error) {
		figures, err := l.flood(s, "/api/call", fmt.Sprintf(echo, false), `"data":"hi"`)()
		if err == nil {
			_, err = s.ask(l.ctx, "/history", "", "echo.echo")
		}
		return figures, err
	})
	submitted, err := sideBySide(3, tasks, health, row{work: "Durable task submissions", against: "`/healthz`", unit: perSecond, goal: 0.1})
	if err != nil {
		return nil, err
	}
	recorded, err := sideBySide(3, calls, health, row{work: "Recorded echo calls", against: "`/healthz`", unit: perSecond, goal: 0.2})
	return append(submitted, recorded...), err
}

// onNewDashboard gives each round an empty database, so that none works off the backlog of another.
func (l *lab) onNewDashboard(work func(*server) ([]float64, error)) trial {
	return func() ([]float64, error) {
		data, err := os.MkdirTemp(l.dir, "data-")
		if err != nil {
			return nil, err
		}
		s, err := l.dashboard("--data", data)
		if err != nil {
			return nil, err
		}
		defer s.stop()
		return work(s)
	}
}
