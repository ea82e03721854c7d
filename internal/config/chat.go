package config

import (
	"github.com/tidwall/gjson"
)

// Chat names the model of the chat loop. All of it is optional.
type Chat struct{ Model, Provider, BaseURL, APIKey string }

// Chat returns the settings of the top-level "chat" object, and the LLM_
// variables of its envFile.
func (c *Config) Chat() (own, fromFile Chat, _ error) {
	if c.sources[0].Dialect != nil {
		return own, fromFile, nil
	}
	server := NewServer("chat")
	server.Variables = map[string]string{}
	r := &entryReader{server: server, subject: `"chat"`, entry: entry{source: c.sources[0]}, dir: c.sources[0].Dir, keys: c.sources[0].Top.Map()}
	object, _ := r.value("chat", "an object", gjson.Result.IsObject)
	r.enter("chat", object)
	r.readEnvFile()
	own = Chat{r.text("model"), r.text("provider"), r.text("baseUrl"), r.text("apiKey")}
	if r.err != nil {
		return Chat{}, Chat{}, r.err
	}
	return own, Chat{r.fromFile["LLM_MODEL"], r.fromFile["LLM_PROVIDER"], r.fromFile["LLM_BASE_URL"], r.fromFile["LLM_API_KEY"]}, nil
}
