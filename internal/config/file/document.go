package file

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"mcp-cli/internal/fault"
	"mcp-cli/internal/rawjson"
)

// Document is the text of a config that parses. Edits splice it, so every
// other byte stays as it is.
type Document struct{ text string }

// item is a member of an object or an element of an array, by its offsets.
type item struct {
	key string
	// start is that of a member's key, and at that of the value.
	start, at, end int
	value          gjson.Result
}

func (d *Document) root() item {
	blanked := pretty.Spec([]byte(d.text))
	at := len(blanked) - len(bytes.TrimLeft(blanked, " \t\r\n"))
	value := rawjson.Parse(bytes.TrimSpace(blanked))
	return item{start: at, at: at, end: at + len(value.Raw), value: value}
}

func (parent item) items() (items []item) {
	for key, value := range gjson.Parse(parent.value.Raw).All() {
		at := parent.at + value.Index
		one := item{key.Str, at, at, at + len(value.Raw), value}
		if parent.value.IsObject() {
			one.start = parent.at + key.Index
		}
		items = append(items, one)
	}
	return items
}

// members returns those with that key, which may be repeated.
func (parent item) members(key string) (found []item) {
	for _, one := range parent.items() {
		if one.key == key {
			found = append(found, one)
		}
	}
	return found
}

// Top returns the document's value.
func (d *Document) Top() gjson.Result { return d.root().value }

// section returns a top-level member, which it first sets to empty if need be.
func (d *Document) section(key, empty string) item {
	if found := d.root().members(key); len(found) == 0 {
		d.insert(d.root(), string(rawjson.Marshal(key))+": ", json.RawMessage(empty))
	} else if found[0].value.Type == gjson.Null {
		d.splice(found[0].at, found[0].end, empty)
	}
	return d.root().members(key)[0]
}

// HasServer reports whether the file itself has an entry of that name.
func (d *Document) HasServer(name string) bool {
	_, found := d.Top().Get("mcpServers").Map()[name]
	return found
}

// SetServer adds an entry at the end, or replaces one where it stands.
func (d *Document) SetServer(name string, entry json.RawMessage) {
	servers := d.section("mcpServers", "{}")
	if found := servers.members(name); len(found) > 0 {
		last := found[len(found)-1]
		d.splice(last.at, last.end, d.laidOut(entry, d.indentAt(last.start)))
	} else {
		d.insert(servers, string(rawjson.Marshal(name))+": ", entry)
	}
}

// AddImport appends to "imports".
func (d *Document) AddImport(name string) {
	d.insert(d.section("imports", "[]"), "", rawjson.Marshal(name))
}

// RemoveServer removes every entry of that name, and the comments inside it.
func (d *Document) RemoveServer(name string) error {
	const mostRepeats = 10 // Each costs a pass over the text.
	for range mostRepeats + 1 {
		servers := d.section("mcpServers", "{}")
		items := servers.items()
		i := slices.IndexFunc(items, func(one item) bool { return one.key == name })
		if i < 0 {
			return nil
		}
		next := servers.end - 1
		if i+1 < len(items) {
			next = items[i+1].start
		}
		before := -1
		if after := d.commaIn(items[i].end, next); after >= 0 {
			d.cut(after, after+1)
		} else if i > 0 {
			before = d.commaIn(items[i-1].end, items[i].start)
		}
		d.cut(items[i].start, items[i].end)
		if before >= 0 {
			d.cut(before, before+1)
		}
	}
	return fault.New(fault.TooLarge, "the config has more than %d entries called %q", mostRepeats, name).Suggest("remove them in an editor")
}

// commaIn finds the comma between two items that is no part of a comment, or returns -1.
func (d *Document) commaIn(start, end int) int {
	if i := bytes.IndexByte(pretty.Spec([]byte(d.text[start:end]+"0")), ','); i >= 0 {
		return start + i
	}
	return -1
}

// cut removes a range, and its line if nothing else is on it.
func (d *Document) cut(start, end int) {
	before, after := strings.TrimRight(d.text[:start], " \t"), strings.TrimLeft(d.text[end:], " \t\r")
	switch {
	case !strings.HasSuffix(before, "\n"):
		d.splice(start, end, "")
	case strings.HasPrefix(after, "\n"):
		d.text = before + after[1:]
	default:
		d.text = d.text[:start] + after
	}
}

func (d *Document) splice(start, end int, text string) { d.text = d.text[:start] + text + d.text[end:] }

// insert appends label and value to an object or an array, after any comments there.
func (d *Document) insert(parent item, label string, value json.RawMessage) {
	items, closer := parent.items(), parent.end-1
	at := len(strings.TrimRight(d.text[:closer], " \t\r\n"))
	outer := d.indentAt(parent.start)
	indent, trailingComma, lastEnd := outer+d.indentUnit(), "", -1
	if len(items) > 0 {
		last := items[len(items)-1]
		if strings.Contains(d.text[parent.at:last.start], "\n") {
			indent = d.indentAt(last.start)
		}
		lastEnd = last.end
		if d.commaIn(last.end, closer) >= 0 {
			trailingComma, lastEnd = ",", -1
		}
	}
	text := label + d.laidOut(value, indent) + trailingComma
	switch {
	case strings.Contains(d.text[at:closer], "\n"):
		at += strings.IndexAny(d.text[at:], "\r\n")
		text = d.lineEnd() + indent + text
	case parent.value.IsObject():
		text = d.lineEnd() + indent + text + d.lineEnd() + outer
	case len(items) > 0:
		text = " " + text
	}
	d.splice(at, at, text)
	if lastEnd >= 0 {
		d.splice(lastEnd, lastEnd, ",")
	}
}

func (d *Document) laidOut(value json.RawMessage, indent string) string {
	text := rawjson.Indent(value, &pretty.Options{Width: 120, Indent: d.indentUnit()})
	return strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", d.lineEnd()+indent)
}

// indentAt returns the white space that starts the line of an offset.
func (d *Document) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d *Document) indentUnit() string {
	var unit string
	if items := d.root().items(); len(items) > 0 {
		unit = d.indentAt(items[0].start)
	}
	return cmp.Or(unit, "  ")
}

func (d *Document) lineEnd() string {
	if strings.Contains(d.text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
