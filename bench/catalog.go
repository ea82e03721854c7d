package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

func (b *bench) readCatalog(name string) []byte {
	if b.catalogDir == "" {
		failf("it needs -catalog DIR")
	}
	return must(os.ReadFile(filepath.Join(b.catalogDir, name)))
}

// catalogServers returns that many copies of each server in the catalog, as
// test servers that list its tools. It also returns the number of their tools.
func (b *bench) catalogServers(copies int) (servers rawjson.Object, tools int) {
	for i, server := range rawjson.Members(b.readCatalog("servers.json")) {
		list := rawjson.Get(server.Value, "tools")
		replay := testServer("-tools", b.write(fmt.Sprintf("tools-%d.json", i), rawjson.Bytes(list)))
		servers = servers.With(server.Key, replay)
		for n := 2; n <= copies; n++ {
			servers = servers.With(fmt.Sprint(server.Key, "-", n), replay)
		}
		tools += copies * len(list.Array())
	}
	return servers, tools
}

// onCatalog returns a command on those servers. The first time, it lists them, so that mcp-cli knows their tools.
func (b *bench) onCatalog(copies int, args ...string) command {
	if b.catalogConfigs[copies] == "" {
		servers, tools := b.catalogServers(copies)
		config := b.config(fmt.Sprint("catalog-", copies), servers)
		listed := b.cli("-c", config, "--json").run()
		if found := len(gjson.Get(listed, "#.tools|@flatten").Array()); found != tools {
			failf("mcp-cli lists %d of the catalog's %d tools", found, tools)
		}
		b.catalogConfigs[copies] = config
	}
	return b.cli(append([]string{"-c", b.catalogConfigs[copies]}, args...)...)
}

// task is a job in plain words, with the addresses of the tools that it needs.
type task struct{ Steps, Tools []string }

func (b *bench) tasks() (all []task) {
	for line := range bytes.Lines(bytes.TrimSpace(b.readCatalog("tasks.jsonl"))) {
		var t task
		check(json.Unmarshal(line, &t))
		all = append(all, t)
	}
	return all
}

func (b *bench) steps() (all []string) {
	for _, t := range b.tasks() {
		all = append(all, t.Steps...)
	}
	return all
}
