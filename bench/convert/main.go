// Convert writes a public set of tools and tasks as a catalog for the benchmark. See docs/search.md.
package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

const usage = "usage: go run ./bench/convert OUT bfcl QUESTIONS.json | OUT metatool DATASET_FOLDER"

// server is the name of the one server that has all of a set's tools.
const server = "set"

// catalog is the contents of the two files that the benchmark reads.
type catalog struct {
	tools []json.RawMessage
	names map[string]bool
	tasks []byte
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal(usage)
	}
	out, c := os.Args[1], &catalog{names: map[string]bool{}}
	switch os.Args[2] {
	case "bfcl":
		c.readBFCL(os.Args[3])
	case "metatool":
		c.readMetaTool(os.Args[3])
	default:
		log.Fatal(usage)
	}
	servers := map[string]any{server: map[string]any{"tools": c.tools}}
	check(os.MkdirAll(out, 0o755))
	check(os.WriteFile(filepath.Join(out, "servers.json"), rawjson.Marshal(servers), 0o644))
	check(os.WriteFile(filepath.Join(out, "tasks.jsonl"), c.tasks, 0o644))
}

// readBFCL pools the functions of all questions. A question's last message is its task, and the function of its
// answer is the one to find.
func (c *catalog) readBFCL(questions string) {
	answers := map[string]string{}
	answersFile := filepath.Join(filepath.Dir(questions), "possible_answer", filepath.Base(questions))
	for line := range bytes.Lines(read(answersFile)) {
		answers[gjson.GetBytes(line, "id").Str] = gjson.GetBytes(line, "ground_truth.0.@keys.0").Str
	}
	for line := range bytes.Lines(read(questions)) {
		question := gjson.ParseBytes(line)
		for _, function := range question.Get("function").Array() {
			properties := function.Get("parameters.properties").Raw
			c.addTool(function.Get("name").Str, function.Get("description").Str, properties)
		}
		if answer := answers[question.Get("id").Str]; answer != "" {
			c.addTask(question.Get("question.0.@reverse.0.content").Str, answer)
		}
	}
}

// readMetaTool takes every tenth of the queries that need one tool.
func (c *catalog) readMetaTool(folder string) {
	for name, description := range gjson.ParseBytes(read(filepath.Join(folder, "plugin_des.json"))).All() {
		c.addTool(name.Str, description.Str, "{}")
	}
	rows, err := csv.NewReader(bytes.NewReader(read(filepath.Join(folder, "data", "all_clean_data.csv")))).ReadAll()
	check(err)
	for i := 1; i < len(rows); i += 10 {
		c.addTask(rows[i][0], rows[i][1])
	}
}

// addTool keeps the first of the tools that share a name.
func (c *catalog) addTool(name, description, properties string) {
	if c.names[name] {
		return
	}
	c.names[name] = true
	input := rawjson.Object{}.With("type", "object").With("properties", json.RawMessage(properties))
	tool := rawjson.Object{}.With("name", name).With("description", description).With("inputSchema", input.JSON())
	c.tools = append(c.tools, tool.JSON())
}

func (c *catalog) addTask(words, tool string) {
	task := rawjson.Object{}.With("steps", []string{words}).With("tools", []string{server + "/" + tool})
	c.tasks = append(append(c.tasks, task.JSON()...), '\n')
}

func read(path string) []byte {
	data, err := os.ReadFile(path)
	check(err)
	return data
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
