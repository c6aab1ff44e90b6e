package registry

import (
	"encoding/base64"
	"strings"

	"tct/internal/document"
)

// Media is an image, a sound or a link in a result.
type Media struct {
	// Type is image, audio or link.
	Type     string `json:"type"`
	MIMEType string `json:"mimeType,omitempty"`
	// Pointer is the JSON pointer of the string in the result's data that holds the content: base64, or a data URL.
	// Base64 holds the content where the data does not.
	Pointer string `json:"pointer,omitempty"`
	Base64  string `json:"base64,omitempty"`
	// URI and Name are a link's.
	URI  string `json:"uri,omitempty"`
	Name string `json:"name,omitempty"`
}

// Holder returns the string that holds the content, given the result's data. It may be nil.
func (m Media) Holder(data *document.Value) *document.Value {
	if m.Base64 != "" {
		return document.NewString(m.Base64)
	}
	return data.At(document.SplitPointer(m.Pointer)...)
}

// Decode returns the content, given the result's data, and nil if there is none or it is not base64.
func (m Media) Decode(data *document.Value) []byte {
	encoded := m.Holder(data).Str()
	encoded = encoded[strings.LastIndexByte(encoded, ',')+1:] // after the head of a data URL
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil || len(content) == 0 {
		return nil
	}
	return content
}
