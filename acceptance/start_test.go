//go:build unix

package acceptance

import (
	"os/exec"
	"regexp"
	"strconv"
	"testing"
)

// initAllocations has a bound for each package that allocates much in its init, about a fifth above today's count.
var initAllocations = map[string]int{
	"encoding/gob": 440,
	"github.com/google/jsonschema-go/jsonschema": 360,
	"github.com/itchyny/gojq":                    2700,
	"github.com/joho/godotenv":                   90,
	"github.com/modelcontextprotocol/go-sdk/mcp": 250,
	"go.yaml.in/yaml/v3":                         330,
}

const (
	// maxOtherInit bounds the allocations of any other package, and maxOtherInits those of all others together.
	maxOtherInit  = 64
	maxOtherInits = 400
	maxInitBytes  = 500_000
)

// TestStartAllocatesLittle fails when a dependency, or a table of ours, adds work to every command's start.
func TestStartAllocatesLittle(t *testing.T) {
	if racing() {
		t.Skip("the race detector changes what is allocated")
	}
	version := exec.Command("mcp-cli", "--version")
	version.Env = []string{"GODEBUG=inittrace=1", "HOME=" + t.TempDir()}
	trace, err := version.CombinedOutput()
	inits := regexp.MustCompile(`(?m)^init (\S+) .* (\d+) bytes, (\d+) allocs$`).FindAllStringSubmatch(string(trace), -1)
	if err != nil || len(inits) < len(initAllocations) {
		t.Fatalf("%v:\n%s", err, trace)
	}
	var allBytes, otherAllocations int
	for _, init := range inits {
		bytes, _ := strconv.Atoi(init[2])
		allocations, _ := strconv.Atoi(init[3])
		allBytes += bytes
		bound, isListed := initAllocations[init[1]]
		if !isListed {
			bound = maxOtherInit
			otherAllocations += allocations
		}
		if allocations > bound {
			t.Errorf("the init of %s allocates %d times, want at most %d", init[1], allocations, bound)
		}
	}
	if otherAllocations > maxOtherInits {
		t.Errorf("the small inits allocate %d times in all, want at most %d", otherAllocations, maxOtherInits)
	}
	if allBytes > maxInitBytes {
		t.Errorf("all inits allocate %d bytes, want at most %d", allBytes, maxInitBytes)
	}
}
