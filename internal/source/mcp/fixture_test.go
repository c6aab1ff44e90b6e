package mcp

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"tct/internal/document"
	"tct/internal/registry"
	"tct/internal/testenv"
)

// TestMain makes the test binary a stdio server when FIXTURE names a behaviour.
func TestMain(m *testing.M) {
	mode, isServer := os.LookupEnv("FIXTURE")
	if !isServer {
		os.Exit(m.Run())
	}
	f := &fixture{mode: mode, dir: "."}
	f.note("pids", fmt.Sprint(os.Getpid()))
	switch mode {
	case "crash":
		fmt.Fprintln(os.Stderr, "cannot find module left-pad")
		os.Exit(3)
	case "launcher":
		descendant := exec.Command(os.Args[0])
		descendant.Env = []string{"FIXTURE=mute"}
		_ = descendant.Start()
		defer time.Sleep(time.Hour)
	case "mute":
		time.Sleep(time.Hour)
	}
	for lines := bufio.NewReader(os.Stdin); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return
		}
		f.serve(line, func(message string) {
			if mode == "noisy" {
				fmt.Print("listening...\n{\"level\":\"info\",\"id\":1}\n\n")
			}
			fmt.Print(message, "\r\n")
		})
	}
}

// A fixture is a small old server that writes its JSON by hand and ignores what it does not know.
// It keeps notes in files of dir.
type fixture struct {
	mode, dir string
	grown     atomic.Bool
}

func (f *fixture) note(name, line string) {
	file, _ := os.OpenFile(filepath.Join(f.dir, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	defer file.Close()
	fmt.Fprintln(file, line)
}

func (f *fixture) notes(name string) []string {
	text, _ := os.ReadFile(filepath.Join(f.dir, name))
	return strings.Fields(string(text))
}

// serve reports whether it leaves a call unanswered.
func (f *fixture) serve(line string, send func(string)) (hangs bool) {
	m, _ := document.ParseJSON(line)
	reply := func(result string) { send(fmt.Sprintf(`{"result":%s,"jsonrpc":"2.0","id":%s}`, result, m.Get("id"))) }
	data := func(value any) { reply(fmt.Sprintf(`{"content":[],"structuredContent":%v}`, value)) }
	refuse := func() {
		send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"not here"}}`, m.Get("id")))
	}
	arguments := m.Get("params", "arguments")
	switch m.Get("method").Str() + " " + m.Get("params", "name").Str() {
	case "server/discover ":
		if f.mode == "modern" {
			reply(`{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`)
		}
	case "initialize ":
		if f.mode == "modern" {
			refuse()
		} else {
			reply(`{"protocolVersion":"2024-11-05","capabilities":{"tools":{}},"serverInfo":{"name":"f","version":"1.2"}}`)
		}
	case "notifications/cancelled ":
		f.note("cancels", m.Get("params", "requestId").Plain())
	case "tools/list ":
		reply(f.page(m.Get("params", "cursor").Str()))
	case "tools/call echo":
		data(arguments)
	case "tools/call fail":
		reply(`{"isError":true,"content":[{"type":"text","text":"broken on purpose"}]}`)
	case "tools/call hang":
		send(fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":%s,"progress":1,"total":4,"message":"begun"}}`,
			m.Get("params", "_meta", "progressToken")))
		return true
	case "tools/call version":
		data(1 + len(f.notes("upgrades")))
	case "tools/call pid":
		data(os.Getpid())
	case "tools/call raw", "tools/call typed":
		reply(arguments.String())
	case "tools/call refuse":
		refuse()
	case "tools/call huge":
		data(`"` + strings.Repeat("x", 17<<20) + `"`)
	case "tools/call write":
		data(os.WriteFile(arguments.Get("path").Str(), nil, 0o600) == nil)
	case "tools/call grow":
		f.grown.Store(true)
		send(`{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`)
		data(true)
	case "tools/call die":
		f.note("deaths", "died")
		os.Exit(7)
	}
	return false
}

func (f *fixture) page(cursor string) string {
	names := "version raw refuse huge write grow"
	switch {
	case f.mode == "many":
		var tools []string
		for i := range 10_000 {
			tools = append(tools, fmt.Sprintf(`{"name":"t%d","description":"Does a thing.","inputSchema":{"type":"object","properties":{"id":{"type":"string"}}}}`, i))
		}
		return `{"tools":[` + strings.Join(tools, ",") + `]}`
	case cursor == "" || f.mode == "loop":
		return `{"nextCursor":"2","tools":[null,{"name":"echo"},{"name":"fail"},{"name":"hang"},` +
			`{"name":"typed","inputSchema":` + orderedSchema + `,"outputSchema":{"type":"object"}}]}`
	case f.grown.Load():
		names += " grown"
	case f.dir == ".":
		names += " pid die"
	}
	return `{"tools":[{"name":"` + strings.ReplaceAll(names, " ", `"},{"name":"`) + `"}]}`
}

