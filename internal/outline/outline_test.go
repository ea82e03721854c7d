package outline

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
)

func repeated(count int, format string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(1000+i))
	}
	return strings.Join(parts, ",")
}

func TestOf(t *testing.T) {
	for value, want := range map[string]string{
		`[]`:                   `. []`,
		`12345678901234567890`: `. number 12345678901234567890`,
		`{"n":2,"rows":[{"s":"on","a b":null},{"s":"off"}]}`: `. {.n: number 2, .rows: list(2) of object}` + "\n" +
			`.rows[] {.s: string "on"|"off", ."a b"?: null}`,
		`{"body":"{\"k\":[{\"v\":true}]}"}`: `. {.body: JSON string (fromjson: object)}` + "\n" +
			`.body|fromjson {.k: list(1) of object}` + "\n" + `.body|fromjson|.k[] {.v: boolean true}`,
		`[[1,"a"],[2,"b"]]`: `. list(2) of list(2) of string or number, like [1,"a"]`,
		`{"log":"` + strings.Repeat(`x\n`, 50) + `"}`: `. {.log: string(100, 50 lines) "` +
			strings.Repeat(`x\n`, 30) + `…"}`,
	} {
		if _, got, _ := strings.Cut(Of("it", value), "\n"); got != want+"\n" {
			t.Errorf("%s:\n got %swant %s", value, got, want)
		}
	}
}

func TestMapsAreMerged(t *testing.T) {
	got := Of("it", `{"users":{`+repeated(5000, `"u#":{"age":#}`)+`}}`)
	for _, want := range []string{`.users: map(5000) from "u1000"|`, "\n.users[] {.age: number 1000|…}\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestAWideRecordKeepsItsNames(t *testing.T) {
	got := Of("it", `[{`+repeated(90, `"f#":"some long value of #"`)+`,"last":1}]`)
	if !strings.Contains(got, ".f1000") || !strings.Contains(got, ".last") {
		t.Error(got)
	}
}

func TestTypesHaveNoValues(t *testing.T) {
	got := Types(`{"n":41,"ok":true,"rows":[{"s":"secret"}],"by":{"ann@example.com":{"age":7}},"j":"[\"secret\"]"}`)
	want := ". {.n: number, .ok: boolean, .rows: list of object, .by: map of object, " +
		".j: JSON string (fromjson: list of string)}\n.rows[] {.s: string}\n.by[] {.age: number}\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func randomValue(r *rand.Rand, depth int) any {
	keys := []string{"a", "b", "end", "fromjson", "x-y", "", "1", `q"\(`, "é", "\n", "a.b"}
	switch kind := r.IntN(10); {
	case depth == 0 || kind == 0:
		return []any{nil, true, 7, "text", "{no", strings.Repeat("ü", 3000)}[r.IntN(6)]
	case kind == 1:
		text, _ := json.Marshal(randomValue(r, depth-1))
		return string(text)
	case kind < 5:
		list := make([]any, r.IntN(4))
		for i := range list {
			list[i] = randomValue(r, depth-1)
		}
		return list
	}
	object := map[string]any{}
	for range r.IntN(5) {
		object[keys[r.IntN(len(keys))]] = randomValue(r, depth-1)
	}
	return object
}

// outputs runs a filter, which must not fail.
func outputs(t *testing.T, filter string, value any) (all []any) {
	t.Helper()
	query, err := gojq.Parse(filter)
	if err != nil {
		t.Fatalf("%s: %v", filter, err)
	}
	for results := query.Run(value); ; {
		output, hasMore := results.Next()
		if err, isError := output.(error); isError {
			t.Fatalf("%s: %v", filter, err)
		} else if !hasMore {
			return all
		}
		all = append(all, output)
	}
}

func TestEveryPathWorksInJQ(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 6))
	for range 300 {
		value := randomValue(r, 5)
		text, _ := json.Marshal(value)
		if got := Of("it", string(text)); len(got) > MaxSize || json.Valid([]byte(got)) {
			t.Fatalf("%d bytes:\n%s", len(got), got)
		}
		if len(outputs(t, Example(string(text)), value)) != 1 {
			t.Fatalf("%s gives no one value", Example(string(text)))
		}
		for _, l := range explore(string(text), options{}) {
			if filter := shownPath(l.path) + "|objects"; l.isRecords && len(outputs(t, filter, value)) == 0 {
				t.Fatalf("%s finds nothing", filter)
			}
		}
	}
}

func TestExtremesStayWithinTheSize(t *testing.T) {
	for _, value := range []string{
		strings.Repeat("[", 9000) + strings.Repeat("]", 9000),
		strings.Repeat(`{"key":`, 9000) + "1" + strings.Repeat("}", 9000),
		`{"` + strings.Repeat("k", 5000) + `":` + strings.Repeat("9", 5000) + `}`,
		`{` + repeated(400, `"name#":1,"other#":[{"k#":"x"}]`) + `}`,
	} {
		if got := Of("it", value); len(got) > MaxSize || strings.Count(got, "\n") < 2 {
			t.Errorf("%.30s gives %d bytes:\n%s", value, len(got), got)
		}
	}
}

func TestOfText(t *testing.T) {
	log := strings.Repeat("10:00 INFO got 1\n", 40)
	for content, want := range map[string]string{
		log + "10:01 FATAL disk full\n" + log:                       "\n1:(80 such) 10:00 INFO got 1\n41:10:01 FATAL disk full\n",
		strings.Repeat("diff --git a/x.go b/x.go\n # a\n", 3):       "its 3 files:\n1:diff x.go\n3:diff x.go\n",
		"diff --git a/x b/x\n@@ -1 +1 @@\n # a\n@@ -9 +9 @@\n":      "\n2:@@ -1 +1 @@\n4:@@ -9 +9 @@\n",
		strings.Repeat("## "+strings.Repeat("ü", 300)+"\n\n", 1000): "2000 lines",
	} {
		if got := OfText("it", content); !strings.Contains(got, want) || len(got) > MaxSize {
			t.Errorf("want %q in %d bytes:\n%s", want, len(got), got)
		}
	}
}
