// Package static embeds the built scripts and styles.
package static

import (
	"embed"
	"fmt"
	"hash/crc32"
	"net/http"
	"path"
	"sync"
)

//go:embed *.js *.css *.svg
var files embed.FS

// Version changes whenever a file does, so that browsers may keep the files for good.
var Version = sync.OnceValue(func() string {
	sum := crc32.NewIEEE()
	entries, _ := files.ReadDir(".")
	for _, entry := range entries {
		content, _ := files.ReadFile(entry.Name())
		_, _ = sum.Write(content)
	}
	return fmt.Sprintf("%08x", sum.Sum32())
})

// Serve answers with the file that the path's last part names.
func Serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Get("v") == Version() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, path.Base(r.URL.Path))
}
