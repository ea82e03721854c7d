package rawjson

import (
	"slices"
	"strings"
	"testing"
)

func TestDeepValuesAreNotIndented(t *testing.T) {
	for depth, wantLines := range map[int]int{100: 201, 101: 1, MaxDepth: 1} {
		value := strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth)
		got := string(Indent([]byte(value), nil))
		lines := strings.Count(got, "\n")
		if lines != wantLines || strings.Join(strings.Fields(got), "") != value {
			t.Errorf("%d levels took %d lines, want %d and the same value", depth, lines, wantLines)
		}
	}
}

func TestWithAllKeepsPlaces(t *testing.T) {
	got := Members([]byte(`{"a":1,"b":2}`)).WithAll(Members([]byte(`{"c":3,"a":4,"c":5}`))).JSON()
	if string(got) != `{"a":4,"b":2,"c":5}` {
		t.Errorf("got %s", got)
	}
}

func TestPointers(t *testing.T) {
	document := &Document{Root: Parse([]byte(`{"a/~":[1,{"":2}]}`))}
	for pointer, want := range map[string]string{
		"": document.Root.Raw, "/a~1~0/0": "1", "/a~1~0/1/": "2", "/a~1~0/2": "", "/a~1~0/0/x": "", "a": "",
	} {
		if got := document.At(pointer).Raw; got != want {
			t.Errorf("%q gave %q, want %q", pointer, got, want)
		}
	}
}

func TestCheckSaysWhereJSONEnds(t *testing.T) {
	for data, want := range map[string]string{
		"":          "line 1, column 1: unexpected end of JSON input",
		"{\n\"a\":": "line 2, column 5: unexpected end of JSON input",
		`{"a":}`:    "line 1, column 6: invalid character '}' looking for beginning of value",
		`{}x`:       "line 1, column 3: invalid character 'x' after top-level value",
	} {
		if err := Check("", []byte(data)); err == nil || err.Error() != want {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
	}
}

func TestDepthIsTheSameInAnyPieces(t *testing.T) {
	const text = `{"a\\":["[[\n\"[{\\\"",[],{"b":"\\"}],"c":[]}`
	for size := 1; size <= len(text); size++ {
		var meter DepthMeter
		for piece := range slices.Chunk([]byte(text), size) {
			meter.Scan(piece)
		}
		if meter.Max != 3 {
			t.Errorf("pieces of %d bytes gave %d levels, want 3", size, meter.Max)
		}
	}
}
