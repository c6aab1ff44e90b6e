package document

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// YAML returns the value as people would write it: what is short stays on one line. It reads back as the same value.
func (v *Value) YAML() string {
	text := v.encodeYAML(false)
	if again, err := parseYAML(text); err == nil && again.String() == v.String() {
		return text
	}
	return v.encodeYAML(true) // some text has no exact form as a plain or block scalar
}

func (v *Value) encodeYAML(quoted bool) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(v.yamlNode(quoted)) // what fails here does not read back
	return text.String()
}

func (v *Value) yamlNode(quoted bool) *yaml.Node {
	const lineBytes = 60
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch v.Type() {
	case String:
		if node.Tag, node.Value = "!!str", v.Text; quoted {
			node.Style = yaml.DoubleQuotedStyle
		}
	case Array, Object:
		if node.Kind = yaml.SequenceNode; v.Kind == Object {
			node.Kind = yaml.MappingNode
		}
		for _, item := range v.Items {
			node.Content = append(node.Content, item.yamlNode(quoted))
		}
		for _, member := range v.Members {
			node.Content = append(node.Content, NewString(member.Key).yamlNode(quoted), member.Value.yamlNode(quoted))
		}
		if len(v.JSON()) <= lineBytes {
			node.Style = yaml.FlowStyle
		}
	default:
		node.Value = v.String()
	}
	return node
}
