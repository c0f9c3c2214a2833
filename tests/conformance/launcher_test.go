package conformance

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/grafana/grafana-plugin-sdk-go/genproto/pluginv2"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

var carriedNode = filepath.Join(appFolder, "node/bin/node")

// withoutNode is the plugin's folder again, but for its Node. It gives the folder, and where Node belongs in it.
func withoutNode(t *testing.T) (folder, node string) {
	folder = t.TempDir()
	entries, err := os.ReadDir(appFolder)
	require.NoError(t, err)
	for _, entry := range entries {
		if entry.Name() != "node" {
			require.NoError(t, os.Symlink(filepath.Join(appFolder, entry.Name()), filepath.Join(folder, entry.Name())))
		}
	}
	return folder, filepath.Join(folder, "node/bin/node")
}

func writeProgram(t *testing.T, path string, content []byte) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, content, 0o755))
	return path
}

var oldNode = []byte("#!/bin/sh\necho v18.20.4\n")

func requireLoggedError(t *testing.T, p *process, pattern string) {
	t.Helper()
	waitFor(t, "Grafana has logged an error", time.Minute, func() bool { return strings.Contains(p.log.String(), "[ERROR]") })
	require.Regexp(t, `\[ERROR\].*`+pattern, p.log.String())
}

func TestTheZipRunsOnItsOwnNode(t *testing.T) {
	version, err := exec.Command(carriedNode, "--version").Output()
	require.NoError(t, err)
	require.Equal(t, "v"+os.Getenv("WEIR_NODE_VERSION")+"\n", string(version))
	license, err := os.ReadFile(filepath.Join(appFolder, "node/LICENSE"))
	require.NoError(t, err)
	require.Contains(t, string(license), "Copyright Node.js contributors")

	w := launchWeir(t)
	carried, err := os.Stat(carriedNode)
	require.NoError(t, err)
	for _, p := range []*process{w.app, w.dataSource} {
		line, err := exec.Command("ps", "-ww", "-o", "args=", "-p", fmt.Sprint(p.command.Process.Pid)).Output()
		require.NoError(t, err)
		program, err := os.Stat(strings.Fields(string(line))[0])
		require.NoError(t, err)
		require.True(t, os.SameFile(carried, program), "%s", line)
	}
}

func TestNodePathOverridesIt(t *testing.T) {
	folder, node := withoutNode(t)
	writeProgram(t, node, oldNode)
	requireHealthy(t, launch(t, folder, append(freshSettings(t), "GF_PLUGIN_NODE_PATH="+carriedNode)...))
}

func TestALostRunBitIsPutBack(t *testing.T) {
	folder, node := withoutNode(t)
	require.NoError(t, os.CopyFS(filepath.Join(folder, "node"), os.DirFS(filepath.Join(appFolder, "node"))))
	require.NoError(t, os.Chmod(node, 0o644))
	requireHealthy(t, launch(t, folder, freshSettings(t)...))
}

// A failed handshake would stop a Grafana that provisions the app. `launch` fails the test on one.
func TestWithNoNodeThatRunsTheHandshakeSucceedsAndTheLogSaysWhy(t *testing.T) {
	program, err := os.ReadFile("/bin/true")
	require.NoError(t, err)
	const machineOffset = 18 // in an ELF header
	otherProcessor := bytes.Clone(program)
	copy(otherProcessor[machineOffset:], "\xfe\xff")
	otherLoader := bytes.Replace(program, []byte("/ld-"), []byte("/no-"), 1)
	own := "own Node, for " + runtime.GOOS + "_" + runtime.GOARCH + ", "

	for _, c := range []struct {
		name, nodePath string
		node           []byte
		cause          string
	}{
		{"no Node", "", nil, own + "is missing"},
		{"another processor", "", otherProcessor, own + "does not run on this .* machine: .*format error"},
		{"another C library", "", otherLoader, own + "does not run on this .* machine: .*not found.*C library"},
		{"an old Node", "", oldNode, own + "is Node v18.20.4, and Weir needs 20 or later"},
		{"a wrong node_path too", "/no/\"such\"\\\tnode", nil, "node_path, /no/'such'/ node, does not run"},
	} {
		t.Run(c.name, func(t *testing.T) {
			folder, node := withoutNode(t)
			if c.node != nil {
				writeProgram(t, node, c.node)
			}
			p := launch(t, folder, "GF_PLUGIN_NODE_PATH="+c.nodePath)

			requireLoggedError(t, p, c.cause+`.*\[plugin.weir-aggregation-app\] in grafana.ini`)
			_, err := p.diagnostics.CheckHealth(deadline(t), &pluginv2.CheckHealthRequest{})
			require.Equal(t, codes.Unavailable, status.Code(err))
			require.False(t, p.client.Exited())
			p.client.Kill()
			require.False(t, running(p.command.Process.Pid))
		})
	}
}

func TestEveryPlatformHasALauncher(t *testing.T) {
	for _, folder := range []string{appFolder, dataSourceFolder} {
		for _, platform := range []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"} {
			_, err := exec.LookPath(filepath.Join(folder, "weir_"+platform))
			require.NoError(t, err)
		}
	}
}

func TestAWrongSettingOfNodeIsToldOnThePages(t *testing.T) {
	for setting, cause := range map[string]string{
		"NODE_PATH=/no/such/node": "node_path, /no/such/node, does not run",
		"NODE_PATH=/bin/echo":     "node_path, /bin/echo, is not Node",
		"NODE_PATH=" + writeProgram(t, filepath.Join(t.TempDir(), "old node"), oldNode): "is Node v18.20.4",
		"HEAP_MB=4G":                        "heap_mb must be a number of MiB from 128 to 999999, not 4G",
		"HEAP_MB=4":                         "heap_mb must be",
		"CA_FILE=/no/such.pem":              "ca_file must be .* not /no/such.pem",
		"CA_FILE=" + appFolder + "/LICENSE": "ca_file must be",
	} {
		p := launch(t, dataSourceFolder, append(freshSettings(t), "GF_PLUGIN_"+setting)...)
		told := cause + `.*\[plugin.weir-aggregation-datasource\] in grafana.ini`

		health := p.health(t, admin)
		require.Equal(t, backend.HealthStatusError, health.Status)
		require.Regexp(t, told, health.Message)
		require.Regexp(t, told, p.resource(t, admin, call{method: "GET", url: "v1/status"}).json(t)["detail"])
		require.Regexp(t, told, p.query(t, admin, time.Hour, basketTotals).Error)
		requireLoggedError(t, p, told)
		p.client.Kill()
	}
}
