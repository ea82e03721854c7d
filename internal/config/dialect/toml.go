package dialect

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// maxTOMLDepth is far more than any setting needs.
const maxTOMLDepth = 32

func isTOML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }

// tomlTable is a table in its file's order, or else a value.
type tomlTable struct {
	keys    []string
	members map[string]*tomlTable
	value   json.RawMessage
	// earlier are the elements before this one, if isInArray says that the table is the last of an array of tables.
	earlier   []json.RawMessage
	isInArray bool
	depth     int
}

// parseTOML returns a file as JSON.
// It walks the parser's nodes, because toml.Unmarshal forgets the order, takes
// quadratic time, and overflows the stack on a long dotted key.
func parseTOML(path string, data []byte) (gjson.Result, error) {
	var parser unstable.Parser
	parser.Reset(data)
	root := &tomlTable{}
	err := root.readExpressions(&parser)
	if syntax, ok := errors.AsType[*unstable.ParserError](err); ok {
		at := parser.Shape(parser.Range(syntax.Highlight)).Start
		return gjson.Result{}, fault.New(fault.ConfigInvalid,
			"%s, line %d, column %d: %s", path, at.Line, at.Column, syntax.Message).
			Suggest("correct its TOML")
	}
	return rawjson.Parse(root.json()), err
}

// readExpressions fills the root table with all that the parser has.
func (t *tomlTable) readExpressions(parser *unstable.Parser) error {
	current := t
	for parser.NextExpression() {
		expression := parser.Expression()
		var err error
		if expression.Kind == unstable.Table || expression.Kind == unstable.ArrayTable {
			current, err = t.descend(parser, expression)
		} else {
			err = current.assign(parser, expression)
		}
		if err != nil {
			return err
		}
		if expression.Kind == unstable.ArrayTable {
			current.startElement()
		}
	}
	return parser.Error()
}

// startElement makes the table the next of an array of tables.
func (t *tomlTable) startElement() {
	earlier := t.earlier
	if t.isInArray {
		earlier = append(earlier, t.object())
	}
	*t = tomlTable{depth: t.depth, earlier: earlier, isInArray: true}
}

// descend returns the member that a node's dotted key names.
func (t *tomlTable) descend(parser *unstable.Parser, node *unstable.Node) (*tomlTable, error) {
	for parts := node.Key(); parts.Next(); {
		key := string(parts.Node().Data)
		at := parser.Raw(parts.Node().Raw)
		if t.depth >= maxTOMLDepth {
			return nil, unstable.NewParserError(at, "it nests deeper than the limit of %d levels", maxTOMLDepth)
		}
		if t.members == nil {
			t.members = map[string]*tomlTable{}
		}
		if t.members[key] == nil {
			t.keys = append(t.keys, key)
			t.members[key] = &tomlTable{depth: t.depth + 1}
		}
		t = t.members[key]
		if t.value != nil {
			return nil, unstable.NewParserError(at, "this key is set twice")
		}
	}
	return t, nil
}

func (t *tomlTable) assign(parser *unstable.Parser, pair *unstable.Node) error {
	member, err := t.descend(parser, pair)
	if err != nil {
		return err
	}
	return member.fill(parser, pair.Value())
}

func (t *tomlTable) fill(parser *unstable.Parser, node *unstable.Node) (err error) {
	switch node.Kind {
	case unstable.InlineTable:
		for pairs := node.Children(); err == nil && pairs.Next(); {
			err = t.assign(parser, pairs.Node())
		}
	case unstable.Array:
		var elements []json.RawMessage
		for children := node.Children(); err == nil && children.Next(); {
			element := &tomlTable{depth: t.depth + 1}
			if children.Node().Kind == unstable.Array { // No setting has an array in an array.
				element.value = json.RawMessage("null")
			} else {
				err = element.fill(parser, children.Node())
			}
			elements = append(elements, element.json())
		}
		t.value = rawjson.Array(elements)
	default:
		t.value = tomlScalar(node)
	}
	return err
}

func tomlScalar(node *unstable.Node) json.RawMessage {
	switch node.Kind {
	case unstable.Bool:
		return slices.Clone(node.Data)
	case unstable.Integer, unstable.Float:
		if number, err := strconv.ParseInt(string(node.Data), 0, 64); err == nil {
			return rawjson.Marshal(number)
		}
		number := bytes.TrimPrefix(bytes.ReplaceAll(node.Data, []byte("_"), nil), []byte("+"))
		if json.Valid(number) {
			return number
		}
	}
	return rawjson.Marshal(string(node.Data))
}

func (t *tomlTable) json() json.RawMessage {
	if t.value != nil {
		return t.value
	}
	if t.isInArray {
		return rawjson.Array(append(t.earlier, t.object()))
	}
	return t.object()
}

func (t *tomlTable) object() json.RawMessage {
	object := make(rawjson.Object, len(t.keys))
	for i, key := range t.keys {
		object[i] = rawjson.Member{Key: key, Value: t.members[key].json()}
	}
	return object.JSON()
}
