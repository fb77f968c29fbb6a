package stacktest

import (
	"errors"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"github.com/lullops/lull/internal/devstack/proxy"
)

// Crash kills a function's invocations, of which there must be some. It waits for their last calls to
// DynamoDB to land, or one of those could take a lease after EndLeases. So no gate may hold such a call.
func (e *Env) Crash(function string) {
	e.t.Helper()
	require.NotZero(e.t, e.Kill(function), "%s is not running", function)
	Eventually(e.t, "no call to DynamoDB is under way", func() bool { return e.tableCalls.Load() == 0 })
}

func (e *Env) countTableCall(_ proxy.Call, forward proxy.Forward) (*http.Response, error) {
	e.tableCalls.Add(1)
	defer e.tableCalls.Add(-1)
	return forward()
}

// EndLeases spares a test the wait after a kill or a failure. Every lease of the deployment expires,
// and every back-off or other delay of under a minute is over. A holder that still lives is not told:
// it loses its lease only when another takes it.
func (e *Env) EndLeases() {
	e.t.Helper()
	e.backdate("leaseUntil", "#time > :past")
	e.backdate("due", "#time > :now AND (attempts > :zero OR prompt = :true)")
}

// EndRechecks spares a test the quarter of an hour for which a record stays after a fault, in case
// a write of its interests lands late.
func (e *Env) EndRechecks() {
	e.t.Helper()
	e.backdate("recheck", "#time > :now")
	e.backdate("due", "#time > :now AND attribute_exists(recheck)")
}

// backdate sets a time to a second ago in all items that meet a condition.
func (e *Env) backdate(attribute, condition string) {
	e.t.Helper()
	number := func(n int64) types.AttributeValue {
		return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
	}
	now := time.Now()
	values := map[string]types.AttributeValue{
		":past": number(now.Add(-time.Second).UnixMicro()), ":now": number(now.UnixMicro()),
		":zero": number(0), ":true": &types.AttributeValueMemberBOOL{Value: true},
	}
	names, update := map[string]string{"#time": attribute}, "SET #time = :past"
	pages := dynamodb.NewScanPaginator(e.DynamoDB, &dynamodb.ScanInput{
		TableName: &e.Table, ConsistentRead: new(true), ProjectionExpression: new("pk, sk"),
		FilterExpression: &condition, ExpressionAttributeNames: names, ExpressionAttributeValues: usedIn(condition, values),
	})
	for pages.HasMorePages() {
		page, err := pages.NextPage(e.t.Context())
		require.NoError(e.t, err)
		for _, key := range page.Items {
			_, err := e.DynamoDB.UpdateItem(e.t.Context(), &dynamodb.UpdateItemInput{
				TableName: &e.Table, Key: key, UpdateExpression: &update, ConditionExpression: &condition,
				ExpressionAttributeNames: names, ExpressionAttributeValues: usedIn(update+condition, values),
			})
			if _, changed := errors.AsType[*types.ConditionalCheckFailedException](err); !changed {
				require.NoError(e.t, err)
			}
		}
	}
}

// usedIn picks the values that an expression names, since DynamoDB refuses any other.
func usedIn(expression string, values map[string]types.AttributeValue) map[string]types.AttributeValue {
	used := maps.Clone(values)
	maps.DeleteFunc(used, func(name string, _ types.AttributeValue) bool { return !strings.Contains(expression, name) })
	return used
}
