package config_test

import (
	"fmt"
	"log"

	"mcp-cli/config"
)

func ExampleLoad() {
	servers, err := config.Load("testdata/mcp_servers.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(servers.Names())

	files, err := servers.Server("files")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(files)
	// Output:
	// [files wiki]
	// files
}
