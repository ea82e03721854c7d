package schema

import (
	"encoding/json"
	"strings"
	"testing"

	"mcp-cli/internal/rawjson"
)

func TestURI(t *testing.T) {
	values := json.RawMessage(`{"a":"x y/z","city":"東é","none":"","list":["p","q"],
		"coded":"%41%4","map":{"k":"a/b","e":"","n":null}}`)
	for template, want := range map[string]string{
		"s:{a}":               "s:x%20y%2Fz",
		"s:{+a}{#a,none}":     "s:x%20y/z#x%20y/z,",
		"s:{city}/{city:1}":   "s:%E6%9D%B1%C3%A9/%E6%9D%B1",
		"s:{coded}/{+coded}":  "s:%2541%254/%41%254",
		"s:{/list*}{.list*}":  "s:/p/q.p.q",
		"s:{?unset,none,a:1}": "s:?none=&a=x",
		"s:{?unset}{&list*}":  "s:&list=p&list=q",
		"s:{;none,list*}":     "s:;none;list=p;list=q",
		"s:{/list}{?list}":    "s:/p,q?list=p,q",
		"s:{+map}{;map}":      "s:k,a/b,e,;map=k,a%2Fb,e,",
		"s:{;map*}{?map*}":    "s:;k=a%2Fb;e?k=a%2Fb&e=",
		"s:{a":                "",
		"s:{}":                "",
	} {
		if got, err := (Tool{Name: template}).URI(values); got != want || (err != nil) != (want == "") {
			t.Errorf("%s gave %q, %v; want %q", template, got, err, want)
		}
	}
}

// FuzzURI wants a value to stay a value, whatever the template.
func FuzzURI(f *testing.F) {
	f.Add("s://h/{a}{?a:2,b*}", "x/é #%")
	f.Add("{a:-1}}{{;,}", "")
	f.Fuzz(func(t *testing.T, template, value string) {
		tool := Resources.Wrap(rawjson.Object{}.With("uriTemplate", template).JSON())
		if !json.Valid(tool.JSON) {
			t.Fatalf("its definition is %s", tool.JSON)
		}
		uri, err := tool.URI(rawjson.Object{}.With("a", value).With("b", []string{value, value}).JSON())
		for _, delimiter := range " \n?#" {
			isAllowed := strings.ContainsAny(template, "+#"+string(delimiter))
			if err == nil && !isAllowed && strings.ContainsRune(uri, delimiter) {
				t.Fatalf("%q came into %q", delimiter, uri)
			}
		}
	})
}
