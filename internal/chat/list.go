package chat

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"mcp-cli/internal/rawjson"
)

const (
	maxListWait  = 5 * time.Second
	maxListBytes = 16 << 20
)

// List returns the models at the endpoint, by names that lead there under the same settings.
func (m *Model) List(ctx context.Context) (names []string, _ error) {
	body, err := m.getList(ctx)
	if err != nil {
		return nil, m.explain(ctx, err)
	}
	for _, name := range rawjson.Strings(rawjson.Get(body, "data.#.id")) {
		prefix := m.prefix
		if provider, _ := splitProvider(name); provider != "" && m.followsPrefix {
			prefix = cmp.Or(prefix, ollama+"/") // The name of its author would pass for a provider.
		}
		names = append(names, prefix+name)
	}
	return names, nil
}

func (m *Model) getList(ctx context.Context) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, maxListWait)
	defer cancel()
	address := *m.url
	address.Path = strings.TrimSuffix(address.Path, completionsPath) + "/models"
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := m.send(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxListBytes))
	switch {
	case err != nil:
		return nil, err
	case response.StatusCode/100 != 2:
		return nil, newEndpointError(response.StatusCode, response.Header, body)
	case rawjson.Check("", body) != nil:
		return nil, errors.New("its answer is no list of models")
	}
	return body, nil
}
