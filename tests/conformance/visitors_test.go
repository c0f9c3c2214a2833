package conformance

import (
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

func TestVisitors(t *testing.T) {
	w := launchWeir(t)
	w.openShop(t)
	list := call{method: "GET", url: sessionsURL}
	remove := call{method: "POST", url: shopURL + "/sessions/delete", body: toJSON(t, baskets)}
	totals := map[string]float64{"007": 0.3, "Zoë, Inc.": 12}

	t.Run("an externally shared dashboard reads as a Viewer, though Grafana asks as an Admin", func(t *testing.T) {
		service := member(1, "Admin")
		service.User = &backend.User{Login: "service", Name: "service", Role: "Admin"}
		require.Equal(t, totals, numbersBy(t, w.dataSource.query(t, service, time.Hour, basketTotals), "customer"))
		require.Equal(t, http.StatusForbidden, w.dataSource.resource(t, service, call{method: "GET", url: "v1/tokens"}).status)
		require.Equal(t, http.StatusForbidden, w.dataSource.resource(t, service, remove).status)

		service.OrgID = 2
		require.Equal(t, backend.StatusNotFound, w.dataSource.query(t, service, time.Hour, basketTotals).Status)
	})

	t.Run("a variable that nobody filled in selects nothing", func(t *testing.T) {
		filter := object{"field": "customer", "values": []string{"$customer"}}
		query := object{"queryType": "sessionValues", "solution": "shop", "stream": "orders", "filters": []object{filter}}
		require.Empty(t, wellFormed(t, w.dataSource.query(t, admin, time.Hour, query)))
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
