package vcpplugin

import (
	"cmp"
	"errors"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/registry"
)

const authCodeName = "DECRYPTED_AUTH_CODE"

var (
	// setting is a line as Node's dotenv 16 reads it. Go's dotenv libraries differ from it: they keep a # that
	// follows no space, drop the backslashes of a quoted Windows path, and refuse a file over one stray line.
	setting = regexp.MustCompile(`(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|:[ \t])[ \t]*` +
		`(?:'((?:\\'|[^'])*)'|"((?:\\"|[^"])*)"|\x60([^\x60]*)\x60|([^#\n]*))[ \t]*(?:#.*)?$`)
	lineEscapes   = strings.NewReplacer(`\n`, "\n", `\r`, "\r")
	leadingDigits = regexp.MustCompile(`^[+-]?\d+`)
)

// readConfig reads the config.env in dir. A missing file holds nothing.
func readConfig(dir string) (process.Env, error) {
	text, err := document.ReadText(filepath.Join(dir, ConfigFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	env := process.Env{}
	for _, found := range setting.FindAllStringSubmatch(strings.ReplaceAll(text, "\r\n", "\n"), -1) {
		env.Set(found[1], found[2]+lineEscapes.Replace(found[3])+found[4]+strings.TrimSpace(found[5]))
	}
	return env, nil
}

// settings are where a plugin's values come from, apart from this program's environment.
type settings struct{ own, server process.Env }

func readSettings(dir string) (s settings, err error) {
	if s.own, err = readConfig(dir); err == nil && filepath.Base(filepath.Dir(dir)) == "Plugin" {
		s.server, err = readConfig(serverRoot(dir))
	}
	return s, err
}

func serverRoot(dir string) string { return filepath.Dir(filepath.Dir(dir)) }

func (s settings) lookup(name string) (string, bool) {
	if value, found := s.own[name]; found {
		return value, true
	}
	if value, found := os.LookupEnv(name); found {
		return value, true
	}
	value, found := s.server[name]
	return value, found
}

func (s settings) get(name string) string {
	value, _ := s.lookup(name)
	return value
}

// environment returns what the plugin in dir runs with, and has its secrets masked.
func environment(dir string, m *manifest, host registry.Host) (process.Env, error) {
	s, err := readSettings(dir)
	if err != nil {
		return nil, err
	}
	env := process.BaseEnv()
	for name, kind := range m.configTypes() {
		if value, found := s.lookup(name); found {
			if value, found = convert(kind, value); found {
				env.Set(name, value)
			}
		}
	}
	env["DebugMode"], _ = convert("boolean", s.get("DebugMode"))
	env["PROJECT_BASE_PATH"], env["PYTHONIOENCODING"] = serverRoot(dir), "utf-8"
	whenKnown := map[string]string{
		"SERVER_PORT":           s.server["PORT"],
		"IMAGESERVER_IMAGE_KEY": cmp.Or(s.get("IMAGESERVER_IMAGE_KEY"), s.server["Image_Key"]),
		"IMAGESERVER_FILE_KEY":  cmp.Or(s.get("IMAGESERVER_FILE_KEY"), s.server["File_Key"]),
	}
	if m.requiresAdmin() {
		whenKnown[authCodeName] = s.get(authCodeName)
	}
	for name, value := range whenKnown {
		if value != "" {
			env[name] = value
		}
	}
	// Some plugins read these files themselves, so what is not passed is masked too.
	for _, values := range []process.Env{env, s.own, s.server} {
		for _, secret := range values.Secrets() {
			host.Secret(secret)
		}
	}
	return env, nil
}

func (m *manifest) requiresAdmin() bool { return m.Root.Get("requiresAdmin").Is(true) }

// configTypes returns the type of each key that configSchema declares, as an object or as a list.
func (m *manifest) configTypes() map[string]string {
	declared, types := m.Root.Get("configSchema"), map[string]string{}
	for _, key := range declared.Fields() {
		types[key.Key] = cmp.Or(key.Value.Str(), key.Value.Get("type").Str())
	}
	for _, item := range declared.List() {
		types[item.Get("key").Str()] = item.Get("type").Str()
	}
	return types
}

// convert changes a value as VCPToolBox does for its type, and reports whether anything is left.
func convert(kind, value string) (string, bool) {
	switch kind {
	case "boolean":
		return strconv.FormatBool(strings.EqualFold(value, "true")), true
	case "integer":
		number, ok := new(big.Int).SetString(leadingDigits.FindString(strings.TrimSpace(value)), 10)
		return number.String(), ok
	}
	return value, true
}
