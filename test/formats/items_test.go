package formats_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

type item = map[string]types.AttributeValue

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }
func number(n any) types.AttributeValue  { return &types.AttributeValueMemberN{Value: fmt.Sprint(n)} }

// readYAML reads a file of testdata. It replaces each old text with the new one that follows it.
// The world is made years old, so that it lies in the past by any machine's clock.
func readYAML[T any](t *testing.T, file string, oldNew ...string) (value T) {
	data, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	oldNew = append(oldNew, "2026-12-25T", "2020-12-25T")
	exact := func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }
	require.NoError(t, yaml.Unmarshal([]byte(strings.NewReplacer(oldNew...).Replace(string(data))), &value, exact))
	return value
}

func readItems(t *testing.T, file string) (items []item) {
	for _, attributes := range readYAML[[]map[string]any](t, file) {
		it := item{}
		for name, value := range attributes {
			switch value := value.(type) {
			case string:
				it[name] = text(value)
			case bool:
				it[name] = &types.AttributeValueMemberBOOL{Value: value}
			default:
				it[name] = number(value)
			}
		}
		items = append(items, it)
	}
	return items
}

func put(t *testing.T, env *stacktest.Env, items ...item) {
	for _, it := range items {
		_, err := env.DynamoDB.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &env.Table, Item: it})
		require.NoError(t, err)
	}
}

func scan(t *testing.T, env *stacktest.Env) []item {
	out, err := env.DynamoDB.Scan(t.Context(), &dynamodb.ScanInput{TableName: &env.Table, ConsistentRead: new(true)})
	require.NoError(t, err)
	return out.Items
}

// must is for a call that cannot fail unless the test does.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func emptyTable(t *testing.T) (*stacktest.Env, *dynamo.Store) {
	env := stacktest.New(t)
	store := dynamo.New(env.DynamoDB, env.Table).Function("stamp")
	require.NoError(t, store.DeleteCluster(t.Context(), env.Cluster.Name))
	return env, store
}

func TestItemsOfTheFirstFormatAreReadWhole(t *testing.T) {
	env, store := emptyTable(t)
	ctx, local := t.Context(), noon.Local()
	put(t, env, readItems(t, "1/items.yaml")...)

	paused := east
	paused.Pauses = []core.Pause{freeze}
	assert.Equal(t, []core.Cluster{paused}, must(store.Clusters(ctx)))
	assert.ElementsMatch(t, interests, must(store.Interests(ctx, jobs, []core.Object{oneJob.Object})))
	assert.Equal(t, []core.Entry{entry}, must(store.Entries(ctx, shop)))
	assert.Equal(t, map[core.Key]core.Standing{shop: standing}, must(store.Attention(ctx)))
	assert.Len(t, must(store.Due(ctx, "east", noon.Add(time.Second))), 2)

	record := must(store.Get(ctx, marked))
	assert.Equal(t, []any{local, int64(1), core.Causes{core.RequestCause(): ""}}, []any{record.Due, record.Marks, record.Causes})
	record = must(store.Get(ctx, leased))
	assert.Equal(t, []any{core.Lease{Token: "token-1", Fence: 1, Until: local.Add(time.Minute)}, 1, memory}, []any{record.Lease, record.Unsettled, record.State})
	assert.Equal(t, core.Record{
		Key: shop, Due: local.Add(time.Second), Prompt: true, Marks: 1, Causes: core.Causes{oneJob: "a note"}, Attempts: 2, LastError: "it failed",
		Lease: core.Lease{Fence: 1}, State: memory, Standing: standing, Interests: map[core.Subject]string{oneJob: "digest"},
	}, must(store.Get(ctx, shop)))

	// These two compare stored text with what this release would write.
	assert.NoError(t, store.CreateCluster(ctx, east))
	require.NoError(t, store.SwapStanding(ctx, shop, standing, core.Standing{}))
	assert.Empty(t, must(store.Attention(ctx)))
}

func TestAttributesAddedToTheFirstFormatAreRead(t *testing.T) {
	env, store := emptyTable(t)
	items, local := readItems(t, "1/items-added.yaml"), noon.Local()
	put(t, env, items...)
	record := must(store.Get(t.Context(), rechecked))
	assert.Equal(t, []any{int64(3), local.Add(2 * time.Second), local.Add(16 * time.Minute)}, []any{record.Lease.Saves, record.Touched, record.Recheck})

	delete(items[0], "markedAt")
	put(t, env, items...)
	assert.Equal(t, local.Add(time.Second), must(store.Get(t.Context(), rechecked)).Touched)
}

// During a deploy, the release before reads what this one writes.
func TestItemsAreStillWrittenInTheFirstFormat(t *testing.T) {
	env, store := emptyTable(t)
	writeItems(t, store)
	writeAddedItems(t, store)
	written := map[string]item{}
	key := func(it item) string { return fmt.Sprint(it["pk"], it["sk"]) }
	for _, it := range scan(t, env) {
		written[key(it)] = it
	}
	samples := append(readItems(t, "1/items.yaml"), readItems(t, "1/items-added.yaml")...)
	assert.Len(t, written, len(samples))
	for _, sample := range samples {
		assert.Subset(t, written[key(sample)], sample)
	}
}

func TestNewerItemsAreRefusedAndLeftAsTheyAre(t *testing.T) {
	env, store := emptyTable(t)
	ctx, items := t.Context(), readItems(t, "1/items.yaml")
	for _, it := range items {
		it["format"] = number(newer)
	}
	put(t, env, items...)

	failure := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"list the clusters":  failure(store.Clusters(ctx)),
		"replace a cluster":  store.PutCluster(ctx, east),
		"update a cluster":   failure(store.UpdateCluster(ctx, "east", func(c *core.Cluster) error { c.GateFlux = true; return nil })),
		"delete a cluster":   store.DeleteCluster(ctx, "east"),
		"replace a pause":    store.Pause(ctx, freeze),
		"resume":             store.Resume(ctx, freeze.Scope),
		"read a record":      failure(store.Get(ctx, shop)),
		"list the records":   failure(store.Records(ctx, "east")),
		"lease a record":     failure(store.Acquire(ctx, shop, core.Claim{Token: "token-2", Now: noon.Add(time.Hour), Until: noon.Add(2 * time.Hour)})),
		"read a journal":     failure(store.Entries(ctx, shop)),
		"read the interests": failure(store.Interests(ctx, jobs, nil)),
	} {
		assert.Regexp(t, "item .+ "+refusal, err, name)
	}
	require.NoError(t, store.SwapStanding(ctx, shop, standing, core.Standing{}))
	assert.ElementsMatch(t, items, scan(t, env))
}
