package server

import (
	"encoding/json"
	"fmt"

	"mcp-cli/internal/rawjson"
)

// fullTools are added by -full. Those with the argument "until" wait for the
// journal to match it.
var fullTools = []tool{
	{
		"hold", "Waits for a line of the journal.",
		untilProperty,
		func(r *request) any { return r.afterUntil(text("released")) },
	},
	{
		"progress", "Reports three steps, or more.",
		`"steps":{"type":"integer"},"endless":{"type":"boolean"},"message":{"type":"string"},` + untilProperty,
		reportProgress,
	},
	{"log", "Logs at debug, info, warning and error.", `"data":{},` + untilProperty, logAll},
	{"grow", "Adds a resource and a prompt, and says so.", untilProperty, grow},
	{"who", "Asks for a name.", untilProperty, asks(nameForm)},
	{"colour", "Asks with a default.", "", asks(colourForm)},
	{"confirm", "Asks for consent.", "", asks(confirmation)},
	{"twice", "Asks two forms in turn.", "", asks(nameForm, colourForm)},
	{"visit", "Asks to open a URL.", "", asks(urlElicitation)},
	{"visit_first", "Fails for want of a visit, the first time.", "", requireURLFirst},
	{"sample", "Asks for a model's reply.", "", asks(sampling)},
	{"roots", "Asks for the roots.", "", asks(rootsList)},
	{"ask", "Asks what it is given.", `"method":{"type":"string"},"params":{}`, askGiven},
	{"forget_jobs", "Forgets every task.", "", forgetTasks},
}

const untilProperty = `"until":{"type":"string"}`

// afterUntil returns result once the journal matches the argument "until", if there is one.
func (r *request) afterUntil(result any) any {
	if pattern := r.arg("until").Str; pattern != "" {
		check(r.journal.awaitWhile(r.ctx, pattern))
	}
	return result
}

func reportProgress(r *request) any {
	steps := max(int(r.arg("steps").Int()), 3)
	for step := 1; step <= steps; step++ {
		params := object{"progress": step, "message": fmt.Sprint("step ", step, r.arg("message").Str)}
		if !r.arg("endless").Bool() {
			params["total"] = steps
		}
		r.progress(params)
	}
	return r.afterUntil(text("done"))
}

func logAll(r *request) any {
	r.log("debug", "opening")
	r.log("info", "opened")
	r.log("warning", object{"rows": 2})
	if data := r.arg("data"); data.Exists() {
		r.log("error", rawjson.Bytes(data))
	} else {
		r.log("error", "closed")
	}
	return r.afterUntil(text("logged"))
}

func grow(r *request) any {
	r.grown.Store(true)
	r.listChanged("resources")
	r.listChanged("prompts")
	return r.afterUntil(text("grown"))
}

// asks returns a tool that asks the questions, and whose result is their answers.
func asks(questions ...question) func(*request) any {
	return func(r *request) any {
		r.afterUntil(nil)
		return r.askAll(func(answers string) any { return text(answers) }, questions...)
	}
}

func askGiven(r *request) any {
	return asks(question{r.arg("method").Str, json.RawMessage(compact(r.arg("params")))})(r)
}

// requireURLFirst fails its first call with the error that asks to open a URL. The modern era has
// no such error, so there it asks in a round.
func requireURLFirst(r *request) any {
	switch {
	case r.isModern():
		return r.askAll(func(string) any { return text("linked") }, urlElicitation)
	case r.counter.Add(1) > 1:
		return text("linked")
	}
	data := object{"elicitations": entries(urlElicitationParams)}
	return failure{urlRequired, "This request requires more information.", data}
}
