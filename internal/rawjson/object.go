package rawjson

import (
	"encoding/json"
	"slices"
)

// Member is one key of an Object with its JSON text.
type Member struct {
	Key   string
	Value json.RawMessage
}

// Object is a JSON object that keeps its keys in order.
type Object []Member

// Members splits a JSON object. Any other value has no members.
func Members(data []byte) Object {
	var object Object
	if parsed := Parse(data); parsed.IsObject() {
		for key, value := range parsed.All() {
			object = append(object, Member{key.Str, Bytes(value)})
		}
	}
	return object
}

// Get returns the value of key, or nil.
func (o Object) Get(key string) json.RawMessage {
	for _, member := range o {
		if member.Key == key {
			return member.Value
		}
	}
	return nil
}

// With sets key in place, or adds it at the end. Like append, it may reuse
// o. A json.RawMessage is taken as it is, and any other value is encoded.
func (o Object) With(key string, value any) Object {
	raw, isRaw := value.(json.RawMessage)
	if !isRaw {
		raw = Marshal(value)
	}
	for i := len(o) - 1; i >= 0; i-- {
		if o[i].Key == key {
			o[i].Value = raw
			return o
		}
	}
	return append(o, Member{key, raw})
}

// Without removes a key. It may reuse o.
func (o Object) Without(key string) Object {
	return slices.DeleteFunc(o, func(member Member) bool { return member.Key == key })
}

// WithAll is With for many members, in one pass.
func (o Object) WithAll(members Object) Object {
	at := make(map[string]int, len(o))
	for i, member := range o {
		at[member.Key] = i
	}
	for _, member := range members {
		if i, found := at[member.Key]; found {
			o[i] = member
		} else {
			at[member.Key] = len(o)
			o = append(o, member)
		}
	}
	return o
}

// JSON returns the object's text.
func (o Object) JSON() json.RawMessage {
	size := len("{}")
	for _, member := range o {
		size += len(member.Key) + len(member.Value) + len(`"":,`)
	}
	out := append(make([]byte, 0, size), '{')
	for i, member := range o {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(appendString(out, member.Key), ':'), member.Value...)
	}
	return append(out, '}')
}
