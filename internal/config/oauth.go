package config

import (
	"net/url"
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

		PrivateKey:              r.credential("privateKey"),
		KeyID:                   r.text("keyId"),
		SigningAlgorithm:        r.text("signingAlgorithm"),
		ClientAssertionAudience: r.text("clientAssertionAudience"),
		WorkloadToken:           r.credential("workloadToken"),
		IdentityProvider:        r.identityProvider(),
	}
	r.boolean("dpop", &oauth.DPoP)
	r.boolean("assumePkce", &oauth.AssumePKCE)
	isName := func(value gjson.Result) bool { return value.Type == gjson.String || value.IsBool() }
	resource, _ := r.value("resource", "a string or false", isName)
	oauth.Resource = r.expand(resource.Str)
	oauth.OmitResource = resource.Type == gjson.False
	r.checkOAuth(oauth)
	r.server.OAuth = oauth
}

// checkOAuth fails if the keys do not go together.
func (r *entryReader) checkOAuth(oauth OAuth) {
	hasClient := oauth.ClientID != "" || oauth.ClientMetadataURL != ""
	hasKey, hasProvider := oauth.PrivateKey.IsSet(), oauth.IdentityProvider != nil
	isWorkload, isClientGrant := oauth.WorkloadToken.IsSet(), oauth.GrantType == "client_credentials"
	switch {
	case isWorkload && hasProvider, oauth.GrantType != "" && (isWorkload || hasProvider):
		r.fail(`"grantType", "workloadToken" and "identityProvider" each say how to sign in; keep one`)
	case oauth.GrantType != "" && oauth.GrantType != "authorization_code" && !isClientGrant:
		r.fail(`"grantType" must be authorization_code or client_credentials`)
	case isClientGrant && (oauth.ClientID == "" || oauth.ClientSecret == "" && !hasKey):
		r.fail(`client_credentials needs a "clientId" and a "clientSecret" or "privateKey"`)
	case hasKey && oauth.ClientSecret != "":
		r.fail(`has both "clientSecret" and "privateKey"; keep one`)
	case hasKey && !hasClient:
		r.fail(`"privateKey" needs a "clientId" or a "clientMetadataUrl"`)
	case hasProvider && !hasClient:
		r.fail(`"identityProvider" needs a "clientId" or a "clientMetadataUrl" beside it, for the server's own issuer`)
	}
}

func (r *entryReader) identityProvider() *IdentityProvider {
	object, present := r.value("identityProvider", "an object", gjson.Result.IsObject)
	if !present {
		return nil
	}
	defer r.enter("identityProvider", object)()
	provider := &IdentityProvider{
		Issuer:       r.text("issuer"),
		ClientID:     r.text("clientId"),
		ClientSecret: r.text("clientSecret"),
		IDToken:      r.credential("idToken"),
	}
	if address, err := url.Parse(provider.Issuer); err != nil || address.Host == "" || provider.ClientID == "" {
		r.fail(`"identityProvider" needs an "issuer", which is a URL, and a "clientId"`)
	}
	return provider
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
