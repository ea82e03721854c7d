package server

import (
	"strings"

	"github.com/tidwall/gjson"
)

func listPrompts(r *request) any {
	all := entries(
		`{"name":"greet","description":"Says hello.","x-extra":9007199254740993}`,
		`{"name":"plan_trip","description":"Plans a journey.",`+
			`"arguments":[{"name":"city","description":"Where to go","required":true},{"name":"country"}]}`,
		`{"name":"chat"}`,
		`{"name":"guarded"}`,
	)
	if r.grown.Load() {
		all = append(all, entries(`{"name":"grown"}`)...)
	}
	return r.page("prompts", all)
}

func getPrompt(r *request) any {
	withText := func(text string) any {
		return object{"messages": []any{object{"role": "user", "content": object{"type": "text", "text": text}}}}
	}
	for _, value := range r.params.Get("arguments").Map() {
		if value.Type != gjson.String {
			return failure{Code: invalidParams, Message: "A prompt's arguments are strings"}
		}
	}
	switch r.params.Get("name").Str {
	case "greet", "grown":
		return withText("Say hello.")
	case "plan_trip":
		return withText("Plan " + compact(r.params.Get("arguments")))
	case "guarded":
		return r.askAll(withText, nameForm)
	case "chat":
		return verbatim(`{"messages":[{"role":"user","content":{"type":"text","text":"What is this?"}},` +
			`{"role":"user","content":{"type":"image","mimeType":"image/png","data":"iVBORw0KGgo="}},` +
			`{"role":"assistant","content":{"type":"resource","resource":{"uri":"test://readme","text":"A logo."}}}],` +
			`"x-extra":9007199254740993}`)
	}
	return failure{Code: invalidParams, Message: "Unknown prompt"}
}

// complete offers cities, of the country in the context if there is one.
func complete(r *request) any {
	ref := r.params.Get("ref")
	target := ref.Get("type").Str + " " + ref.Get("name").Str + ref.Get("uri").Str
	if target != "ref/prompt plan_trip" && target != "ref/resource test://cities/{country}/{city}" {
		return failure{Code: invalidParams, Message: "Nothing to complete"}
	}
	values := []string{}
	for _, place := range []string{"fr/Paris", "it/Parma", "it/Rome"} {
		country, city, _ := strings.Cut(place, "/")
		fitsTyped := strings.HasPrefix(city, r.params.Get("argument.value").Str)
		fitsContext := strings.HasPrefix(country, r.params.Get("context.arguments.country").Str)
		if r.params.Get("argument.name").Str == "city" && fitsTyped && fitsContext {
			values = append(values, city)
		}
	}
	return object{"completion": object{"values": values, "total": len(values), "hasMore": false}}
}
