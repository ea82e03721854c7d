//go:build unix && realservers

package acceptance

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"mcp-cli/internal/rawjson"
)

// TestRealRegistry runs scripts on the reference registry. It needs PostgreSQL, what TestRealServers needs, and
// acceptance/testdata/registry/install.sh.
func TestRealRegistry(t *testing.T) {
	program, _ := filepath.Abs("testdata/registry/bin/registry")
	if _, err := os.Stat(program); err != nil {
		t.Fatalf("%v; run: acceptance/testdata/registry/install.sh", err)
	}
	npm, _ := filepath.Abs("testdata/npm")
	scripts, _ := filepath.Glob("testdata/script/registry/*.txtar")
	database := startPostgres(t)
	testscript.Run(t, testscript.Params{
		Files: append(scripts, "testdata/registry/npm.txtar"),
		Cmds:  commands,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "NPM="+npm, modes["direct"])
			if err := isolate(env); err != nil {
				return err
			}
			registry, err := startReferenceRegistry(program, database)
			if err == nil {
				useRegistry(env, registry, registry.address)
			}
			return err
		},
	})
}

// postgres is a cluster that listens only on a socket in its folder.
type postgres struct{ programs, dir string }

func startPostgres(t *testing.T) postgres {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps it off PATH.
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	if found == nil {
		t.Fatal("PostgreSQL's initdb is not installed")
	}
	dir, err := os.MkdirTemp("/tmp", "postgres")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	p := postgres{filepath.Dir(found[0]), dir}
	if os.Geteuid() == 0 {
		err = os.Chown(dir, nobody, nobody)
	}
	if err == nil {
		err = p.run("initdb", "--pgdata=data", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")
	}
	if err == nil {
		err = p.run("pg_ctl", "start", "--pgdata=data", "--log=log", "--options=-F -h '' -k "+dir)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := p.run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate"); err != nil {
			t.Error(err)
		}
	})
	return p
}

// nobody is the user that PostgreSQL runs as in place of root, which it refuses.
const nobody = 65534

func (p postgres) run(program string, args ...string) error {
	cmd := exec.Command(filepath.Join(p.programs, program), args...)
	cmd.Dir, cmd.Env = p.dir, []string{"LC_ALL=C"}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w\n%s", cmd, err, out)
	}
	return nil
}

// referenceRegistry is a running registry, with a token for every namespace.
type referenceRegistry struct {
	address, token string
	process        *exec.Cmd
}

// startReferenceRegistry starts an empty one on loopback, with all that would contact another host turned off.
func startReferenceRegistry(program string, p postgres) (*referenceRegistry, error) {
	database := strings.ToLower(rand.Text())
	if err := p.run("createdb", "--host="+p.dir, "--username=postgres", database); err != nil {
		return nil, err
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	_ = free.Close()
	_, key, _ := ed25519.GenerateKey(nil)
	r := &referenceRegistry{"http://" + free.Addr().String(), tokenForAll(key), exec.Command(program)}
	for _, setting := range []string{
		"DATABASE_URL=postgres://postgres@/" + database + "?host=" + p.dir, "DATABASE_MIN_CONNECTIONS=1",
		"SERVER_ADDRESS=" + free.Addr().String(), "JWT_PRIVATE_KEY=" + hex.EncodeToString(key.Seed()),
		"ENABLE_REGISTRY_VALIDATION=false", "MALWARE_CHECK_MODE=off",
	} {
		r.process.Env = append(r.process.Env, "MCP_REGISTRY_"+setting)
	}
	var log bytes.Buffer
	r.process.Stderr = &log
	if err := r.process.Start(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if err = r.send(http.MethodGet, "ping", nil); err == nil {
			return r, nil
		}
	}
	r.stop()
	return nil, fmt.Errorf("%w\n%s", err, &log)
}

// tokenForAll returns a JWT, signed with the key that the test gave its registry.
func tokenForAll(key ed25519.PrivateKey) string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"exp": %d, "auth_method": "none", "auth_method_sub": "test", "permissions": `+
		`[{"action": "publish", "resource": "*"}, {"action": "edit", "resource": "*"}]}`,
		time.Now().Add(time.Hour).Unix())
	signed := encode([]byte(`{"alg": "EdDSA", "typ": "JWT"}`)) + "." + encode(claims)
	return signed + "." + encode(ed25519.Sign(key, []byte(signed)))
}

func (r *referenceRegistry) send(method, route string, body []byte) error {
	request, err := http.NewRequest(method, r.address+"/v0.1/"+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+r.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s", route, body, answer)
	}
	return nil
}

func (r *referenceRegistry) publish(server json.RawMessage) error {
	const schema = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
	return r.send(http.MethodPost, "publish", rawjson.Members(server).With("$schema", schema).JSON())
}

func (r *referenceRegistry) setStatus(name, version, status, message string) error {
	change := rawjson.Object{}.With("status", status)
	if message != "" {
		change = change.With("statusMessage", message)
	}
	return r.send(http.MethodPatch, "servers/"+url.PathEscape(name)+"/versions/"+version+"/status", change.JSON())
}

func (r *referenceRegistry) stop() {
	_ = r.process.Process.Kill()
	_ = r.process.Wait()
}
