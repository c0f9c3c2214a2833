package conformance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/stretchr/testify/require"
)

// run.ts unpacks the zip and names the folder.
var (
	appFolder        = os.Getenv("WEIR_PLUGIN_DIR")
	dataSourceFolder = filepath.Join(appFolder, "datasource")
)

type object = map[string]any

type pluginManifest struct {
	ID, Type, Executable                    string
	Backend, Alerting, Metrics, AutoEnabled bool
	Includes                                []struct{ Type, Path string }
	Info                                    struct {
		Version     string
		Logos       struct{ Small, Large string }
		Screenshots []struct{ Path string }
	}
}

// member is a signed-in user, in an organisation where nobody has saved any settings.
func member(org int64, role string) backend.PluginContext {
	return backend.PluginContext{
		OrgID:                      org,
		User:                       &backend.User{Login: "zoë the " + role, Role: role},
		AppInstanceSettings:        &backend.AppInstanceSettings{},
		DataSourceInstanceSettings: &backend.DataSourceInstanceSettings{UID: "weir", JSONData: json.RawMessage(`{}`)},
	}
}

// usingExternal is the same user, where the settings of both plugins name an external engine.
func usingExternal(who backend.PluginContext, url, token string) backend.PluginContext {
	settings := json.RawMessage(fmt.Sprintf(`{"mode":"external","url":%q}`, url))
	secrets := map[string]string{"token": token, "tokenUrl": url}
	who.AppInstanceSettings = &backend.AppInstanceSettings{JSONData: settings, DecryptedSecureJSONData: secrets}
	who.DataSourceInstanceSettings = &backend.DataSourceInstanceSettings{JSONData: settings, DecryptedSecureJSONData: secrets}
	return who
}

var (
	admin  = member(1, "Admin")
	viewer = member(1, "Viewer")
)

// weir is both backends on one data folder.
type weir struct {
	app, dataSource *process
	settings        []string
}

// freshSettings stand for a section of grafana.ini that keeps tests apart.
func freshSettings(t *testing.T) []string {
	// t.TempDir holds the test's name, which can make a socket's path too long.
	dataDir, err := os.MkdirTemp("", "weir-data-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dataDir)) })
	return []string{"GF_PLUGIN_DATA_DIR=" + dataDir, "GF_PLUGIN_PORT=0", "PLUGIN_UNIX_SOCKET_DIR=" + dataDir}
}

func launchWeir(t *testing.T, more ...string) *weir {
	t.Helper()
	w := &weir{settings: append(freshSettings(t), more...)}
	w.dataSource = launch(t, dataSourceFolder, w.settings...)
	w.launchApp(t)
	return w
}

func (w *weir) launchApp(t *testing.T) {
	t.Helper()
	w.app = launch(t, appFolder, w.settings...)
	requireHealthy(t, w.app)
}

// do calls the engine through the app as an Admin, and needs it to succeed.
func (w *weir) do(t *testing.T, method, url string, body any) object {
	t.Helper()
	c := call{method: method, url: url}
	if body != nil {
		c.body = toJSON(t, body)
	}
	a := w.app.resource(t, admin, c)
	require.Less(t, a.status, 300, "%s %s: %s", method, url, a.body)
	return a.json(t)
}

func (w *weir) send(t *testing.T, solution, stream string, events ...object) {
	t.Helper()
	outcome := w.do(t, "POST", "v1/solutions/"+solution+"/streams/"+stream+"/events", events)
	require.EqualValues(t, len(events), outcome["accepted"], "%v", outcome)
}

const (
	shopURL     = "v1/solutions/shop"
	sessionsURL = shopURL + "/streams/orders/functions/basket/sessions"
)

var (
	baskets      = object{"targets": []object{{"stream": "orders", "function": "basket"}}}
	basketTotals = object{"queryType": "sessionValues", "solution": "shop", "stream": "orders"}
)

// openShop defines a solution whose sessions only an operator closes, and opens two.
func (w *weir) openShop(t *testing.T) {
	t.Helper()
	basket := object{"groupBy": []string{"customer"}, "values": object{"total": object{"op": "sum", "field": "price"}}}
	orders := object{"name": "orders", "functions": []object{{"name": "basket", "aggregate": basket}}}
	w.do(t, "PUT", shopURL, object{"name": "shop", "streams": []object{orders}})
	w.send(t, "shop", "orders",
		object{"customer": "007", "price": 0.1}, object{"customer": "007", "price": 0.2}, object{"customer": "Zoë, Inc.", "price": 12})
}

func (w *weir) requireShopIntact(t *testing.T) {
	t.Helper()
	totals := numbersBy(t, w.dataSource.query(t, viewer, time.Hour, basketTotals), "customer")
	require.Equal(t, map[string]float64{"007": 0.3, "Zoë, Inc.": 12}, totals)
}

func requireHealthy(t *testing.T, p *process) {
	t.Helper()
	health := p.health(t, admin)
	require.Equal(t, backend.HealthStatusOk, health.Status, health.Message)
}

// waitFor asks on the test's own goroutine, so that the condition may use require.
func waitFor(t *testing.T, what string, limit time.Duration, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(limit); !holds(); time.Sleep(200 * time.Millisecond) {
		require.True(t, time.Now().Before(end), "gave up waiting until %s", what)
	}
}

func (a answer) json(t *testing.T) (parsed object) {
	t.Helper()
	require.NoError(t, json.Unmarshal(a.body, &parsed), "%s", a.body)
	return parsed
}

func toJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func readJSON[Shape any](path string) (parsed Shape, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &parsed)
	}
	return parsed, err
}
