package conformance

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/stretchr/testify/require"
)

func TestResources(t *testing.T) {
	w := launchWeir(t)
	w.openShop(t)

	t.Run("the query string reaches the engine", func(t *testing.T) {
		a := w.app.resource(t, viewer, call{method: "GET", url: sessionsURL + "?search=zo%C3%AB%2C+inc"})
		require.EqualValues(t, 1, a.json(t)["total"])
		require.Contains(t, a.headers.Get("Content-Type"), "application/json")
	})

	t.Run("a refusal keeps its status and reason", func(t *testing.T) {
		a := w.app.resource(t, admin, call{method: "DELETE", url: shopURL})
		require.Equal(t, http.StatusConflict, a.status)
		require.Contains(t, a.headers.Get("Content-Type"), "application/problem+json")
		require.Contains(t, a.json(t)["detail"], "basket")
	})

	t.Run("an edit can be made conditional", func(t *testing.T) {
		headers := map[string][]string{"Content-Type": {"application/json"}, "If-None-Match": {"*"}}
		a := w.app.resource(t, admin, call{"PUT", shopURL, toJSON(t, w.do(t, "GET", shopURL, nil)), headers})
		require.Equal(t, http.StatusPreconditionFailed, a.status)
	})

	t.Run("bodies beyond gRPC's default of 4 MiB pass both ways", func(t *testing.T) {
		w.do(t, "PUT", "v1/solutions/log", object{"name": "log", "streams": []object{{"name": "lines"}}})
		events := make([]object, 6000)
		for i := range events {
			events[i] = object{"line": fmt.Sprintf("%01000d", i)}
		}
		w.send(t, "log", "lines", events...)

		a := w.app.resource(t, viewer, call{method: "GET", url: "v1/solutions/log/streams/lines/results/export?format=ndjson"})
		require.Equal(t, len(events), bytes.Count(a.body, []byte("\n")))
		require.Greater(t, a.replies, 2, "the answer is streamed")
	})
}

func TestRolesAndOrganisations(t *testing.T) {
	w := launchWeir(t)
	w.openShop(t)
	list := call{method: "GET", url: sessionsURL}
	remove := call{method: "POST", url: shopURL + "/sessions/delete", body: toJSON(t, baskets)}
	tokens := call{method: "GET", url: "v1/tokens"}
	nobody := member(1, "")
	nobody.User = nil
	forged := func(c call) call {
		c.headers = map[string][]string{"Content-Type": {"application/json"}, "X-Weir-Role": {"Admin"}, "X-Weir-Org": {"1"}}
		return c
	}

	for _, c := range []struct {
		name   string
		via    *process
		who    backend.PluginContext
		call   call
		status int
	}{
		{"a Viewer reads", w.app, viewer, list, 200},
		{"a Viewer cannot delete", w.app, viewer, remove, 403},
		{"a header raises no role", w.app, viewer, forged(remove), 403},
		{"an Editor sees no tokens", w.app, member(1, "Editor"), tokens, 403},
		{"an Admin sees tokens", w.app, admin, tokens, 200},
		{"the role None reads nothing", w.app, member(1, "None"), list, 403},
		{"no user reads nothing", w.app, nobody, list, 403},
		{"another organisation finds nothing", w.app, member(2, "Admin"), list, 404},
		{"a header changes no organisation", w.app, member(2, "Admin"), forged(remove), 404},
		{"the data source reads", w.dataSource, viewer, list, 200},
		{"the data source deletes nothing for an Admin", w.dataSource, admin, forged(remove), 403},
		{"the data source shows an Admin no tokens", w.dataSource, admin, tokens, 403},
		{"the data source shows the role None nothing", w.dataSource, member(1, "None"), list, 403},
		{"the data source keeps organisations apart", w.dataSource, member(2, "Admin"), forged(list), 404},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := c.via.resource(t, c.who, c.call)
			require.Equal(t, c.status, a.status, "%s", a.body)
		})
	}
	w.requireShopIntact(t)
	require.Equal(t, backend.StatusNotFound, w.dataSource.query(t, member(2, "Admin"), time.Hour, basketTotals).Status)
	require.Empty(t, wellFormed(t, w.dataSource.query(t, member(2, "Admin"), time.Hour, object{"queryType": "metrics"})))

	require.EqualValues(t, 2, w.app.resource(t, member(1, "Editor"), remove).json(t)["affected"])
	require.Contains(t, toJSON(t, w.do(t, "GET", shopURL+"/activity?limit=1", nil)), "zoë the Editor")
}

func TestProducersAndOtherGrafanasUseThePort(t *testing.T) {
	w := launchWeir(t)
	w.openShop(t)
	url := w.do(t, "GET", "v1/status", nil)["url"].(string)
	require.Regexp(t, `^http://127\.0\.0\.1:\d+`, url)
	token := w.do(t, "POST", "v1/tokens", object{"name": "till", "role": "Editor"})["token"].(string)

	request, err := http.NewRequestWithContext(deadline(t), "POST", url+"/"+shopURL+"/streams/orders/events",
		strings.NewReader("customer,price\n007,1\n"))
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"text/csv"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)

	other := launchWeir(t)
	who := usingExternal(viewer, url, token)

	require.EqualValues(t, 2, other.app.resource(t, who, call{method: "GET", url: sessionsURL}).json(t)["total"])
	require.Equal(t, 1.3, numbersBy(t, other.dataSource.query(t, who, time.Hour, basketTotals), "customer")["007"])
}
