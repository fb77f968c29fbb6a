package dynamo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/lullops/lull/internal/core"
)

func (s *Store) journalPartition(key core.Key) string {
	return "journals/" + s.function + "/" + key.String()
}

// Entries implements core.Store.
func (s *Store) Entries(ctx context.Context, key core.Key) ([]core.Entry, error) {
	var entries []core.Entry
	err := s.query(ctx, &dynamodb.QueryInput{
		KeyConditionExpression:    new("pk = :pk"),
		ExpressionAttributeValues: item{":pk": text(s.journalPartition(key))},
		ConsistentRead:            new(true),
	}, func(it item) error {
		owner, name, _ := strings.Cut(it.text("sk"), "/")
		entries = append(entries, core.Entry{Owner: owner, Name: name, Data: json.RawMessage(it.text("data"))})
		return it.checkFormat()
	})
	return entries, err
}

// Commit implements core.Store. The SDK gives each call a token, by which DynamoDB ignores a
// repetition that lands late.
func (s *Store) Commit(ctx context.Context, key core.Key, lease core.Lease, entries []core.Entry) error {
	actions := []types.TransactWriteItem{{ConditionCheck: &types.ConditionCheck{
		TableName:                 &s.name,
		Key:                       s.recordKey(key),
		ConditionExpression:       new(held),
		ExpressionAttributeNames:  names(held),
		ExpressionAttributeValues: leaseValues(lease),
	}}}
	for _, entry := range entries {
		actions = append(actions, s.entryAction(key, entry))
	}
	for attempt := range maxBatchRetries {
		_, err := s.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: actions})
		switch {
		case cancelledFor(err, "ConditionalCheckFailed"):
			return core.ErrLeaseLost
		case !cancelledFor(err, "TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"):
			return s.explain(err)
		case !core.Sleep(ctx, core.Backoff(attempt+1)/50):
			return ctx.Err()
		}
	}
	return fmt.Errorf("DynamoDB cancelled a transaction %d times: table %s is throttled, or the record is marked without pause", maxBatchRetries, s.name)
}

func (s *Store) entryAction(key core.Key, entry core.Entry) types.TransactWriteItem {
	it := item{"pk": text(s.journalPartition(key)), "sk": text(entry.Owner + "/" + entry.Name)}
	if entry.Data == nil {
		return types.TransactWriteItem{Delete: &types.Delete{TableName: &s.name, Key: it}}
	}
	it["format"], it["data"] = currentFormat, text(string(entry.Data))
	return types.TransactWriteItem{Put: &types.Put{TableName: &s.name, Item: it}}
}

func cancelledFor(err error, codes ...string) bool {
	cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
	return ok && slices.ContainsFunc(cancelled.CancellationReasons, func(reason types.CancellationReason) bool {
		return slices.Contains(codes, aws.ToString(reason.Code))
	})
}
