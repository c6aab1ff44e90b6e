package app

import (
	"strings"

	"tct/internal/diag"
	"tct/internal/document"
	"tct/internal/process"
	"tct/internal/registry"
	"tct/internal/sandbox"
)

// A Rule is what tct.yaml says of a tool or a method: how it is called, and for a tool, how it is confined.
type Rule struct {
	sandbox.Rule
	// Write lists further paths that the tool may write to.
	Write []string `json:"write"`
	// Isolate confines an MCP server as tool folders are.
	Isolate bool `json:"isolate"`

	At *document.Value `json:"-" document:"self"`
}

func (c *Config) policy() sandbox.Policy {
	policy := make(sandbox.Policy, len(c.Policy))
	for key, rule := range c.Policy {
		policy[key] = rule.Rule
	}
	return policy
}

// checkPolicy refuses a rule that would silently do nothing. One for a tool that is simply absent is fine.
func (c *Config) checkPolicy(catalog *registry.Catalog) error {
	for _, member := range c.File.Tree().Get("policy").Fields() {
		rule := c.Policy[member.Key]
		id, _, ofMethod := strings.Cut(member.Key, ".")
		if rule.Retries != nil && *rule.Retries < 0 {
			return c.File.Error(rule.At.Get("retries"), diag.T(`"retries" cannot be below 0`, `"retries" 不能小于 0`))
		}
		if member.Key == "*" || catalog.Tool(member.Key) != nil {
			continue
		}
		if ofMethod && catalog.Tool(id) != nil && (rule.Write != nil || rule.Isolate) {
			return c.File.ErrorAt(member.KeySpan.Start, diag.T(`"write" and "isolate" hold for a whole tool; put them under %q`, `"write" 和 "isolate" 作用于整个工具；请写在 %q 之下`, id))
		}
		for _, tool := range catalog.Tools {
			if catalog.Tool(id) == nil && diag.IsSlip(id, tool.ID) {
				return c.File.ErrorAt(member.KeySpan.Start, diag.T("there is no tool %q.", "没有工具 %q。", id).Then(diag.DidYouMean([]string{tool.ID})))
			}
		}
	}
	return nil
}

// rulesOf returns the rules for every tool and for this one.
func (c *Config) rulesOf(id string) (rules []Rule) {
	for key, rule := range c.Policy {
		if key == "*" || registry.NewIdentity(key, "", "").ID == id {
			rules = append(rules, rule)
		}
	}
	return rules
}

func (c *Config) writable(id string) (paths []string) {
	for _, rule := range c.rulesOf(id) {
		paths = append(paths, rule.Write...)
	}
	return absolute(paths)
}

// protected are the files that say what tools may do, and the database.
func (c *Config) protected() []string {
	paths := c.mcpFiles()
	if c.Serves || exists(c.Data) {
		paths = append(paths, c.Data)
	}
	if c.File != nil {
		paths = append(paths, c.File.Path)
	}
	return absolute(paths)
}

func (c *Config) confineServer(id string) *process.Confinement {
	for _, rule := range c.rulesOf(id) {
		if rule.Isolate {
			return &process.Confinement{Tool: id, Write: c.writable(id), Protect: c.protected()}
		}
	}
	return nil
}
