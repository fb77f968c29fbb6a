package dynamo_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/core/dynamo"
	"github.com/lullops/lull/internal/core/storetest"
	"github.com/lullops/lull/internal/devstack/proxy"
	"github.com/lullops/lull/internal/devstack/stacktest"
)

func TestMain(m *testing.M) { stacktest.MainAWSOnly(m) }

var (
	// now is in the past for good, since some tests go on from it by the real clock.
	now      = time.Unix(1_700_000_000, 0)
	key      = core.Key{Cluster: "east", Namespace: "team", Kind: "Thing", Name: "a"}
	claim    = core.Claim{Token: "mine", Now: now, Until: now.Add(time.Minute)}
	interest = core.Interest{Reader: key, Subject: core.Subject{Topic: core.Topic{Name: "s3"}, Object: core.Object{Name: "x"}}}
)

func table(env *stacktest.Env, name string) *dynamo.Table {
	return dynamo.New(dynamodb.NewFromConfig(env.AWS, func(o *dynamodb.Options) {
		o.Retryer = retry.AddWithMaxBackoffDelay(retry.NewStandard(), time.Millisecond)
	}), name)
}

// open returns a store in which key is due.
func open(t *testing.T) (*stacktest.Env, *dynamo.Store) {
	env := stacktest.New(t)
	store := table(env, env.Table).Function("test")
	require.NoError(t, store.Mark(t.Context(), key, now, nil))
	env.ResetCalls()
	return env, store
}

func TestTheTableKeepsTheContract(t *testing.T) {
	env := stacktest.New(t)
	storetest.Run(t, func(t *testing.T) core.Store { return table(env, env.Table).Function(t.Name()) })
}

func TestAWriteWhoseReplyIsLostStillSucceeds(t *testing.T) {
	env, store := open(t)
	// losing loses the reply to the first such call, and checks that the call was repeated.
	losing := func(operation string, write func()) {
		match := proxy.Match{Operation: operation}
		before := len(env.Calls(match))
		defer env.Hook(match, proxy.Once(proxy.DropReply))()
		write()
		assert.Len(t, env.Calls(match), before+2)
	}
	var record core.Record
	acquire := func(token string) {
		var err error
		record, err = store.Acquire(t.Context(), key, core.Claim{Token: token, Now: now, Until: claim.Until})
		require.NoError(t, err)
	}
	release := func(wantMarked bool) {
		marked, err := store.Release(t.Context(), record, now)
		require.NoError(t, err)
		assert.Equal(t, wantMarked, marked)
	}

	losing("UpdateItem", func() { acquire("first") })
	assert.EqualValues(t, 1, record.Lease.Fence)
	assert.Equal(t, 1, record.Unsettled)
	losing("PutItem", func() { release(false) })

	acquire("second")
	require.NoError(t, store.Mark(t.Context(), key, now, nil))
	losing("UpdateItem", func() { release(true) })

	acquire("third")
	losing("DeleteItem", func() {
		marked, err := store.Retire(t.Context(), record)
		require.NoError(t, err)
		assert.False(t, marked)
	})
}

func TestInterestsAreSentAgainAndAnAttemptThatMayYetLandIsReported(t *testing.T) {
	env, _ := open(t)
	for name, c := range map[string]struct {
		hook      proxy.Hook
		straggles bool
	}{
		"unprocessed": {proxy.LeaveUnprocessed, false},
		"throttled":   {throttle, false},
		"unanswered":  {new(proxy.Stragglers).Hold, true},
		"broken":      {proxy.Fail(http.StatusInternalServerError, "InternalServerError"), true},
	} {
		store, match := table(env, env.Table).Function(name), proxy.Match{Operation: "BatchWriteItem"}
		env.ResetCalls()
		cure := env.Hook(match, proxy.Once(c.hook))
		straggles, err := store.WriteInterests(t.Context(), []core.Interest{interest}, nil)
		cure()
		require.NoError(t, err, name)
		assert.Equal(t, c.straggles, straggles, name)
		assert.Len(t, env.Calls(match), 2, name)
		found, err := store.Interests(t.Context(), interest.Subject.Topic, nil)
		require.NoError(t, err)
		assert.Equal(t, []core.Interest{interest}, found, name)
	}
}

func TestAnEmptyPageIsNotTheEnd(t *testing.T) {
	env, store := open(t)
	_, err := store.WriteInterests(t.Context(), []core.Interest{interest}, nil)
	require.NoError(t, err)
	env.Hook(proxy.Match{Operation: "Query"}, proxy.EmptyFirstPage)
	found, err := store.Interests(t.Context(), interest.Subject.Topic, nil)
	require.NoError(t, err)
	assert.Equal(t, []core.Interest{interest}, found)
}

