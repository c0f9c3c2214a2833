package conformance

import (
	"net/url"
	"regexp"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAlertRules(t *testing.T) {
	t.Parallel()
	w := launchDemo(t)
	functions := []string{"solution", "stream", "function"}
	// A rule that is added fails the test until it has a line here.
	expected := map[string]struct {
		labels []string
		series string
		fires  bool
	}{
		"weir-rejected-events":    {functions, "billing/usage/valid", true},
		"weir-overdue-sessions":   {functions, "billing/usage/monthly", false},
		"weir-refused-results":    {[]string{"solution", "stream", "connector"}, "", false},
		"weir-missing-partitions": {[]string{"solution"}, "", false},
		"weir-low-disk":           {nil, "", false},
		"weir-engine-down":        {nil, "", false},
		"weir-oldest-session":     {functions, "billing/usage/monthly", false},
		"weir-quota-share":        {[]string{"customer"}, "hazel-media", true},
		"weir-region-offline":     {[]string{"network", "region"}, "north/fjords", true},
	}

	rules := provisionedRules(t)
	require.Len(t, rules, len(expected))
	for uid, r := range rules {
		t.Run(uid, func(t *testing.T) {
			require.Contains(t, expected, uid)
			want := expected[uid]
			values := numbersBy(t, r.run(t, w), want.labels...)
			if uid == "weir-refused-results" || uid == "weir-missing-partitions" {
				// The demo has no outputs, and is no cluster.
				require.Empty(t, values)
				return
			}
			require.Contains(t, values, want.series)
			for _, annotation := range r.Annotations {
				labels := r.run(t, w).Frames[len(values)-1].Fields[0].Labels
				require.NotContains(t, expand(t, annotation, labels), "no value")
			}
			switch firing := r.firing(t, values); {
			case uid == "weir-low-disk":
				// Whether it fires depends on this machine.
				require.Positive(t, values[want.series])
			case want.fires:
				require.Equal(t, []string{want.series}, firing)
			default:
				require.Empty(t, firing)
			}
		})
	}
}

func TestTheOldestSessionRuleFiresLinksAndResolves(t *testing.T) {
	t.Parallel()
	w := launchWeir(t)
	const solution, stream, function = "Zähler 2.0", "süd ost", "je 10"
	path := url.PathEscape(solution)
	w.do(t, "PUT", "v1/solutions/"+path, object{"name": solution, "streams": []object{{
		"name":      stream,
		"functions": []object{{"name": function, "window": object{"type": "count", "size": 10, "alertAfter": "2s"}}},
	}}})
	r := provisionedRules(t)["weir-oldest-session"]
	shares := func() numbers { return numbersBy(t, r.run(t, w), "function") }
	require.Equal(t, numbers{function: 0}, shares())

	w.send(t, path, url.PathEscape(stream), object{"reading": 61})
	waitFor(t, "the rule fires", time.Minute, func() bool { return len(r.firing(t, shares())) == 1 })

	link, err := url.Parse(expand(t, r.Annotations["link"], r.run(t, w).Frames[0].Fields[0].Labels))
	require.NoError(t, err)
	require.Equal(t, "/grafana/a/weir-aggregation-app/solutions/"+path+"/inspect", link.EscapedPath())
	require.Equal(t, url.Values{"stream": {stream}, "function": {function}}, link.Query())

	require.EqualValues(t, 1, w.act(t, "delete", path, stream, function)["affected"])
	require.Equal(t, numbers{function: 0}, shares())
}

// expand fills in an annotation, with the two functions of Grafana's that the rules use.
func expand(t *testing.T, annotation string, labels map[string]string) string {
	t.Helper()
	parsed, err := template.New("").Funcs(template.FuncMap{
		"externalURL": func() string { return "https://example.com/grafana/" },
		"reReplaceAll": func(pattern, replacement, text string) string {
			return regexp.MustCompile(pattern).ReplaceAllString(text, replacement)
		},
	}).Parse("{{ $labels := . }}" + annotation)
	require.NoError(t, err)
	var text strings.Builder
	require.NoError(t, parsed.Execute(&text, labels))
	return text.String()
}
