package cmdline

import "testing"

func TestEveryVerbAndFlagSaysWhetherAnAgentMayUseIt(t *testing.T) {
	for _, verb := range Verbs {
		if verb.agent != allowed && verb.agent != refused {
			t.Errorf("the verb %s is neither allowed nor refused under --agent", verb.Name)
		}
	}
	for _, f := range Flags {
		if f.agent == undeclared {
			t.Errorf("--%s is neither allowed nor refused under --agent", f.Long)
		}
		if f.TakesPath && f.agent == allowed && f.Long != "config" {
			t.Errorf("--%s names a file, and is allowed under --agent", f.Long)
		}
	}
}
