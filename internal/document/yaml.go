package document

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"tct/internal/diag"
)

// Aliases can make a small file stand for a huge value.
const maxAliasedValues = 10_000_000

func parseYAML(text string) (*Value, error) {
	if root := parseInPieces(text, cutLists(text, pieceBytes)); root != nil {
		return root, nil
	}
	return parseWhole(text)
}

func parseWhole(text string) (*Value, error) {
	decoder, c := yaml.NewDecoder(strings.NewReader(text)), newYAMLConverter(text)
	var root *Value
	for {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, explainYAML(text, err)
		}
		value, err := c.convert(node.Content[0])
		switch {
		case err != nil:
			return nil, err
		case value.Kind == Null:
		case root != nil:
			return nil, faultAt(value, diag.T("a second YAML document starts here; keep one in a file", "这里开始了第二个 YAML 文档；一个文件只能有一个"))
		default:
			root = value
		}
	}
}

func explainYAML(text string, err error) error {
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 1
	if _, scanErr := fmt.Sscanf(message, "line %d:", &line); scanErr == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	fault := &SyntaxError{Offset: lineStart(text, line), Message: diag.T("invalid YAML: %s", "YAML 无效：%s", message)}
	// These two causes cannot be seen in an editor, and the library does not name them.
	if strings.HasPrefix(strings.TrimLeft(text[fault.Offset:], " "), "\t") {
		fault.Message = fault.Message.Then(diag.T("(indent with spaces, not tabs)", "（请用空格缩进，不要用制表符）"))
	} else if i := strings.Index(text, ":\u00a0"); i >= 0 {
		fault.Message = fault.Message.Then(diag.T("(line %d has a no-break space after a colon)", "（第 %d 行的冒号后是不换行空格）",
			diag.NewLocator(text).Position(i).Line))
	}
	return fault
}

func faultAt(v *Value, message diag.Text) error {
	return &SyntaxError{Offset: v.Span.Start, Message: message}
}

type anchored struct {
	value *Value
	size  int
}

type yamlConverter struct {
	text    string
	offset  int
	at      diag.Position
	anchors map[*yaml.Node]anchored
	written int
	aliased int
}

func newYAMLConverter(text string) *yamlConverter {
	return &yamlConverter{text: text, at: diag.Position{Line: 1, Column: 1}, anchors: map[*yaml.Node]anchored{}}
}

// locate walks forward to a node. Nodes come in the order of the text, so all of them cost one pass.
func (c *yamlConverter) locate(node *yaml.Node) diag.Span {
	for c.offset < len(c.text) && (c.at.Line < node.Line || c.at.Line == node.Line && c.at.Column < node.Column) {
		r, size := utf8.DecodeRuneInString(c.text[c.offset:])
		c.offset += size
		c.at.Column++
		loneCR := r == '\r' && !strings.HasPrefix(c.text[c.offset:], "\n")
		if r == '\n' || loneCR || r == '\u0085' || r == '\u2028' || r == '\u2029' {
			c.at = diag.Position{Line: c.at.Line + 1, Column: 1}
		}
	}
	return diag.Span{Start: c.offset, End: c.offset}
}

func (c *yamlConverter) convert(node *yaml.Node) (v *Value, err error) {
	v = &Value{Span: c.locate(node)}
	before := c.written + c.aliased
	c.written++
	switch node.Kind {
	case yaml.AliasNode:
		target, whole := c.anchors[node.Alias]
		if c.aliased += target.size; !whole || c.aliased > maxAliasedValues {
			return nil, faultAt(v, diag.T("the alias *%s holds itself, or aliases expand past %d values", "别名 *%s 包含自身，或别名展开后超过 %d 个值", node.Value, maxAliasedValues))
		}
		return target.value, nil
	case yaml.SequenceNode:
		v.Kind, v.Items = Array, make([]*Value, len(node.Content))
		for i := 0; i < len(node.Content) && err == nil; i++ {
			v.Items[i], err = c.convert(node.Content[i])
			node.Content[i] = nil // so that a long list is never held twice
		}
	case yaml.MappingNode:
		v.Kind = Object
		v.Members, err = c.members(node)
	default:
		v.Kind, v.Text = c.scalar(node)
	}
	if node.Anchor != "" {
		c.anchors[node] = anchored{v, c.written + c.aliased - before}
	}
	return v, err
}

// scalar reads the node that was located last. Text that stands in the file as it is shares the file's memory.
func (c *yamlConverter) scalar(node *yaml.Node) (Kind, string) {
	kind, text := yamlScalar(node)
	if rest := c.text[c.offset:]; strings.HasPrefix(rest, text) {
		text = rest[:len(text)]
	}
	return kind, text
}

// yamlScalar keeps what was typed: only what JSON would call a number is one, so 007 is text and 1.10 keeps its zero.
func yamlScalar(node *yaml.Node) (Kind, string) {
	// The library takes a number beyond float64 for text, so a bare one is judged by its spelling.
	bare, literal := node.Style == 0, jsontext.Value(node.Value)
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return Null, ""
	case tag == "!!bool" && (strings.EqualFold(node.Value, "true") || strings.EqualFold(node.Value, "false")):
		return Bool, strings.ToLower(node.Value)
	case (bare || tag == "!!int" || tag == "!!float") && literal.Kind() == '0' && literal.IsValid():
		return Number, node.Value
	default:
		return String, node.Value
	}
}

// key is convert without the allocation, since a member keeps only its key's text and place.
func (c *yamlConverter) key(node *yaml.Node) (key Value, err error) {
	if node.Kind == yaml.ScalarNode && node.Anchor == "" {
		c.written++
		key.Span = c.locate(node)
		key.Kind, key.Text = c.scalar(node)
		return key, nil
	}
	converted, err := c.convert(node)
	if err != nil {
		return key, err
	}
	return *converted, nil
}

func (c *yamlConverter) members(node *yaml.Node) ([]Member, error) {
	members := make([]Member, 0, len(node.Content)/2)
	seen := map[string]bool{}
	var merged []Member
	for i := 0; i < len(node.Content); i += 2 {
		key, err := c.key(node.Content[i])
		if err != nil {
			return nil, err
		}
		value, err := c.convert(node.Content[i+1])
		if err != nil {
			return nil, err
		}
		switch name := key.Plain(); {
		case node.Content[i].ShortTag() == "!!merge":
			for _, object := range value.oneOrMany() {
				if object.Kind != Object {
					return nil, faultAt(&key, diag.T("<< takes an object or a list of objects", "<< 的值必须是对象或对象列表"))
				}
				merged = append(merged, object.Members...)
			}
		case key.Kind == Array || key.Kind == Object:
			return nil, faultAt(&key, diag.T("a key must be text; put quotes around a value that starts with a bracket", "键必须是文本；以括号开头的值请加上引号"))
		case seen[name]:
			return nil, faultAt(&key, diag.T("the key %q is given twice", "键 %q 出现了两次", name))
		default:
			seen[name] = true
			members = append(members, Member{name, value, key.Span})
		}
	}
	for _, member := range merged {
		if !seen[member.Key] {
			seen[member.Key] = true
			members = append(members, member)
		}
	}
	return members, nil
}
