package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachValueOfADimensionIsAMetricOfItsOwn(t *testing.T) {
	line := func(function, key string) []byte {
		return []byte(`{"function": "` + function + `", "key": "` + key + `",
			"_aws": {"CloudWatchMetrics": [{"Dimensions": [["function"]], "Metrics": [{"Name": "A"}, {"Name": "B"}]}]}}`)
	}
	assert.Len(t, metricsIn(line("sync", "a")), 2)
	assert.Equal(t, metricsIn(line("sync", "a")), metricsIn(line("sync", "b")))
	assert.NotEqual(t, metricsIn(line("sync", "a")), metricsIn(line("plan", "a")))
	assert.Empty(t, metricsIn([]byte("START RequestId: 1")))
}
