package app

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/model"
	"tct/internal/registry/rank"
)

// Config is tct.yaml, with flags and variables laid over it.
type Config struct {
	Tools     []string               `json:"tools"`
	MCP       []string               `json:"mcp"`
	Root      []string               `json:"root"`
	Suites    []string               `json:"suites"`
	Data      string                 `json:"data"`
	Listen    string                 `json:"listen"`
	PublicURL string                 `json:"public-url"`
	Expose    Expose                 `json:"expose"`
	Limits    Limits                 `json:"limits"`
	Policy    map[string]Rule        `json:"policy"`
	Models    map[string]*model.Live `json:"models"`
	// Glossary gives search English words, separated by spaces, for a Chinese word.
	Glossary map[string]string `json:"glossary"`

	// Serves means that the data folder is about to be made, if it is not there.
	Serves bool
	// File is nil where there is no tct.yaml.
	File *document.File
}

// Limits are the sizes and times past which the tester refuses.
type Limits struct {
	Body          Size          `json:"body"`
	Nesting       int           `json:"nesting"`
	Digits        int           `json:"digits"`
	Values        int           `json:"values"`
	Result        Size          `json:"result"`
	Preview       Size          `json:"preview"`
	CallTimeout   time.Duration `json:"callTimeout"`
	TaskTimeout   time.Duration `json:"taskTimeout"`
	RunningTasks  int           `json:"runningTasks"`
	PendingTasks  int           `json:"pendingTasks"`
	Workers       int           `json:"workers"`
	WorkerIdle    time.Duration `json:"workerIdle"`
	ProgressLines int           `json:"progressLines"`
	HistoryCalls  int           `json:"historyCalls"`
	HistorySize   Size          `json:"historySize"`

	At *document.Value `json:"-" document:"self"`
}

// Size is a number of bytes, written like 16MiB.
type Size int64

// UnmarshalText reads a number with or without a unit.
func (s *Size) UnmarshalText(text []byte) error {
	bytes, err := humanize.ParseBytes(string(text))
	if err != nil {
		return diag.T("%q is not a size such as 16MiB", "%q 不是有效的大小（如 16MiB）", string(text))
	}
	*s = Size(bytes)
	return nil
}

// DefaultLimits returns the limits that hold where tct.yaml sets none.
func DefaultLimits() Limits {
	return Limits{
		Body: 16 << 20, Nesting: document.DefaultLimits.Depth, Digits: document.DefaultLimits.Digits, Values: document.DefaultLimits.Count,
		Result: 16 << 20, Preview: 64 << 10, CallTimeout: time.Minute, TaskTimeout: time.Hour,
		RunningTasks: 32, PendingTasks: 100_000, Workers: 8, WorkerIdle: 5 * time.Minute,
		ProgressLines: 200, HistoryCalls: 10_000, HistorySize: 1 << 30,
	}
}

// LoadConfig reads the file at path, or ./tct.yaml if path is empty and that exists.
// What overrides sets replaces the file's value, and defaults fill the rest.
func LoadConfig(path string, overrides Config) (Config, error) {
	config := Config{Limits: DefaultLimits()}
	if path == "" && exists("tct.yaml") {
		path = "tct.yaml"
	}
	if path != "" {
		if err := config.read(path); err != nil {
			return config, err
		}
	}
	var defaultTools []string
	if info, err := os.Stat("tools"); err == nil && info.IsDir() {
		defaultTools = []string{"tools"}
	}
	config.Tools = firstList(overrides.Tools, config.Tools, defaultTools)
	config.MCP = firstList(overrides.MCP, config.MCP)
	config.Root = firstList(overrides.Root, config.Root, []string{"."})
	config.Suites = firstList(overrides.Suites, config.Suites, []string{"suites"})
	config.Serves = overrides.Serves
	config.Data = cmp.Or(overrides.Data, config.Data, ".tct")
	config.Listen = cmp.Or(overrides.Listen, config.Listen, "127.0.0.1:7410")
	config.Expose = cmp.Or(overrides.Expose, config.Expose)
	config.PublicURL = cmp.Or(overrides.PublicURL, config.PublicURL)
	for _, root := range config.Root {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return config, diag.T("--root %s is not a folder", "--root %s 不是文件夹", root)
		}
	}
	return config, nil
}

func (c *Config) read(path string) error {
	file, err := document.Read(path)
	if err != nil {
		return err
	}
	if err := file.Decode(file.Root, c); err != nil {
		return err
	}
	for field, value := range reflect.ValueOf(c.Limits).Fields() {
		if key := field.Tag.Get("json"); value.CanInt() && value.Int() <= 0 {
			return file.Error(c.Limits.At.Get(key), diag.T("%q must be more than 0", "%q 必须大于 0", key))
		}
	}
	for _, entry := range file.Root.Get("glossary").Fields() {
		if !rank.IsGlossaryWord(entry.Key) {
			return file.Error(entry.Value, diag.T("the glossary word %q must be Chinese characters alone", "词表中的词 %q 只能包含汉字", entry.Key))
		}
	}
	for _, member := range file.Root.Get("models").Fields() {
		if c.Models[member.Key] == nil {
			return file.ErrorAt(member.KeySpan.Start, diag.T("the model %q is empty", "模型 %q 是空的", member.Key))
		}
		if err := c.Models[member.Key].Check(file); err != nil {
			return err
		}
	}
	dir := filepath.Dir(path)
	c.File = file
	lists := [][]string{c.Tools, c.MCP, c.Root, c.Suites}
	for _, rule := range c.Policy {
		lists = append(lists, rule.Write)
	}
	for _, paths := range lists {
		for i := range paths {
			if !isURL(paths[i]) {
				paths[i] = document.PathFrom(dir, paths[i])
			}
		}
	}
	if c.Data != "" {
		c.Data = document.PathFrom(dir, c.Data)
	}
	return nil
}

func isURL(target string) bool { return strings.Contains(target, "://") }

func (c *Config) mcpFiles() []string { return slices.DeleteFunc(slices.Clone(c.MCP), isURL) }

func absolute(paths []string) []string {
	for i, path := range paths {
		if full, err := filepath.Abs(path); err == nil {
			paths[i] = full
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func firstList(lists ...[]string) []string {
	for _, list := range lists {
		if list != nil {
			return list
		}
	}
	return nil
}
