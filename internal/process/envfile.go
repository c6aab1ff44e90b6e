package process

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/joho/godotenv"

	"tct/internal/diag"
	"tct/internal/document"
)

// The library would expand a $ inside a password to nothing. No variable can hold a NUL, so one stands in for it.
const dollar = "\x00"

// ReadEnvFile reads a dotenv file, with values as written. A missing file holds nothing.
// An error names the line and never quotes the file.
func ReadEnvFile(path string) (Env, error) {
	text, err := document.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	text = strings.NewReplacer("$", dollar, "\r\n", "\n").Replace(text) + "\n"
	values, err := godotenv.Unmarshal(text)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", path, faultLine(text, err),
			diag.T("write NAME=value, and close every quote", "请写成 NAME=value，并闭合所有引号"))
	}
	env := Env{}
	for name, value := range values {
		env.Set(name, strings.ReplaceAll(value, dollar, "$"))
	}
	return env, nil
}

// faultLine finds the text that the library's error quotes.
func faultLine(text string, err error) int {
	rest, unterminated := strings.CutPrefix(err.Error(), "unterminated quoted value ")
	if !unterminated {
		_, quoted, _ := strings.Cut(err.Error(), " near ")
		rest, _ = strconv.Unquote(quoted)
	}
	return 1 + strings.Count(text[:max(strings.LastIndex(text, rest), 0)], "\n")
}
