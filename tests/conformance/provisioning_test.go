package conformance

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/stretchr/testify/require"
)

const provisioningFolder = "../../provisioning"

type dashboard struct {
	UID    string
	Panels []struct {
		Title   string
		Targets []object
	}
	Templating struct {
		List []struct {
			Type, Name, AllValue string
			IncludeAll           bool
			Query                any
		}
	}
	Annotations struct{ List []struct{ Target object } }
}

func provisionedDashboards(t *testing.T) (dashboards []dashboard) {
	files, err := filepath.Glob(provisioningFolder + "/dashboards/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		d, err := readJSON[dashboard](file)
		require.NoError(t, err)
		dashboards = append(dashboards, d)
	}
	return dashboards
}

// variables holds the chosen values under names such as $customer.
type variables map[string][]string

// fill does what the browser does before it sends a query: a variable in a list becomes its values.
func (v variables) fill(model any) any {
	switch model := model.(type) {
	case object:
		filled := object{}
		for key, value := range model {
			filled[key] = v.fill(value)
		}
		return filled
	case []any:
		filled := []any{}
		for _, item := range model {
			if name, isText := item.(string); isText && strings.HasPrefix(name, "$") {
				for _, value := range v[name] {
					filled = append(filled, value)
				}
			} else {
				filled = append(filled, v.fill(item))
			}
		}
		return filled
	case string:
		if values, isVariable := v[model]; isVariable {
			return strings.Join(values, ", ")
		}
	}
	return model
}

type rule struct {
	UID, Condition string
	Annotations    map[string]string
	Data           []struct {
		RefID, DatasourceUID string
		RelativeTimeRange    struct{ From time.Duration }
		Model                object
	}
}

func provisionedRules(t *testing.T) map[string]rule {
	file, err := readJSON[struct{ Groups []struct{ Rules []rule } }](provisioningFolder + "/alerting/rules.json")
	require.NoError(t, err)
	rules := map[string]rule{}
	for _, group := range file.Groups {
		for _, r := range group.Rules {
			rules[r.UID] = r
		}
	}
	return rules
}

// run sends the rule's query as it is stored, as Grafana's scheduler does.
func (r rule) run(t *testing.T, w *weir) backend.DataResponse {
	t.Helper()
	query := r.Data[0]
	require.Equal(t, admin.DataSourceInstanceSettings.UID, query.DatasourceUID)
	response := w.dataSource.query(t, admin, query.RelativeTimeRange.From*time.Second, query.Model)
	wellFormed(t, response)
	require.True(t, response.Frames[0].Meta.Type.IsNumeric(), "a threshold with no Reduce step needs numbers")
	return response
}

// firing applies the rule's threshold, and gives the series beyond it.
func (r rule) firing(t *testing.T, numbers map[string]float64) (series []string) {
	t.Helper()
	threshold := r.Data[1]
	require.Equal(t, r.Condition, threshold.RefID)
	require.Equal(t, r.Data[0].RefID, threshold.Model["expression"])
	evaluator := threshold.Model["conditions"].([]any)[0].(object)["evaluator"].(object)
	limit := evaluator["params"].([]any)[0].(float64)
	require.Contains(t, []string{"gt", "lt"}, evaluator["type"])

	for name, number := range numbers {
		if evaluator["type"] == "gt" && number > limit || evaluator["type"] == "lt" && number < limit {
			series = append(series, name)
		}
	}
	slices.Sort(series)
	return series
}
