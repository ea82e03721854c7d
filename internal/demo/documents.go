package demo

import (
	"cmp"
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"
)

//go:embed documents
var originals embed.FS

// documents are one server's editable copies. The set of names never changes.
type documents struct {
	names  []string
	mu     sync.Mutex
	bodies map[string]string
}

func loadDocuments() *documents {
	d := &documents{bodies: map[string]string{}}
	entries, _ := originals.ReadDir("documents")
	for _, entry := range entries {
		body, _ := originals.ReadFile("documents/" + entry.Name())
		d.names = append(d.names, entry.Name())
		d.bodies[entry.Name()] = string(body)
	}
	return d
}

func (d *documents) namesStartingWith(prefix string) []string {
	return slices.DeleteFunc(slices.Clone(d.names), func(name string) bool { return !strings.HasPrefix(name, prefix) })
}

func (d *documents) read(name string) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.body(name)
}

func (d *documents) body(name string) (string, error) {
	body, found := d.bodies[name]
	if !found {
		return "", fmt.Errorf("there is no document %q; choose from %s", name, strings.Join(d.names, ", "))
	}
	return body, nil
}

func (d *documents) search(query string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var hits []string
	for _, name := range d.names {
		for i, line := range strings.Split(d.bodies[name], "\n") {
			if strings.Contains(strings.ToLower(line), strings.ToLower(query)) {
				hits = append(hits, fmt.Sprintf("%s:%d: %s", name, i+1, line))
			}
		}
	}
	return cmp.Or(strings.Join(hits, "\n"), "No line matches.")
}

func (d *documents) edit(name, old, replacement string) (string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	body, err := d.body(name)
	if err != nil {
		return "", err
	}
	if count := strings.Count(body, old); count != 1 {
		return "", fmt.Errorf("%q occurs %d times in %s, and must occur once", old, count, name)
	}
	d.bodies[name] = strings.Replace(body, old, replacement, 1)
	return d.bodies[name], nil
}
