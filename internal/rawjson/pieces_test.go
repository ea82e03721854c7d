package rawjson

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestPiecesAgreeWithWholeCopies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := strings.Split(`a|  |é|u0041|\"|\\|\/|\b|\f|\n|\r|\t|\u00e9|\u0000|\ud83d|\ude00|\ud83d\uDE00`, "|")
	for range 3000 {
		literal := `"ab`
		for range random.IntN(8) {
			literal += parts[random.IntN(len(parts))]
		}
		literal += `"`

		var want string
		if err := json.Unmarshal([]byte(literal), &want); err != nil {
			t.Fatal(err)
		}
		var got []byte
		for piece := range Unescape(literal, 1+random.IntN(9)) {
			got = append(got, piece...)
		}
		if string(got) != want || gjson.Parse(literal).Str != want {
			t.Fatalf("%s is unescaped as %q, want %q", literal, got, want)
		}

		value := "{ \"a\":\n[1,\t" + literal + " ]}"
		if compact := strings.Join(slices.Collect(CompactPieces(value)), ""); compact != Compact(value) {
			t.Fatalf("%s is made %s", value, compact)
		}
		if before, cut, after, _ := CutLongString(value, len(`"ab"`)); cut != literal || before+cut+after != value {
			t.Fatalf("%s is cut around %s", value, cut)
		}
	}
}
