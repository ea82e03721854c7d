package text

import (
	"slices"
	"strings"
)

// IsSecretName reports whether a variable, a header or a parameter is named as secrets are.
func IsSecretName(name string) bool {
	endings := []string{
		"token", "secret", "password", "passwd", "passphrase", "credential", "credentials", "authorization", "cookie",
		"apikey", "accesskey", "secretkey", "privatekey",
	}
	squashed := Squash(name)
	hasEnding := func(ending string) bool { return strings.HasSuffix(squashed, ending) }
	if slices.ContainsFunc(endings, hasEnding) {
		return !hasEnding("pagetoken") && !hasEnding("nexttoken")
	}
	// As words of their own, these are too common in a tool's parameters.
	return slices.ContainsFunc([]string{"_KEY", "_PAT", "_PASS", "_PWD"}, func(ending string) bool {
		return strings.HasSuffix(name, ending)
	})
}
