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
	// start is where a member's key starts. For an element it equals valueStart.
	start, valueStart, end int
	value                  gjson.Result
}

func (d *Document) root() item {
	blanked := pretty.Spec([]byte(d.text))
	at := len(blanked) - len(bytes.TrimLeft(blanked, " \t\r\n"))
	value := rawjson.Parse(bytes.TrimSpace(blanked))
	return item{start: at, valueStart: at, end: at + len(value.Raw), value: value}
}

func (parent item) items() (items []item) {
	for key, value := range gjson.Parse(parent.value.Raw).All() {
		at := parent.valueStart + value.Index
		one := item{key: key.Str, start: at, valueStart: at, end: at + len(value.Raw), value: value}
		if parent.value.IsObject() {
			one.start = parent.valueStart + key.Index
		}
		items = append(items, one)
	}
	return items
}

// members returns each member with that key, since a key may be repeated.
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

// section returns a top-level member. If that is absent or null, it first sets it to the JSON in
// empty.
func (d *Document) section(key, empty string) item {
	if found := d.root().members(key); len(found) == 0 {
		d.insert(d.root(), string(rawjson.Marshal(key))+": ", json.RawMessage(empty))
	} else if found[0].value.Type == gjson.Null {
		d.splice(found[0].valueStart, found[0].end, empty)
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
		d.splice(last.valueStart, last.end, d.formatted(entry, d.indentAt(last.start)))
	} else {
		d.insert(servers, string(rawjson.Marshal(name))+": ", entry)
	}
}

// SetClientToken sets a client's "tokenSha256", and adds the client if it is new. Its other keys stay.
func (d *Document) SetClientToken(name, digest string) error {
	clients := d.section("clients", "{}")
	found := clients.members(name)
	value := rawjson.Marshal(digest)
	switch {
	case !clients.value.IsObject(), len(found) > 0 && !found[0].value.IsObject():
		return fault.New(fault.ConfigInvalid, `"clients" must be an object, and so must each client in it`).
			Suggest("correct that in the config")
	case len(found) == 0:
		d.insert(clients, string(rawjson.Marshal(name))+": ", rawjson.Object{}.With("tokenSha256", value).JSON())
	case len(found[0].members("tokenSha256")) == 0:
		d.insert(found[0], `"tokenSha256": `, value)
	default:
		for _, old := range slices.Backward(found[0].members("tokenSha256")) {
			d.splice(old.valueStart, old.end, string(value))
		}
	}
	return nil
}

// AddImport appends to "imports".
func (d *Document) AddImport(name string) {
	d.insert(d.section("imports", "[]"), "", rawjson.Marshal(name))
}

// RemoveServer removes every entry of that name, and the comments inside it.
func (d *Document) RemoveServer(name string) error {
	const maxRepeats = 10 // Each costs a pass over the text.
	for range maxRepeats + 1 {
		servers := d.section("mcpServers", "{}")
		items := servers.items()
		i := slices.IndexFunc(items, func(one item) bool { return one.key == name })
		if i < 0 {
			return nil
		}
		d.removeItem(servers, items, i)
	}
	return fault.New(fault.TooLarge, "the config has more than %d entries called %q", maxRepeats, name).
		Suggest("remove them in an editor")
}

// removeItem cuts items[i] out of its parent, with the comma after it, or else the one before it.
// It cuts from the end backwards, so that the earlier offsets stay true.
func (d *Document) removeItem(parent item, items []item, i int) {
	next := parent.end - 1
	if i+1 < len(items) {
		next = items[i+1].start
	}
	commaAfter := d.commaIn(items[i].end, next)
	commaBefore := -1
	if commaAfter >= 0 {
		d.cut(commaAfter, commaAfter+1)
	} else if i > 0 {
		commaBefore = d.commaIn(items[i-1].end, items[i].start)
	}
	d.cut(items[i].start, items[i].end)
	if commaBefore >= 0 {
		d.cut(commaBefore, commaBefore+1)
	}
}

// commaIn finds the comma between two items that is no part of a comment, or returns -1.
func (d *Document) commaIn(start, end int) int {
	// The added digit keeps Spec from blanking the comma as a trailing one.
	if i := bytes.IndexByte(pretty.Spec([]byte(d.text[start:end]+"0")), ','); i >= 0 {
		return start + i
	}
	return -1
}

// cut removes a range, and its line if nothing else is on it.
func (d *Document) cut(start, end int) {
	before := strings.TrimRight(d.text[:start], " \t")
	after := strings.TrimLeft(d.text[end:], " \t\r")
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
	items := parent.items()
	closer := parent.end - 1 // the offset of } or ]
	at := len(strings.TrimRight(d.text[:closer], " \t\r\n"))
	outer := d.indentAt(parent.start)
	indent := outer + d.indentUnit()
	trailingComma := ""
	newCommaAt := -1
	if len(items) > 0 {
		last := items[len(items)-1]
		if strings.Contains(d.text[parent.valueStart:last.start], "\n") {
			indent = d.indentAt(last.start)
		}
		if d.commaIn(last.end, closer) >= 0 {
			trailingComma = "," // The file's style is kept.
		} else {
			newCommaAt = last.end
		}
	}
	text := label + d.formatted(value, indent) + trailingComma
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
	if newCommaAt >= 0 {
		d.splice(newCommaAt, newCommaAt, ",")
	}
}

// formatted lays a value out in the file's style, for a line that starts with indent.
func (d *Document) formatted(value json.RawMessage, indent string) string {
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
