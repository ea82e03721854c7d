//go:build unix && released

package acceptance

import "strings"

// intendedChanges lists what differs from the first release on purpose: an addition, or a wrong result that was
// corrected. Each replaces one exact text in what the release promised, so any other difference still fails.
var intendedChanges = []struct{ before, after string }{
	// The call tool of the gateway and of chat takes three more optional parameters.
	{
		"properties: {arguments: {additionalProperties: True, type: String}, tool: {",
		"properties: {arguments: {additionalProperties: True, type: String}, " +
			"grep: {description: String, type: String}, jq: {description: String, type: String}, " +
			"lines: {description: String, type: String}, tool: {",
	},
	// The demo gives its list no time to live, and a gateway may not give more than its server did.
	{
		`"name":"search_documents"}],"resultType":"complete","ttlMs":60000,`,
		`"name":"search_documents"}],"resultType":"complete","ttlMs":0,`,
	},
	// --each refused an indented object, and now makes its call.
	{
		"exit 1 [Error [INVALID_JSON_ARGUMENTS] Error [INVALID_JSON_ARGUMENTS]]\n[calls]\n[stdout]\n" +
			`{"error":(INVALID_JSON_ARGUMENTS with ["code","message","details","suggestion"]),"line":1}` + "\n",
		"exit 0 []\n[calls]\n" + `a tools/call echo {"message":"one"}` + "\n[stdout]\n" +
			`{"content":[{"text":"one","type":"text"}]}` + "\n",
	},
}

// withIntendedChanges returns what this checkout must give, for what a release promised.
func withIntendedChanges(promised string) string {
	for _, change := range intendedChanges {
		promised = strings.Replace(promised, change.before, change.after, 1)
	}
	return promised
}
