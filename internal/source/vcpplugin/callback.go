package vcpplugin

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tct/internal/document"
	"tct/internal/process"
)

// A callback listens on loopback for the one request that ends one call.
type callback struct {
	plugin, secret, base string
	limit                int
	server               *http.Server
	serving              sync.WaitGroup

	once sync.Once
	// arrived is closed once body is set. A body past the limit arrives as nil.
	arrived chan struct{}
	body    jsontext.Value
}

func listenForCallback(plugin string, limit int) (*callback, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	c := &callback{plugin: plugin, secret: rand.Text(), limit: limit, arrived: make(chan struct{})}
	c.base = "http://" + listener.Addr().String() + "/" + c.secret + "/plugin-callback"
	c.server = &http.Server{Handler: c, ReadHeaderTimeout: 10 * time.Second}
	c.serving.Go(func() { _ = c.server.Serve(listener) }) // it returns on close
	return c, nil
}

func (c *callback) close() {
	_ = c.server.Close() // nothing is left to report to
	c.serving.Wait()
}

// announce tells the plugin where to call back, and keeps that request away from any proxy.
func (c *callback) announce(env process.Env) {
	env["CALLBACK_BASE_URL"], env["PLUGIN_NAME_FOR_CALLBACK"] = c.base, c.plugin
	direct, _ := env.Lookup("no_proxy")
	if direct != "*" {
		direct = strings.TrimPrefix(direct+",127.0.0.1", ",")
	}
	env["no_proxy"], env["NO_PROXY"] = direct, direct
}

// ServeHTTP takes a POST to <base>/<plugin>/<id>. The plugin invents the id, so any will do.
func (c *callback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	secret, rest, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if subtle.ConstantTimeCompare([]byte(secret), []byte(c.secret)) != 1 || !strings.HasPrefix(rest, "plugin-callback/"+c.plugin+"/") {
		answer(w, http.StatusNotFound, "No task waits here. POST to CALLBACK_BASE_URL/PLUGIN_NAME_FOR_CALLBACK/<id>.")
		return
	}
	if r.Method != http.MethodPost {
		answer(w, http.StatusMethodNotAllowed, "A callback is a POST.")
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(c.limit)))
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		c.deliver(nil)
		answer(w, http.StatusRequestEntityTooLarge, "The body is larger than limits.result.")
	case err != nil || !jsontext.Value(body).IsValid(document.Lenient):
		answer(w, http.StatusBadRequest, "The body is not JSON.")
	case c.deliver(body):
		answer(w, http.StatusOK, "Callback received.")
	default:
		answer(w, http.StatusNotFound, "This task has had its callback.")
	}
}

func (c *callback) deliver(body jsontext.Value) (first bool) {
	c.once.Do(func() {
		c.body, first = body, true
		close(c.arrived)
	})
	return first
}

func answer(w http.ResponseWriter, code int, message string) {
	status := "error"
	if code == http.StatusOK {
		status = "success"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(document.NewObject( // the plugin may not wait for the answer
		document.Pair("status", document.NewString(status)), document.Pair("message", document.NewString(message))).JSON())
}
