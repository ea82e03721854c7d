package schema

import (
	"slices"
	"testing"

	"github.com/tidwall/gjson"
)

func TestAKindDoesNotInheritItsSiblings(t *testing.T) {
	pet := NewNode(gjson.Parse(`{"oneOf":[{"$ref":"#/$defs/cat"},{"$ref":"#/$defs/dog"}],"$defs":{
		"cat":{"allOf":[{"$ref":"#"},{"properties":{"purrs":{}}}]},"dog":{"allOf":[{"$ref":"#"},{"properties":{"barks":{}}}]}}}`))
	var got []string
	for _, variant := range pet.Variants() {
		got = append(got, variant.Fields(DefaultDetail))
	}
	if want := []string{"purrs?: any", "barks?: any"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
