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
	depth   int
}

// parseTOML returns a file as JSON, with only the last of an array of tables.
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
		if expression.Kind == unstable.ArrayTable { // This element replaces the one before.
			*current = tomlTable{depth: current.depth}
		}
	}
	return parser.Error()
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
	if pair.Value().Kind != unstable.InlineTable {
		member.value = tomlValue(pair.Value())
		return nil
	}
	for pairs := pair.Value().Children(); err == nil && pairs.Next(); {
		err = member.assign(parser, pairs.Node())
	}
	return err
}

// tomlValue returns a value as JSON. An array or a table inside an array becomes null, since no
// setting has one.
func tomlValue(node *unstable.Node) json.RawMessage {
	switch node.Kind {
	case unstable.Array:
		var elements []json.RawMessage
		for children := node.Children(); children.Next(); {
			element := json.RawMessage("null")
			if child := children.Node(); child.Kind != unstable.Array && child.Kind != unstable.InlineTable {
				element = tomlValue(child)
			}
			elements = append(elements, element)
		}
		return rawjson.Array(elements)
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
	object := make(rawjson.Object, len(t.keys))
	for i, key := range t.keys {
		object[i] = rawjson.Member{Key: key, Value: t.members[key].json()}
	}
	return object.JSON()
}
