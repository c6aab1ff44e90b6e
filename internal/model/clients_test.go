package model_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"tct/internal/model"
	"tct/internal/testenv"
)

// runClients returns a line for each mode of testdata/clients.mjs.
func runClients(t *testing.T, s *served, api model.API, modes ...string) []string {
	t.Helper()
	testenv.Package(t, "openai")
	testenv.Package(t, "@anthropic-ai/sdk")
	command := exec.CommandContext(t.Context(), testenv.Node(t), append([]string{"testdata/clients.mjs", s.url, string(api)}, modes...)...)
	command.Stderr = t.Output()
	printed, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(printed)), "\n")
}

func TestOfficialClients(t *testing.T) {
	const script = `
turns:
  - say: Looking.
    calls: [{name: get_weather, arguments: {city: Oslo}}, {name: get_weather, arguments: {city: 北京 "🌤"}}]
    fault: {status: 429, retryAfter: 5ms}
  - say: It is ${result}`
	for api, modes := range map[model.API][]string{
		model.Chat: {"plain", "streamed"}, model.Responses: {"plain", "streamed", "stored"}, model.Anthropic: {"plain", "streamed"},
	} {
		t.Run(string(api), func(t *testing.T) {
			t.Parallel()
			s := serve(t, script, &model.Endpoint{Key: "key"})
			lines := runClients(t, s, api, append(modes, "mispaired")...)
			wantStatuses := []int{429}
			for i, mode := range modes {
				if want := `It is 北京 "🌤": sunny (7 tokens)`; lines[i] != want {
					t.Errorf("%s: got %q, want %q", mode, lines[i], want)
				}
				wantStatuses = append(wantStatuses, 200, 200)
			}
			if refusal := lines[len(modes)]; !strings.HasPrefix(refusal, "BadRequestError invalid_request_error: 400") || !strings.Contains(refusal, "call_1_1x") {
				t.Errorf("mispaired: %s", refusal)
			}
			var statuses []int
			for _, x := range s.exchanges() {
				statuses = append(statuses, x.Status)
			}
			if want := slices.Concat(wantStatuses, []int{200, 400}); !slices.Equal(statuses, want) {
				t.Errorf("statuses %v, want %v: one retry of the 429 and none of the 400", statuses, want)
			}
		})
	}
}
