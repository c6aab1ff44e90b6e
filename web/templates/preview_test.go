package templates

import (
	"strings"
	"testing"

	"tct/internal/document"
)

func TestAStringsPreviewIsTheHeadOfItsContent(t *testing.T) {
	for limit := range 12 {
		ctx := WithViewer(t.Context(), Viewer{PreviewBytes: limit})
		for _, unit := range []string{"a", "北", "\x01", "😀\n"} {
			for _, text := range []string{unit, strings.Repeat(unit, 200)} {
				if got, want := previewString(ctx, document.NewString(text).JSON()), preview(ctx, text); got != want {
					t.Errorf("%d bytes of %q: got %q, want %q", limit, unit, got, want)
				}
			}
		}
	}
}