const orderedSchema = `{"type":"object","properties":{"z":{"const":9007199254740993},"a":{}}}`

// A site serves a fixture over HTTP, as json, stream or legacy.
type site struct {
	*fixture
	*httptest.Server
	// epoch is the session id that the site knows.
	epoch atomic.Int32
	// intercept may answer a request in the fixture's place.
	intercept atomic.Pointer[http.HandlerFunc]
	streams   sync.Map
}

func newSite(t *testing.T, mode string) *site {
	s := &site{fixture: &fixture{mode: mode, dir: t.TempDir()}}
	s.Server = httptest.NewServer(s)
	t.Cleanup(func() { s.Close() })
	return s
}

// restart serves again on the address of a site that was closed.
func (s *site) restart(t *testing.T) {
	listener, err := net.Listen("tcp", s.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	s.Server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: s}}
	s.Start()
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if intercept := s.intercept.Load(); intercept != nil {
		(*intercept)(w, r)
		return
	}
	event := func(name, data string) {
		w.Header().Set("Content-Type", eventStream)
		fmt.Fprintf(w, ": comment\r\n\r\nevent: ping\ndata: 1\n\nevent: %s\r\ndata: %s\r\n\r\n", name, data)
		w.(http.Flusher).Flush()
	}
	body, _ := io.ReadAll(r.Body)
	epoch := fmt.Sprint(s.epoch.Load())
	stream, inStream := s.streams.Load(r.URL.RawQuery)
	switch id := r.Header.Get("Mcp-Session-Id"); {
	case s.mode == "legacy" && r.Method == http.MethodGet:
		messages := make(chan string, 100)
		s.streams.Store(r.RemoteAddr, messages)
		for event("endpoint", "/post?"+r.RemoteAddr); ; {
			select {
			case message := <-messages:
				event("message", message)
			case <-r.Context().Done():
				return
			}
		}
	case inStream:
		s.serve(string(body), func(message string) { stream.(chan string) <- message })
	case s.mode == "json" && r.Method == http.MethodGet:
		<-r.Context().Done() // a stream whose headers never come
	case s.mode == "legacy" || r.Method != http.MethodPost:
		w.WriteHeader(http.StatusMethodNotAllowed)
	case id != "" && id != epoch:
		w.WriteHeader(http.StatusNotFound)
	default:
		w.Header().Set("Mcp-Session-Id", epoch)
		if s.serve(string(body), func(message string) {
			if s.mode == "stream" {
				event("message", message)
			} else {
				w.Header().Set("Content-Type", "application/json")
				fmt.Fprint(w, message)
			}
		}) {
			<-r.Context().Done()
		}
	}
}

// open makes the one source of a target.
func open(t testing.TB, target string, o Options) registry.Source {
	t.Helper()
	providers, err := Scan([]string{target}, o)
	if err != nil || len(providers) != 1 {
		t.Fatalf("Scan gave %d providers and %v", len(providers), err)
	}
	source := providers[0].Open()
	t.Cleanup(func() { _ = source.Close() })
	return source
}

// config writes a file with one server, whose entry has these members.
func config(t testing.TB, members string, args ...any) string {
	text := "{\"mcpServers\": {\n\"one\": {" + fmt.Sprintf(members, args...) + "}}}"
	return filepath.Join(testenv.WriteFiles(t, t.TempDir(), map[string]string{"mcp.json": text}), "mcp.json")
}

// openFixture makes the source of a fixture: over HTTP for the modes of a site, and otherwise over stdio.
func openFixture(t *testing.T, mode string, o Options) (registry.Source, *fixture) {
	if mode == "json" || mode == "stream" || mode == "legacy" {
		s := newSite(t, mode)
		return open(t, s.URL, o), s.fixture
	}
	path := stdioConfig(t, mode)
	return open(t, path, o), &fixture{dir: filepath.Dir(path)}
}

func stdioConfig(t testing.TB, mode string) string {
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return config(t, `"command": %q, "env": {"FIXTURE": %q}`, program, mode)
}
