package config

import (
	"context"
	"strings"

	configfile "mcp-cli/internal/config/file"
)

// Credential is a secret that is read each time that a token is asked for, and at no other time. So one that is
// replaced every few minutes stays fresh in a relay or a gateway. The zero value is a key that is not set.
type Credential struct {
	// File is the absolute path in a value that is one ${file:…}.
	File string
	// Text is any other value, with a placeholder for each of Commands.
	Text     string
	Commands *SecretCommands
}

// IsSet reports whether the entry has the credential.
func (c Credential) IsSet() bool { return c.File != "" || c.Text != "" }

// Source returns a text that differs for credentials from different places. It may hold the secret.
func (c Credential) Source() string {
	if c.Commands != nil {
		return c.Commands.Dir + "\x00" + c.Text
	}
	return c.File + c.Text
}

func (r *entryReader) credential(key string) Credential {
	written := r.literal(key)
	rest, isFile := strings.CutPrefix(written, "${file:")
	if isFile && rest != "" && referenceLength(rest) == len(rest)-1 {
		return Credential{File: r.absolute(strings.TrimSuffix(rest, "}"))}
	}
	others := r.server.Commands
	r.server.Commands = nil
	credential := Credential{Text: r.expand(written)}
	credential.Commands, r.server.Commands = r.server.Commands, others
	if written != "" && !credential.IsSet() {
		r.fail("%q is empty", key)
	}
	return credential
}

// ReadCredential returns what one of the server's credentials is now, trimmed.
func (s *Server) ReadCredential(ctx context.Context, c Credential) (string, error) {
	if c.File != "" {
		data, err := configfile.ReadText(c.File)
		return strings.TrimSpace(string(data)), err
	}
	if c.Commands == nil {
		return strings.TrimSpace(c.Text), nil
	}
	fresh := *s
	fresh.Commands = &SecretCommands{Argv: c.Commands.Argv, Dir: c.Commands.Dir}
	if err := fresh.runCommands(ctx); err != nil {
		return "", err
	}
	return fresh.Reveal(c.Text), nil
}
