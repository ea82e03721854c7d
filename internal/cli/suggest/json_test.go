package suggest

import (
	"encoding/json"
	"testing"
)

func FuzzRepairJSON(f *testing.F) {
	for _, seed := range []string{`{path:'a',}`, `"{\"a\":1}"`, "```json\n{“a”: [http://h, 1]\n```", `t(a="b", c=1)`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		_, called := splitFunctionCall(typed)
		for _, repaired := range []string{repairJSON(typed), called} {
			if repaired != "" && (!json.Valid([]byte(repaired)) || repaired[0] != '{') {
				t.Fatalf("would suggest %s", repaired)
			}
		}
	})
}
