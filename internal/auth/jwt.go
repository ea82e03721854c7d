package auth

import (
	"encoding/base64"
	"strings"

	"github.com/go-jose/go-jose/v4"
	"github.com/tidwall/gjson"

	"mcp-cli/internal/rawjson"
)

func signJWT(key jose.SigningKey, options *jose.SignerOptions, claims map[string]any) (string, error) {
	signer, err := jose.NewSigner(key, options)
	if err != nil {
		return "", err
	}
	signed, err := signer.Sign(rawjson.Marshal(claims))
	if err != nil {
		return "", err
	}
	return signed.CompactSerialize()
}

// unverifiedClaims returns what a signed JWT says, or the zero value for anything else.
func unverifiedClaims(token string) gjson.Result {
	parts := strings.Split(token, ".")
	if len(parts) != 3 || strings.ContainsAny(token, " \r\n\"") {
		return gjson.Result{}
	}
	claims, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || rawjson.Check("", claims) != nil {
		return gjson.Result{}
	}
	return rawjson.Parse(claims)
}

// audiences returns the aud claim, which is a string or a list.
func audiences(claims gjson.Result) []string {
	if audience := claims.Get("aud"); audience.Type == gjson.String {
		return []string{audience.Str}
	}
	return rawjson.Strings(claims.Get("aud"))
}
