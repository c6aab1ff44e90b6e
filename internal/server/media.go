package server

import (
	"net/http"
	"regexp"
	"strconv"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/sandbox"
)

var playable = regexp.MustCompile(`^(image|audio)/[\w.+-]+$`)

// serveMedia answers with one image or sound of a result.
func serveMedia(w http.ResponseWriter, result *sandbox.Result, index string) error {
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= len(result.Media) {
		return refuse(http.StatusNotFound, "not_found", diag.T("The result has no such image or sound.", "结果中没有这个图片或音频。"))
	}
	media := result.Media[i]
	data, _ := document.ParseJSON(string(result.Data)) // data that cannot be read holds nothing
	content := media.Decode(data)
	if content == nil {
		return refuse(http.StatusUnprocessableEntity, "bad_media", diag.T("The tool's %s is not valid base64.", "工具返回的 %s 不是有效的 base64。", media.Type))
	}
	if !playable.MatchString(media.MIMEType) {
		media.MIMEType = "application/octet-stream"
	}
	w.Header().Set("Content-Type", media.MIMEType)
	// An SVG that is opened by itself must not run scripts as the dashboard.
	w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'; style-src 'unsafe-inline'")
	_, _ = w.Write(content) // a client that left needs no answer
	return nil
}
