package cost

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEachKindOfWorkAddsItsPrice(t *testing.T) {
	for name, tc := range map[string]struct {
		usage Usage
		want  float64
	}{
		"an idle cluster":                     {Usage{Clusters: 1}, 3.77},
		"thirty idle clusters":                {Usage{Clusters: 30}, 9.40},
		"a thousand secrets read every hour":  {Usage{Clusters: 1, SecretReads: 1000 * Times(time.Hour)}, 3.77 + 3.60},
		"refreshes bring the metrics of sync": {Usage{Clusters: 1, Refreshes: 1000 * Times(time.Hour)}, 3.77 + 3.00 + 3.31},
		"a plan every ten minutes":            {Usage{Clusters: 1, Plans: Times(10 * time.Minute)}, 3.77 + 6.99},
	} {
		assert.InDelta(t, tc.want, Estimate(tc.usage).Dollars, 0.01, name)
	}
}

func TestNoIntervalMeansNever(t *testing.T) {
	assert.Zero(t, Times(0))
	assert.Zero(t, Times(-time.Hour))
	assert.Equal(t, Times(time.Second), Times(time.Nanosecond))
}

func TestLessThanAWholeCPUStretchesOnlyTheTimeOnIt(t *testing.T) {
	assert.InDelta(t, 0.25, GBSeconds(1, 0, 256), 1e-9)
	assert.InDelta(t, 1769.0/1024, GBSeconds(1, 1, 256), 1e-9)
	assert.InDelta(t, 2, GBSeconds(1, 1, 2048), 1e-9)
	assert.InDelta(t, 8.64, Lingering(256), 0.005)
}
