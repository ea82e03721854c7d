//go:build unix && slow

package acceptance

import "testing"

// TestLarge sends large messages over every transport, in each era.
func TestLarge(t *testing.T) { runOnEach(t, "testdata/script/large", eras) }
