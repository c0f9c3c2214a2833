package conformance

import (
	"testing"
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
		"weir-rejected-events":         {functions, "billing/usage/valid", true},
		"weir-overdue-sessions":        {functions, "billing/usage/monthly", false},
		"weir-refused-results":         {[]string{"solution", "stream", "connector"}, "", false},
		"weir-low-disk":                {nil, "", false},
		"weir-oldest-billing-usage":    {functions, "billing/usage/monthly", false},
		"weir-oldest-sensors-readings": {functions, "sensors/readings/half-minute", false},
		"weir-oldest-sensors-uploads":  {functions, "sensors/uploads/tens", false},
		"weir-oldest-calls-records":    {functions, "calls/records/pair", false},
		"weir-quota-share":             {[]string{"customer"}, "hazel-media", true},
		"weir-region-offline":          {[]string{"network", "region"}, "north/fjords", true},
	}

	rules := provisionedRules(t)
	require.Len(t, rules, len(expected))
	for uid, r := range rules {
		t.Run(uid, func(t *testing.T) {
			require.Contains(t, expected, uid)
			want := expected[uid]
			values := numbersBy(t, r.run(t, w), want.labels...)
			if uid == "weir-refused-results" {
				// The demo has no outputs.
				require.Empty(t, values)
				return
			}
			require.Contains(t, values, want.series)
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

// It takes as long as the shipped threshold, on the real clock.
func TestTheOldestSessionRuleFiresAndResolves(t *testing.T) {
	t.Parallel()
	w := launchDemo(t)
	r := provisionedRules(t)["weir-oldest-sensors-readings"]
	ages := func() numbers { return numbersBy(t, r.run(t, w), "function") }
	require.Equal(t, numbers{"half-minute": 0}, ages())

	tomorrow := time.Now().Add(24 * time.Hour)
	w.send(t, "sensors", "readings", object{"ts": time.Now(), "sensor": "boiler", "temperature": 61})
	require.EqualValues(t, 1, w.act(t, "timeout", "sensors", "readings", "half-minute", &tomorrow)["affected"])
	require.Empty(t, r.firing(t, ages()))

	waitFor(t, "the rule fires", 3*time.Minute, func() bool { return len(r.firing(t, ages())) == 1 })

	require.EqualValues(t, 1, w.act(t, "delete", "sensors", "readings", "half-minute", nil)["affected"])
	require.Equal(t, numbers{"half-minute": 0}, ages())
}
