package conformance

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/grafana/grafana-plugin-sdk-go/backend"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
)

// These tests take the paths that differ between versions of Node, or that start more of it.

const linesURL = "v1/solutions/log/streams/lines"

func (w *weir) defineLog(t *testing.T, stream object) {
	stream["name"] = "lines"
	w.do(t, "PUT", "v1/solutions/log", object{"name": "log", "streams": []object{stream}})
}

func (w *weir) exportLines(t *testing.T, format string) string {
	a := w.app.resource(t, viewer, call{method: "GET", url: linesURL + "/results/export?format=" + format})
	require.Equal(t, http.StatusOK, a.status, "%s", a.body)
	return string(a.body)
}

func longLines(count, length int) []object {
	events := make([]object, count)
	for i := range events {
		events[i] = object{"line": fmt.Sprintf("%s%d", strings.Repeat("x", length), i)}
	}
	return events
}

func TestThreadsReadLargeBodiesAndAChildUnpacksFiles(t *testing.T) {
	// A thread inherits the flag that heap_mb becomes.
	w := launchWeir(t, "GF_PLUGIN_DECODE_THREADS=2", "GF_PLUGIN_HEAP_MB=512")
	w.defineLog(t, object{})
	w.send(t, "log", "lines", longLines(1000, 200)...)

	headers := map[string][]string{"Content-Type": {"application/vnd.apache.parquet"}}
	a := w.app.resource(t, admin, call{"POST", linesURL + "/events", w.exportLines(t, "parquet"), headers})
	require.EqualValues(t, 1000, a.json(t)["accepted"], "%s", a.body)
	require.Equal(t, 2, strings.Count(w.exportLines(t, "ndjson"), `x999"`))

	// The engine does without a thread that fails, and only warns.
	w.app.client.Kill()
	require.NotContains(t, w.app.log.String(), "thread failed")
}

// From Node 22.15 the Kafka client unpacks with Node's own zstd.
func TestAKafkaInputReadsZstd(t *testing.T) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "lines"))
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	require.NoError(t, err)
	t.Cleanup(producer.Close)
	// A batch is packed only if that makes it smaller.
	event := longLines(1, 5000)[0]
	require.NoError(t, producer.ProduceSync(deadline(t), &kgo.Record{Topic: "lines", Value: []byte(toJSON(t, event))}).FirstErr())

	w := launchWeir(t)
	w.defineLog(t, object{"inputs": []object{{"name": "bus", "kafka": object{"brokers": cluster.ListenAddrs(), "topic": "lines"}}}})
	waitFor(t, "the record is a result", time.Minute, func() bool {
		return strings.Contains(w.exportLines(t, "ndjson"), event["line"].(string))
	})
}

func TestHeapMbBoundsTheHeapAndAFullOneNamesIt(t *testing.T) {
	w := launchWeir(t, "GF_PLUGIN_HEAP_MB=128", "GF_PLUGIN_MEMORY_MB=4096")
	code := "function onEvent(event, session) { session.data = { text: event.line.repeat(50) }; }"
	w.defineLog(t, object{"functions": []object{{"name": "hoard", "script": object{"groupBy": []string{"id"}, "code": code}}}})

	var a answer
	for round := 0; a.status < 300; round++ {
		require.Less(t, round, 200, "the heap never filled")
		events := longLines(40, 1000)
		for i, event := range events {
			event["id"] = round*len(events) + i
		}
		a = w.app.resource(t, admin, call{method: "POST", url: linesURL + "/events", body: toJSON(t, events)})
	}
	require.Equal(t, http.StatusServiceUnavailable, a.status, "%s", a.body)
	require.Regexp(t, `heap may take 128 MiB.*raise heap_mb in grafana.ini`, a.json(t)["detail"])
}

func TestCaFileAddsAPrivateAuthority(t *testing.T) {
	remote := launchWeir(t)
	remote.openShop(t)
	token := remote.do(t, "POST", "v1/tokens", object{"name": "grafana", "role": "Viewer"})["token"].(string)
	engineURL, err := url.Parse(remote.do(t, "GET", "v1/status", nil)["url"].(string))
	require.NoError(t, err)
	// Its certificate is its own authority.
	proxy := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(engineURL))
	proxy.Config.ErrorLog = log.New(io.Discard, "", 0)
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	caFile := filepath.Join(t.TempDir(), "our authority.pem")
	require.NoError(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: proxy.Certificate().Raw}), 0o600))
	who := usingExternal(viewer, proxy.URL, token)

	for _, folder := range []string{appFolder, dataSourceFolder} {
		health := launch(t, folder, freshSettings(t)...).health(t, who)
		require.Equal(t, backend.HealthStatusError, health.Status)
		require.Contains(t, health.Message, "For a private authority, set ca_file in grafana.ini")

		trusting := launch(t, folder, append(freshSettings(t), "GF_PLUGIN_CA_FILE="+caFile)...)
		require.EqualValues(t, 2, trusting.resource(t, who, call{method: "GET", url: sessionsURL}).json(t)["total"])
	}
}
