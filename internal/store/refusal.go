package store

import "tct/internal/diag"

// Refusal returns an error that reads as text and is also kind to [errors.Is].
func Refusal(kind error, text diag.Text) error { return refusal{text, kind} }

type refusal struct {
	text diag.Text
	kind error
}

func (r refusal) Error() string   { return r.text.Error() }
func (r refusal) Unwrap() []error { return []error{r.text, r.kind} }
