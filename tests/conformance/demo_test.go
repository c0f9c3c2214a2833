package conformance

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/stretchr/testify/require"
)

// launchDemo runs the provisioned solutions on a few events, whose right answers can be worked out by hand.
func launchDemo(t *testing.T) *weir {
	solutions, err := filepath.Abs(provisioningFolder + "/solutions")
	require.NoError(t, err)
	w := launchWeir(t, "GF_PLUGIN_SOLUTIONS_DIR="+solutions, "GF_PLUGIN_HISTORY_INTERVAL=1s")
	now := time.Now()

	// The first has a quota of 1,000,000 at 0.0011 a unit, the second of 5,000,000 at 0.0007.
	usage := []object{
		{"id": 1, "ts": now, "customer": "hazel-media", "product": "search", "units": 900_000},
		{"id": 2, "ts": now, "customer": "hazel-media", "product": "storage", "units": 50_000},
		{"id": 3, "ts": now, "customer": "elm-retail", "product": "search", "units": 100_000},
	}
	// The month's first part is released early, so its total has to join a result and an open session.
	w.send(t, "billing", "usage", usage[0])
	w.act(t, "flush", "billing", "usage", "monthly")
	w.send(t, "billing", "usage", usage[1:]...)
	w.do(t, "POST", "v1/solutions/billing/streams/usage/events", []object{{"id": 4, "ts": now, "units": -1}})
	for stream, function := range map[string]string{"activity": "per-minute", "visits": "visit"} {
		w.send(t, "billing", stream, usage...)
		w.act(t, "flush", "billing", stream, function)
	}

	site := func(network, region, subRegion string, endpoints, offline, latencyMs int) object {
		return object{"network": network, "region": region, "subRegion": subRegion,
			"endpoints": endpoints, "offline": offline, "latencyMs": latencyMs}
	}
	w.send(t, "network", "sub-regions",
		site("north", "fjords", "inner", 100, 20, 10),
		site("north", "fjords", "outer", 300, 12, 30),
		site("north", "plains", "east", 600, 6, 50),
		site("south", "coast", "bay", 500, 0, 20))

	// The counter overflows, and grows by 10,000 octets in ten seconds.
	poll := func(ago time.Duration, octets int) object {
		return object{"ts": now.Truncate(time.Minute).Add(-ago), "network": "north", "region": "fjords", "ifInOctets": octets}
	}
	w.send(t, "network", "uplinks", poll(50*time.Second, 1<<32-4000), poll(40*time.Second, 6000))
	w.act(t, "flush", "network", "uplinks", "traffic")
	w.send(t, "network", "probes", object{"ts": now.Add(-time.Minute), "network": "north", "region": "fjords", "roundTripMs": 30})
	w.act(t, "flush", "network", "probes", "recent")

	w.send(t, "sensors", "uploads", object{"ts": now, "sensor": "boiler", "temperature": 61})
	w.send(t, "calls", "records", object{"ts": now, "callId": "c1", "type": "start", "trunk": "a"})
	return w
}

func (w *weir) act(t *testing.T, action, solution, stream, function string) object {
	t.Helper()
	request := object{"targets": []object{{"stream": stream, "function": function}}}
	return w.do(t, "POST", "v1/solutions/"+solution+"/sessions/"+action, request)
}

type numbers = map[string]float64

type expectation func(*testing.T, backend.DataResponse)

func series(want numbers, labels ...string) expectation {
	return func(t *testing.T, response backend.DataResponse) {
		require.Equal(t, want, numbersBy(t, response, labels...))
	}
}

// among needs these series, and allows others.
func among(want numbers, labels ...string) expectation {
	return func(t *testing.T, response backend.DataResponse) {
		require.Subset(t, numbersBy(t, response, labels...), want)
	}
}

// positive is for a number that depends on the clock or the disk.
func positive(name string, labels ...string) expectation {
	return func(t *testing.T, response backend.DataResponse) {
		require.Positive(t, numbersBy(t, response, labels...)[name])
	}
}

// includes is for a rate, whose value depends on when it was sampled.
func includes(name string, labels ...string) expectation {
	return func(t *testing.T, response backend.DataResponse) {
		require.Contains(t, numbersBy(t, response, labels...), name)
	}
}

func rows[Value any](name string, want ...Value) expectation {
	return func(t *testing.T, response backend.DataResponse) {
		require.ElementsMatch(t, want, tableColumn[Value](t, response, name))
	}
}

var offlineByRegion = numbers{"north/fjords": 8, "north/plains": 1, "south/coast": 0}

