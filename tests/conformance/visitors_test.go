package conformance

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/stretchr/testify/require"
)

// anonymous is a visitor under [auth.anonymous]: no login, and the role of its org_role.
func anonymous(role string) backend.PluginContext {
	who := member(1, role)
	who.User = &backend.User{Role: role}
	return who
}

// grafanaItself runs the queries of an externally shared dashboard.
func grafanaItself(org int64) backend.PluginContext {
	who := member(org, "Admin")
	who.User = &backend.User{Login: "service", Name: "service", Role: "Admin"}
	return who
}

func TestVisitors(t *testing.T) {
	w := launchWeir(t)
	w.openShop(t)
	list := call{method: "GET", url: sessionsURL}
	remove := call{method: "POST", url: shopURL + "/sessions/delete", body: toJSON(t, baskets)}
	totals := map[string]float64{"007": 0.3, "Zoë, Inc.": 12}

	t.Run("an externally shared dashboard reads as a Viewer, though Grafana asks as an Admin", func(t *testing.T) {
		service := grafanaItself(1)
		require.Equal(t, totals, numbersBy(t, w.dataSource.query(t, service, time.Hour, basketTotals), "customer"))
		require.Equal(t, http.StatusForbidden, w.dataSource.resource(t, service, call{method: "GET", url: "v1/tokens"}).status)
		require.Equal(t, http.StatusForbidden, w.dataSource.resource(t, service, remove).status)
		require.Equal(t, backend.StatusNotFound, w.dataSource.query(t, grafanaItself(2), time.Hour, basketTotals).Status)
	})

	t.Run("a variable, which is not filled in there, never shows more", func(t *testing.T) {
		ask := func(who backend.PluginContext, value string, exclude bool) backend.DataResponse {
			query := maps.Clone(basketTotals)
			query["filters"] = []object{{"field": "customer", "values": []string{value}, "exclude": exclude}}
			return w.dataSource.query(t, who, time.Hour, query)
		}
		for _, variable := range []string{"$hidden", "${hidden:csv}", "[[hidden]]"} {
			require.Empty(t, wellFormed(t, ask(grafanaItself(1), variable, false)))
			require.ErrorContains(t, ask(grafanaItself(1), variable, true).Error, "A filter uses a variable")
		}
		require.Equal(t, totals, numbersBy(t, ask(grafanaItself(1), "$5", true), "customer"))
		require.Equal(t, totals, numbersBy(t, ask(viewer, "$text", true), "customer"))
	})

	t.Run("an anonymous Viewer reads, and changes nothing", func(t *testing.T) {
		visitor := anonymous("Viewer")
		require.Equal(t, totals, numbersBy(t, w.dataSource.query(t, visitor, time.Hour, basketTotals), "customer"))
		for _, p := range []*process{w.app, w.dataSource} {
			require.Equal(t, http.StatusOK, p.resource(t, visitor, list).status)
			require.Equal(t, http.StatusForbidden, p.resource(t, visitor, remove).status)
		}
	})

	t.Run("without a role, health tells only the status", func(t *testing.T) {
		nobody := member(1, "")
		nobody.User = nil
		for _, p := range []*process{w.app, w.dataSource} {
			require.Contains(t, p.health(t, viewer).Message, "Open sessions: 2")
			for _, who := range []backend.PluginContext{anonymous("None"), nobody} {
				health := p.health(t, who)
				require.Equal(t, backend.HealthStatusOk, health.Status)
				require.Equal(t, "The details need the role Viewer, Editor or Admin.", health.Message)
				require.Equal(t, http.StatusForbidden, p.resource(t, who, list).status)
			}
		}
	})

	t.Run("what an anonymous Editor does is recorded as that", func(t *testing.T) {
		require.EqualValues(t, 2, w.app.resource(t, anonymous("Editor"), remove).json(t)["affected"])
		require.Contains(t, toJSON(t, w.do(t, "GET", shopURL+"/activity?limit=1", nil)), `"anonymous"`)
	})
}
