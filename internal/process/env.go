package process

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"tct/internal/diag"
)

// Env is a child's environment, by name.
type Env map[string]string

// needed matches what programs need to run: paths, home, temp, locale, proxy and CA settings.
var needed = regexp.MustCompile(`(?i)^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|TMP|TEMP|TZ|LANG|LANGUAGE|LC_\w+` +
	`|(HTTPS?|ALL|NO)_PROXY|NODE_USE_ENV_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|(REQUESTS|CURL)_CA_BUNDLE` +
	`|PATHEXT|COMSPEC|SYSTEMROOT|SYSTEMDRIVE|WINDIR|USERNAME|USERPROFILE|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA|PROGRAM(DATA|FILES))$`)

var secretName = regexp.MustCompile(`(?i)key|token|secret|password|authorization`)

var reference = regexp.MustCompile(`\$\{\w+(:-[^}]*)?\}`)

// MinSecretLength is in characters. Masking a shorter value would blank out ordinary text.
const MinSecretLength = 8

// BaseEnv returns the part of this program's environment that any program needs.
func BaseEnv() Env {
	env := Env{}
	env.Inherit(needed.MatchString)
	return env
}

// Inherit copies those of this program's variables whose names are wanted.
func (e Env) Inherit(wanted func(name string) bool) {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); wanted(name) {
			e.Set(name, value)
		}
	}
}

// Set adds a variable, unless it is one of the tester's own, which no child may see.
func (e Env) Set(name, value string) {
	if !strings.HasPrefix(strings.ToUpper(name), "TCT_") {
		e[name] = value
	}
}

// Lookup finds a variable in any case, and prefers the exact name.
func (e Env) Lookup(name string) (value string, found bool) {
	if value, found = e[name]; found {
		return value, true
	}
	for _, have := range slices.Sorted(maps.Keys(e)) {
		if strings.EqualFold(have, name) {
			return e[have], true
		}
	}
	return "", false
}

// List returns the entries as exec.Cmd takes them. It is never nil.
func (e Env) List() []string {
	list := make([]string, 0, len(e))
	for name, value := range e {
		list = append(list, name+"="+value)
	}
	slices.Sort(list)
	return list
}

// Secrets returns the values to mask, going by the variables' names.
func (e Env) Secrets() []string {
	var secrets []string
	for name, value := range e {
		if IsSecretName(name) && Maskable(value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// IsSecretName reports whether the name of a variable or header says that it holds a secret.
func IsSecretName(name string) bool { return secretName.MatchString(name) }

// Expand fills in each ${NAME} or ${NAME:-default}, and returns the variables that it used.
// A variable that is not set and has no default is an error.
func (e Env) Expand(text string) (filled string, used Env, err error) {
	used = Env{}
	filled = reference.ReplaceAllStringFunc(text, func(match string) string {
		name, fallback, optional := strings.Cut(match[len("${"):len(match)-1], ":-")
		value, found := e[name]
		if optional && value == "" {
			value = fallback
		} else if !found && err == nil {
			err = diag.T("the variable %s is not set. Export it, or put it in the tool's .env", "变量 %s 未设置。请导出它，或写入工具的 .env", name)
		}
		used[name] = value
		return value
	})
	return filled, used, err
}

// Maskable reports whether a value is long enough to count as a secret.
func Maskable(value string) bool { return utf8.RuneCountInString(value) >= MinSecretLength }
