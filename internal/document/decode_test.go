package document

import (
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"
)

type settings struct {
	Version string            `json:"version"`
	Paths   []string          `json:"paths"`
	Timeout time.Duration     `json:"timeout"`
	Open    *bool             `json:"open"`
	Count   int               `json:"count"`
	Ratio   float64           `json:"ratio"`
	Env     map[string]string `json:"env"`
	Address netip.Addr        `json:"address"`
	Any     *Value            `json:"any"`
	Self    *Value            `json:"-" document:"self"`
}

func decodeSettings(t *testing.T, text string) (settings, error) {
	t.Helper()
	file, err := Parse("a.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	got := settings{Count: 7}
	err = file.Decode(file.Root, &got)
	return got, err
}

func TestDecode(t *testing.T) {
	got, err := decodeSettings(t, "{version: 1.10, paths: one, timeout: 2s, open: false, count: ~, ratio: 0.5, env: {ID: 007}, address: 127.0.0.1, any: null}")
	if err != nil || got.Any.Type() != Null || len(got.Self.Keys()) != 9 {
		t.Fatalf("got %+v, %v", got, err)
	}
	want := settings{"1.10", []string{"one"}, 2 * time.Second, new(false), 7, 0.5, map[string]string{"ID": "007"}, netip.MustParseAddr("127.0.0.1"), got.Any, got.Self}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestDecodeNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"count: 1\ntimout: 2s":  `2:1: unknown key "timout". Did you mean "timeout"?`,
		"zebra: 1":              `1:1: unknown key "zebra". The keys here are "version", "paths"`,
		"timeout: 30":           `1:10: "timeout" must be a time with a unit`,
		"timeout: -1s":          `1:10: "timeout" must be a time with a unit`,
		"open: yes":             `1:7: "open" must be true or false, not "yes"`,
		"count: 1.5":            `1:8: "count" must be a whole number`,
		"ratio: NaN":            `1:8: "ratio" must be a number`,
		"paths:\n  - a\n  - []": `3:5: "paths" must be text`,
		"paths:\n  - a\n  - ~":  `3:5: this item of the list is empty`,
		"env: {名: [1]}":         `1:10: "名" must be text`,
		"address: here":         `1:10: "address": `,
		"[1]":                   `1:1: this must be an object`,
	} {
		if _, err := decodeSettings(t, text); err == nil || !strings.HasPrefix(err.Error(), "a.yaml:"+want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}
