package conformance

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/stretchr/testify/require"
)

const asParent = "be-the-parent"

func TestMain(m *testing.M) {
	if appFolder == "" {
		log.Fatal("run this with `npm run test:conformance`")
	}
	if len(os.Args) > 2 && os.Args[1] == asParent {
		beTheParent(os.Args[2], os.Args[3:])
		return
	}
	m.Run()
}

func TestManifests(t *testing.T) {
	app, err := readJSON[pluginManifest](filepath.Join(appFolder, "plugin.json"))
	require.NoError(t, err)
	require.Equal(t, filepath.Base(appFolder), app.ID)
	require.True(t, app.AutoEnabled)
	require.NotEmpty(t, app.Info.Screenshots)
	for _, screenshot := range app.Info.Screenshots {
		require.FileExists(t, filepath.Join(appFolder, screenshot.Path))
	}
	require.Contains(t, app.Includes, struct{ Type, Path string }{"datasource", "datasource/plugin.json"})
	dataSource, err := readJSON[pluginManifest](filepath.Join(dataSourceFolder, "plugin.json"))
	require.NoError(t, err)
	require.True(t, dataSource.Alerting && dataSource.Metrics)

	for folder, manifest := range map[string]pluginManifest{appFolder: app, dataSourceFolder: dataSource} {
		require.True(t, manifest.Backend)
		require.Equal(t, "weir-aggregation-"+manifest.Type, manifest.ID)
		require.Regexp(t, `^\d+\.\d+\.\d+`, manifest.Info.Version)
		for _, file := range []string{"module.js", "README.md", "CHANGELOG.md", manifest.Info.Logos.Small, manifest.Info.Logos.Large} {
			require.FileExists(t, filepath.Join(folder, file))
		}
	}
}

// With no settings the engine opens its default port, so nothing else may hold 7464.
func TestAnEmptyEnvironmentIsEnough(t *testing.T) {
	w := &weir{dataSource: launch(t, dataSourceFolder)}
	w.launchApp(t)
	require.NoError(t, w.app.protocol.Ping())
	require.NoError(t, w.dataSource.protocol.Ping())
	requireHealthy(t, w.dataSource)
	w.openShop(t)
	w.requireShopIntact(t)

	dataDir, err := os.Stat(filepath.Join(appFolder, "../../weir"))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), dataDir.Mode().Perm())
	channelDir, err := os.Stat(filepath.Dir(w.app.client.ReattachConfig().Addr.String()))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), channelDir.Mode().Perm())
}

func TestStopping(t *testing.T) {
	signal := func(signal syscall.Signal) func(*testing.T, *process) {
		return func(t *testing.T, p *process) { require.NoError(t, p.command.Process.Signal(signal)) }
	}
	for _, c := range []struct {
		name     string
		stop     func(*testing.T, *process)
		exitCode int
	}{
		{"Shutdown", func(_ *testing.T, p *process) { p.client.Kill() }, 0},
		{"SIGTERM", signal(syscall.SIGTERM), 0},
		{"SIGINT", signal(syscall.SIGINT), 0},
		{"kill -9", signal(syscall.SIGKILL), -1},
	} {
		t.Run(c.name+" loses no session", func(t *testing.T) {
			w := launchWeir(t)
			w.openShop(t)
			w.requireShopIntact(t)
			end := func(p *process) {
				channelDir := filepath.Dir(p.client.ReattachConfig().Addr.String())
				c.stop(t, p)
				waitFor(t, "the backend has exited", time.Minute, p.client.Exited)
				require.Equal(t, c.exitCode, p.command.ProcessState.ExitCode())
				if c.exitCode == 0 {
					require.NoDirExists(t, channelDir)
				}
			}

			end(w.app)
			w.launchApp(t)
			w.requireShopIntact(t)
			end(w.dataSource)
		})
	}
}

func TestAFailedStartIsReportedAndRetried(t *testing.T) {
	w := launchWeir(t)
	w.openShop(t)

	second := launch(t, appFolder, w.settings...)
	health := second.health(t, admin)
	require.Equal(t, backend.HealthStatusError, health.Status)
	require.Regexp(t, `could not start: Another Weir engine`, health.Message)
	require.Equal(t, 503, second.resource(t, admin, call{method: "GET", url: shopURL}).status)
	waitFor(t, "Grafana has logged the cause as an error", time.Minute, func() bool {
		return strings.Contains(second.log.String(), "[ERROR]") && strings.Contains(second.log.String(), "could not start")
	})

	w.app.client.Kill()
	waitFor(t, "the second has taken over", time.Minute, func() bool {
		return second.health(t, admin).Status == backend.HealthStatusOk
	})
	w.requireShopIntact(t)
}

func TestABackendEndsWhenGrafanaDies(t *testing.T) {
	for _, folder := range []string{appFolder, dataSourceFolder} {
		settings := freshSettings(t)
		parent := exec.CommandContext(t.Context(), os.Args[0], append([]string{asParent, folder}, settings...)...)
		_, err := parent.StdinPipe()
		require.NoError(t, err)
		output, err := parent.StdoutPipe()
		require.NoError(t, err)
		require.NoError(t, parent.Start())
		line, err := bufio.NewReader(output).ReadString('\n')
		require.NoError(t, err)
		pid, err := strconv.Atoi(strings.TrimSpace(line))
		require.NoError(t, err)
		require.True(t, running(pid))
		t.Cleanup(func() {
			if t.Failed() && running(pid) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		})

		require.NoError(t, parent.Process.Kill())
		require.Error(t, parent.Wait())
		waitFor(t, "the orphan has ended", time.Minute, func() bool { return !running(pid) })
		requireHealthy(t, launch(t, appFolder, settings...))
	}
}

// beTheParent stands for a Grafana that is about to crash: it starts a backend, prints its id and waits.
func beTheParent(folder string, settings []string) {
	p, err := start(folder, settings...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(p.command.Process.Pid)
	_, _ = io.Copy(io.Discard, os.Stdin)
}

// running is false for a zombie, which an orphan stays in a container with no init.
func running(pid int) bool {
	state, err := exec.Command("ps", "-o", "state=", "-p", strconv.Itoa(pid)).Output()
	return err == nil && !strings.HasPrefix(strings.TrimSpace(string(state)), "Z")
}
