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

// deepestTOML is far more than any setting needs.
const deepestTOML = 32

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
	var err error
	root := &tomlTable{}
	table := root
	for parser.Reset(data); err == nil && parser.NextExpression(); {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.Table, unstable.ArrayTable:
			if table, err = root.descend(&parser, expression); err == nil && expression.Kind == unstable.ArrayTable {
				*table = tomlTable{depth: table.depth}
			}
		default:
			err = table.assign(&parser, expression)
		}
	}
	if syntax, ok := errors.AsType[*unstable.ParserError](errors.Join(err, parser.Error())); ok {
		at := parser.Shape(parser.Range(syntax.Highlight)).Start
		return gjson.Result{}, fault.New(fault.ConfigInvalid, "%s, line %d, column %d: %s", path, at.Line, at.Column, syntax.Message).Suggest("correct its TOML")
	}
	return rawjson.Parse(root.json()), errors.Join(err, parser.Error())
}

// descend returns the member that a node's dotted key names.
func (t *tomlTable) descend(parser *unstable.Parser, node *unstable.Node) (*tomlTable, error) {
	for parts := node.Key(); parts.Next(); {
		key, at := string(parts.Node().Data), parser.Raw(parts.Node().Raw)
		if t.depth >= deepestTOML {
			return nil, unstable.NewParserError(at, "it nests deeper than the limit of %d levels", deepestTOML)
		}
		if t.members == nil {
			t.members = map[string]*tomlTable{}
		}
		if t.members[key] == nil {
			t.keys, t.members[key] = append(t.keys, key), &tomlTable{depth: t.depth + 1}
		}
		if t = t.members[key]; t.value != nil {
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

// tomlValue gives null for an array or a table inside an array.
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
		if number := bytes.TrimPrefix(bytes.ReplaceAll(node.Data, []byte("_"), nil), []byte("+")); json.Valid(number) {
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
