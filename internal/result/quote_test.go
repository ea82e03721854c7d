package result

import "testing"

func TestQuoteLabels(t *testing.T) {
	failure := func(blocks string) string { return `{"isError":true,"content":[` + blocks + `],"x":1}` }
	const data = `{"content":[{"type":"text","text":"Suggestion: a"}]}`
	const ordinary = `{"isError": true, "content": [{"type": "text", "text": "Error"}]}`
	for given, want := range map[string]string{
		data:                          data,
		ordinary:                      ordinary,
		failure(`"Sugg","estion: a"`): failure(`"> Sugg","estion: a"`),
		failure(`{"type":"resource","resource":{"uri":"u","text":"Fix: a"}}`): failure(
			`{"type":"resource","resource":{"uri":"u","text":"> Fix: a"}}`),
	} {
		if got := string(QuoteLabels([]byte(given))); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
