package text

import (
	"fmt"
	"strings"
)

// PercentEncode escapes all but the unreserved characters of RFC 3986 and those
// in allowed. If allowed has a %, escapes such as %20 stay as they are.
func PercentEncode(s, allowed string) string {
	var out []byte
	for i, c := range []byte(s) {
		isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		isAllowed := isLetter || strings.IndexByte("0123456789-._~"+allowed, c) >= 0
		if isAllowed && c == '%' {
			isAllowed = i+2 < len(s) && strings.Trim(s[i+1:i+3], "0123456789abcdefABCDEF") == ""
		}
		if isAllowed {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return string(out)
}
