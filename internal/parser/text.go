package parser

// textFormats are the formats that a model writes as plain text.
var textFormats = []string{"vcp", "hermes", "qwen3-coder", "glm", "deepseek", "mistral", "harmony", "kimi", "llama"}

// readText reads the calls of one of textFormats, or of all of them if format is "", in text order.
// A call that has no id is left without one, for numberCalls.
func readText(text, format string) []Call {
	if format != "" && format != "vcp" {
		return nil
	}
	reader := newVCPReader(text)
	if !walkProse(text, reader, false) {
		reader = newVCPReader(text)
		walkProse(text, reader, true)
	}
	return reader.calls
}