func TestAMissingTableIsNamed(t *testing.T) {
	_, err := table(stacktest.New(t), "nowhere").Clusters(t.Context())
	require.EqualError(t, err, `DynamoDB table "nowhere" does not exist in region us-east-1: deploy template.yaml, or correct LULL_TABLE`)
}

func TestClustersAreValidatedAndReadBack(t *testing.T) {
	_, store := open(t)
	cluster := core.Cluster{Name: "east", Mode: core.ModeLinger, KubeconfigSecret: "secret", Kinds: []string{"Thing"}}
	require.NoError(t, store.PutCluster(t.Context(), cluster))
	require.ErrorContains(t, store.PutCluster(t.Context(), core.Cluster{Name: "a/b"}), `cluster name "a/b"`)
	clusters, err := store.Clusters(t.Context())
	require.NoError(t, err)
	assert.Contains(t, clusters, cluster)
}

func TestANewerFormatIsRefusedAndLeftAlone(t *testing.T) {
	env, store := open(t)
	put := func(pk, sk string) map[string]types.AttributeValue {
		item := map[string]types.AttributeValue{
			"pk": &types.AttributeValueMemberS{Value: pk}, "sk": &types.AttributeValueMemberS{Value: sk},
			"format": &types.AttributeValueMemberN{Value: "2"}, "due": &types.AttributeValueMemberN{Value: "1"},
		}
		_, err := env.DynamoDB.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: &env.Table, Item: item})
		require.NoError(t, err)
		return item
	}
	const message = "has format 2, and this release reads up to 1: upgrade lull"

	item := put("records/test/east", "team/Thing/a")
	_, err := store.Acquire(t.Context(), key, claim)
	require.ErrorContains(t, err, message)
	stored, err := env.DynamoDB.GetItem(t.Context(), &dynamodb.GetItemInput{TableName: &env.Table, Key: map[string]types.AttributeValue{"pk": item["pk"], "sk": item["sk"]}})
	require.NoError(t, err)
	assert.Equal(t, item, stored.Item)

	put("clusters", "east")
	_, err = store.Clusters(t.Context())
	require.ErrorContains(t, err, message)

	put("interests/test//s3", "@/x reader")
	_, err = store.Interests(t.Context(), interest.Subject.Topic, nil)
	require.ErrorContains(t, err, message)
}

func TestATransactionAndAMarkThatCollideAreBothRepeated(t *testing.T) {
	env, store := open(t)
	record, err := store.Acquire(t.Context(), key, claim)
	require.NoError(t, err)

	env.Hook(proxy.Match{Operation: "TransactWriteItems"}, proxy.Once(func(proxy.Call, proxy.Forward) (*http.Response, error) {
		return proxy.Reply(http.StatusBadRequest, "application/json",
			`{"__type":"TransactionCanceledException","CancellationReasons":[{"Code":"TransactionConflict"},{"Code":"None"}]}`), nil
	}))
	entries := []core.Entry{{Owner: "uid", Name: "a", Data: []byte("1")}}
	require.NoError(t, store.Commit(t.Context(), key, record.Lease, entries))
	stored, err := store.Entries(t.Context(), key)
	require.NoError(t, err)
	assert.Equal(t, entries, stored)

	env.Hook(proxy.Match{Operation: "UpdateItem"}, proxy.Once(proxy.Fail(http.StatusBadRequest, "TransactionConflictException")))
	require.NoError(t, store.Mark(t.Context(), key, now, nil))
	marked, err := store.Release(t.Context(), record, now)
	require.NoError(t, err)
	assert.True(t, marked)
}

func TestAPauseOutlastsALeaseAndANewRecordOfItsCluster(t *testing.T) {
	_, store := open(t)
	ctx, now := t.Context(), time.Now().UTC()
	cluster := core.Cluster{Name: "east", Mode: core.ModeLinger, KubeconfigSecret: "secret"}
	key := core.Key{Cluster: "east", Namespace: "team", Kind: "Thing", Name: "a"}
	_, err := store.Request(ctx, key, now)
	require.NoError(t, err)
	record, err := store.Acquire(ctx, key, core.Claim{Token: "holder", Now: now, Until: now.Add(time.Minute)})
	require.NoError(t, err)

	whole := core.Pause{Scope: core.Scope{Cluster: "east"}, By: "ann", Reason: "upgrade", Since: now}
	one := core.Pause{Scope: core.Scope(key), By: "bob", Reason: "by hand", Since: now}
	require.NoError(t, store.Pause(ctx, whole))
	require.NoError(t, store.Pause(ctx, one))
	_, err = store.Release(ctx, record, now)
	require.NoError(t, err)
	require.NoError(t, store.PutCluster(ctx, cluster))
	require.NoError(t, store.Resume(ctx, whole.Scope))

	clusters, err := store.Clusters(ctx)
	require.NoError(t, err)
	cluster.Pauses = []core.Pause{one}
	assert.Contains(t, clusters, cluster)
}
