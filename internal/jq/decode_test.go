package jq

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"mcp-cli/internal/rawjson"
)

func FuzzDecoderAgreesWithPackageJSON(f *testing.F) {
	for _, seed := range []string{
		` { "a" : [ 1 , -2.50e3 , true , false , null , { } , [ ] ] , "a\\" : "\"\\\u00e9\ud83d\ude00\n" } `,
		`{"k":1,"k":2,"":""}`, `12345678901234567890`, `"\\"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !rawjson.IsValid(text) {
			return
		}
		got := (&decoder{text}).value()
		var want any
		standard := json.NewDecoder(strings.NewReader(text))
		standard.UseNumber()
		if err := standard.Decode(&want); err != nil {
			t.Fatal(err)
		}
		// The two replace broken characters in different ways.
		isBroken := !utf8.ValidString(text) || strings.ContainsRune(string(rawjson.Marshal(want)), utf8.RuneError)
		if !isBroken && !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	})
}
