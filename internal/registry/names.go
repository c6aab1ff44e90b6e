package registry

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxPortableBytes = 64
	hashDigits       = 8
	// declaredKind is the kind of a file of definitions, whose names a model may know already.
	declaredKind = "declared"
)

var (
	portable   = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]{0,63}$`)
	unportable = regexp.MustCompile(`[^a-zA-Z0-9-]+`)
)

// PortableName returns a name that every provider accepts, and that resolves to this method alone:
// a declared method's own name, else tool_method, else what is legal of that with a hash of the full name.
func (c *Catalog) PortableName(m *Method) string {
	if m.Tool.Kind == declaredKind && c.fits(m.Method, m) {
		return m.Method
	}
	if joined := m.Tool.ID + "_" + m.Method; c.fits(joined, m) {
		return joined
	}
	if name, ok := c.hashed().names[m]; ok {
		return name
	}
	return hashedName(m, 0)
}

func (c *Catalog) fits(name string, m *Method) bool {
	if tool := c.byID[name]; tool != nil && tool != m.Tool || !portable.MatchString(name) {
		return false
	}
	methods, _ := c.undotted(name)
	return len(methods) == 1 && methods[0] == m
}

// hashedNames covers every method, so that a name once exported outlives the clash that called for it.
type hashedNames struct {
	names   map[*Method]string
	methods map[string]*Method
}

func (c *Catalog) hashNames() hashedNames {
	all := c.Methods()
	h := hashedNames{make(map[*Method]string, len(all)), make(map[string]*Method, len(all))}
	for _, m := range all {
		for attempt := 0; h.names[m] == ""; attempt++ {
			name := hashedName(m, attempt)
			if others, _ := c.undotted(name); len(others) == 0 && h.methods[name] == nil && c.byID[name] == nil {
				h.names[m], h.methods[name] = name, m
			}
		}
	}
	return h
}

func hashedName(m *Method, attempt int) string {
	stem := strings.TrimRight(unportable.ReplaceAllString(m.Name, "_"), "_")
	if stem == "" || !portable.MatchString(stem[:1]) {
		stem = "_" + stem
	}
	sum := sha256.Sum256([]byte(strconv.Itoa(attempt) + ":" + m.Name))
	return stem[:min(len(stem), maxPortableBytes-hashDigits-1)] + "_" + hex.EncodeToString(sum[:hashDigits/2])
}

// byHashedName returns the method with this hashed name, or nil. A name of another shape builds no index.
func (c *Catalog) byHashedName(name string) *Method {
	start := len(name) - hashDigits
	if start < 1 || name[start-1] != '_' || strings.Trim(name[start:], "0123456789abcdef") != "" {
		return nil
	}
	return c.hashed().methods[name]
}
