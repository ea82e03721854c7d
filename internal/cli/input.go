package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"

	"mcp-cli/internal/cli/term"
	"mcp-cli/internal/fault"
	"mcp-cli/internal/schema"
	"mcp-cli/internal/text"
	"mcp-cli/internal/toolbox"
	"mcp-cli/internal/wire"
)

// input reads stdin, and the files that a command line names. It reads each only once, since a pipe can be read
// only once and a call may be planned twice.
type input struct {
	console *term.Console
	read    map[inputKey]inputContent
	// isReplay is set if nothing is read that has not been already.
	isReplay bool
	// isConfined is set under --agent, which may not read every file.
	isConfined bool
}

// inputKey names something that was read.
type inputKey struct {
	// path is - for stdin.
	path string
	// isUnasked is set for a stdin that the command line does not name.
	isBinary, isUnasked bool
}

type inputContent struct {
	data []byte
	err  error
}

func newInput(console *term.Console) *input {
	return &input{console: console, read: map[inputKey]inputContent{}}
}

// errNotRead ends the check of a suggestion at a file that the command itself did not read.
var errNotRead = errors.New("not read")

// replay returns an input that only repeats what was read. It leaves out large files, to keep suggestions quick.
func (in *input) replay() *input {
	const maxSize = 1 << 20
	read := maps.Clone(in.read)
	maps.DeleteFunc(read, func(_ inputKey, content inputContent) bool { return len(content.data) > maxSize })
	return &input{read: read, isReplay: true}
}

func (in *input) once(key inputKey, read func() ([]byte, error)) ([]byte, error) {
	content, found := in.read[key]
	if !found {
		if in.isReplay {
			return nil, errNotRead
		}
		content.data, content.err = read()
		in.read[key] = content
	}
	return content.data, content.err
}

// readText returns the text of a file, or of stdin for -.
func (in *input) readText(ctx context.Context, path string) ([]byte, error) {
	return in.readFile(ctx, inputKey{path: path}, readAllText)
}

// readAsURL returns the exact bytes of a file, as a data: URL.
func (in *input) readAsURL(ctx context.Context, path string) ([]byte, error) {
	data, err := in.readFile(ctx, inputKey{path: path, isBinary: true}, readAllBytes)
	return []byte(schema.FileURL(path, data)), err
}

func (in *input) readFile(
	ctx context.Context, key inputKey, readAll func(source io.Reader, name string) ([]byte, error),
) ([]byte, error) {
	return in.once(key, func() ([]byte, error) {
		return term.Await(ctx, func() ([]byte, error) {
			if key.path == "-" {
				return readAll(in.console.In, "stdin")
			}
			open := os.Open
			if in.isConfined {
				open = openForAgent
			}
			file, err := open(key.path)
			if toolbox.IsRefusal(err) {
				return nil, err
			} else if err != nil {
				return nil, cannotRead(key.path, err)
			}
			defer file.Close()
			return readAll(file, key.path)
		})
	})
}

func readAllText(source io.Reader, name string) ([]byte, error) {
	return readAllBytes(text.Decoded(source), name)
}

func readAllBytes(source io.Reader, name string) ([]byte, error) {
	data, err := wire.ReadAll(source, 0, name)
	if err != nil && !fault.Is(err, fault.TooLarge) {
		return nil, cannotRead(name, err)
	}
	return data, err
}

func cannotRead(name string, err error) error {
	return fault.New(fault.Usage, "cannot read %s: %v", name, fault.Reason(err))
}
