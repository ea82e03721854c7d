package openapi

import (
	"testing"

	"github.com/tidwall/gjson"
)

// The rows are the "Style Examples" of OpenAPI 3.1.2.
func TestStyles(t *testing.T) {
	values := [...]string{`""`, `"blue"`, `["blue","black","brown"]`, `{"R":100,"G":200,"B":150}`}
	const undefined = "n/a"
	for _, row := range []struct {
		in, style string
		explode   bool
		want      [len(values)]string
	}{
		{"path", "matrix", false, [...]string{
			";color", ";color=blue", ";color=blue,black,brown", ";color=R,100,G,200,B,150",
		}},
		{"path", "matrix", true, [...]string{
			";color", ";color=blue", ";color=blue;color=black;color=brown", ";R=100;G=200;B=150",
		}},
		{"path", "label", false, [...]string{".", ".blue", ".blue,black,brown", ".R,100,G,200,B,150"}},
		{"path", "label", true, [...]string{".", ".blue", ".blue.black.brown", ".R=100.G=200.B=150"}},
		{"path", "simple", false, [...]string{"", "blue", "blue,black,brown", "R,100,G,200,B,150"}},
		{"path", "simple", true, [...]string{"", "blue", "blue,black,brown", "R=100,G=200,B=150"}},
		{"header", "simple", false, [...]string{"", "blue", "blue,black,brown", "R,100,G,200,B,150"}},
		{"header", "simple", true, [...]string{"", "blue", "blue,black,brown", "R=100,G=200,B=150"}},
		{"query", "form", false, [...]string{
			"color=", "color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150",
		}},
		{"query", "form", true, [...]string{
			"color=", "color=blue", "color=blue&color=black&color=brown", "R=100&G=200&B=150",
		}},
		{"cookie", "form", true, [...]string{
			"color=", "color=blue", "color=blue; color=black; color=brown", "R=100; G=200; B=150",
		}},
		{"query", "spaceDelimited", false, [...]string{
			undefined, undefined, "color=blue%20black%20brown", "color=R%20100%20G%20200%20B%20150",
		}},
		{"query", "pipeDelimited", false, [...]string{
			undefined, undefined, "color=blue%7Cblack%7Cbrown", "color=R%7C100%7CG%7C200%7CB%7C150",
		}},
		{"query", "deepObject", true, [...]string{
			undefined, undefined, undefined, "color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150",
		}},
	} {
		p := parameter{Name: "color", In: row.in, Style: row.style, Explode: row.explode}
		for i, want := range row.want {
			if got := p.serialize(gjson.Parse(values[i])); got != want && want != undefined {
				t.Errorf("%+v spells %s as %q, want %q", p, values[i], got, want)
			}
		}
	}
}
