package jobs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/adrg/xdg"
)

func TestFailedSaveSaysWhetherTheCallRan(t *testing.T) {
	original := xdg.StateHome
	t.Cleanup(func() { xdg.StateHome = original })
	xdg.StateHome = filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(xdg.StateHome, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	job, err := New("server", "tool")
	if err == nil || strings.Contains(err.Error(), "the call ran") {
		t.Errorf("before the call: %v", err)
	}
	job.Task.Status = "working"
	if err := job.Save(); err == nil || !strings.Contains(err.Error(), "the call ran") {
		t.Errorf("after the call: %v", err)
	}
}
