package config

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

func (r *entryReader) readOAuth() {
	if r.key("oauth").IsBool() { // Some clients use it as a switch. Here signing in is always possible.
		return
	}
	object, present := r.value("oauth", "an object", gjson.Result.IsObject)
	if !present {
		return
	}
	defer r.enter("oauth", object)()
	oauth := OAuth{
		ClientID:          r.text("clientId"),
		ClientSecret:      r.text("clientSecret"),
		ClientMetadataURL: r.text("clientMetadataUrl"),
		Scopes:            strings.Fields(strings.Join(r.oneOrMore("scopes"), " ")),
		CallbackPort:      r.port("callbackPort"),
		GrantType:         r.literal("grantType"),
		RedirectURI:       r.text("redirectUri"),
		Issuer:            r.text("issuer"),
		AuthorizeParams:   r.stringMap("authorizeParams"),
	}
	r.boolean("assumePkce", &oauth.AssumePKCE)
	isName := func(value gjson.Result) bool { return value.Type == gjson.String || value.IsBool() }
	resource, _ := r.value("resource", "a string or false", isName)
	oauth.Resource = r.expand(resource.Str)
	oauth.OmitResource = resource.Type == gjson.False
	switch oauth.GrantType {
	case "", "authorization_code":
	case "client_credentials":
		if oauth.ClientID == "" || oauth.ClientSecret == "" {
			r.fail(`client_credentials needs a "clientId" and a "clientSecret"`)
		}
	default:
		r.fail(`"grantType" must be authorization_code or client_credentials`)
	}
	r.server.OAuth = oauth
}

// port returns 0 if the key is absent.
func (r *entryReader) port(key string) int {
	value := r.key(key)
	if value.Type == gjson.Null {
		return 0
	}
	port, err := strconv.ParseUint(r.expand(value.String()), 10, 16)
	if err != nil {
		r.fail("%q must be a port's number", key)
	}
	return int(port)
}