// A panel that is added to a dashboard fails the test until it has a line here.
var panels = map[string]expectation{
	"Active sessions now":                among(numbers{"usage/monthly": 2, "uploads/tens": 1, "visits/visit": 0}, "stream", "function"),
	"Active sessions":                    among(numbers{"usage/monthly": 2, "uploads/tens": 1, "visits/visit": 0}, "stream", "function"),
	"Oldest session, of its healthy age": positive("usage/monthly", "stream", "function"),
	"Overdue sessions now":               among(numbers{"usage/monthly": 0}, "stream", "function"),
	"Oldest session age":                 positive("usage/monthly", "stream", "function"),
	"Events received":                    includes("billing/usage", "solution", "stream"),
	"Sessions released":                  includes("usage/monthly", "stream", "function"),
	"Events rejected":                    includes("usage/valid", "stream", "function"),
	"Disk used":                          positive(""),
	"Disk free":                          positive(""),

	"Highest groups": series(numbers{"hazel-media": 900_000}, "customer"),
	"Newest results": rows("units", 900_000.0),

	"Highest now":                     series(numbers{"north": 1000, "south": 500}, "network"),
	"Highest $historyLevel over time": series(numbers{"north": 1000, "south": 500}, "network"),
	"Nodes":                           rows("endpoints", 1000.0, 500.0),

	"Charges this month":              series(numbers{"": 1115}),
	"Units this month":                series(numbers{"": 1_050_000}),
	"Share of quota used":             series(numbers{"hazel-media": 0.95, "elm-retail": 0.02}, "customer"),
	"Highest charges":                 series(numbers{"hazel-media": 1045, "elm-retail": 70}, "customer"),
	"Units by product, all customers": series(numbers{"search": 1_000_000, "storage": 50_000}, "product"),
	"Open invoices":                   rows("cost", 70.0, 55.0),
	"Finished visits":                 rows("products", 2.0, 1.0),

	"Endpoints":                series(numbers{"north": 1000, "south": 500}, "network"),
	"Latency":                  series(numbers{"north": 40, "south": 20}, "network"),
	"Offline by network":       series(numbers{"north": 3.8, "south": 0}, "network"),
	"Offline by region":        series(offlineByRegion, "network", "region"),
	"Offline share of regions": series(offlineByRegion, "network", "region"),
	"Worst sub-regions":        series(numbers{"inner": 20, "outer": 4, "east": 1, "bay": 0}, "sub-region"),
	"Latency of regions":       series(numbers{"fjords": 25, "plains": 50, "coast": 20}, "region"),
	"Sub-regions":              rows("endpoints", 100.0, 300.0, 600.0, 500.0),

	"Uplink traffic":                  series(numbers{"fjords": 8000}, "region"),
	"Round trip, five-minute average": series(numbers{"fjords": 30}, "region"),
}

var someChoices = map[string][]string{
	"weir-overview/solution": {"billing", "calls", "network", "sensors"},
	"weir-overview/stream":   {"usage", "readings", "records"},
	"weir-billing/customer":  {"elm-retail", "hazel-media"},
	"weir-kpis/network":      {"north", "south"},
	"weir-kpis/region":       {"coast", "fjords", "plains"},
}

func TestDashboards(t *testing.T) {
	t.Parallel()
	w := launchDemo(t)
	run := func(t *testing.T, model any) backend.DataResponse {
		return w.dataSource.query(t, viewer, time.Hour, model)
	}
	waitFor(t, "the KPIs' history has a point", time.Minute, func() bool {
		history := object{"queryType": "kpis", "solution": "network", "topology": "coverage", "mode": "history"}
		return len(wellFormed(t, run(t, history))) > 0
	})
	fed := time.Now()
	waitFor(t, "the metrics' history has points from after the events", time.Minute, func() bool {
		frames := wellFormed(t, run(t, object{"queryType": "metrics", "mode": "history"}))
		return len(frames) > 0 && slices.ContainsFunc(column[time.Time](t, frames[0].Fields[0]), fed.Add(2*time.Second).Before)
	})

	var titles, actions []string
	for _, d := range provisionedDashboards(t) {
		chosen := variables{}
		for _, variable := range d.Templating.List {
			if variable.Type != "query" {
				continue
			}
			choices := tableColumn[string](t, run(t, chosen.fill(variable.Query)), "value")
			require.Subset(t, choices, someChoices[d.UID+"/"+variable.Name], variable.Name)
			if variable.AllValue != "" {
				choices = []string{variable.AllValue}
			} else if !variable.IncludeAll {
				choices = choices[:1]
			}
			chosen["$"+variable.Name] = choices
		}
		for _, annotation := range d.Annotations.List {
			response := run(t, chosen.fill(annotation.Target))
			for _, at := range tableColumn[time.Time](t, response, "time") {
				require.WithinDuration(t, fed, at, 5*time.Minute)
			}
			actions = append(actions, tableColumn[string](t, response, "title")...)
		}
		span := time.Hour
		if d.UID == "weir-results" {
			// It opens on the monthly stream, whose results are at the month's start.
			span = 32 * 24 * time.Hour
		}
		for _, panel := range d.Panels {
			titles = append(titles, panel.Title)
			t.Run(d.UID+"/"+panel.Title, func(t *testing.T) {
				require.Contains(t, panels, panel.Title)
				require.Len(t, panel.Targets, 1)
				panels[panel.Title](t, w.dataSource.query(t, viewer, span, chosen.fill(panel.Targets[0])))
			})
		}
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(panels)), titles)
	require.Regexp(t, "(?i)flush", actions)
}
