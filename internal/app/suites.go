package app

import (
	"slices"

	"tct/internal/sandbox"
	"tct/internal/suite"
)

// SuiteOptions returns the options that give each suite an app of its own, so that it shares no process or task with others.
func (c *Config) SuiteOptions(trigger string) suite.Options {
	return suite.Options{Trigger: trigger, Models: c.Models, Open: func(tools, mcp []string) (*sandbox.Sandbox, func() error, error) {
		config := *c
		config.Tools, config.MCP = slices.Concat(c.Tools, tools), slices.Concat(c.MCP, mcp)
		a, err := New(config)
		if err != nil {
			return nil, nil, err
		}
		a.Sandbox.Reveals = true
		return a.Sandbox, a.Close, nil
	}}
}
