package dynamo

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/lullops/lull/internal/core"
)

const (
	maxBatch        = 25
	maxBatchRetries = 8
	// Selectors sort before all objects, so one range holds them all.
	selectorPrefix = "?"
	objectPrefix   = "@"
	// maxKeyPart keeps the object and the reader within a sort key's 1,024 bytes.
	maxKeyPart = 400
)

func (s *Store) topicPartition(topic core.Topic) string {
	return "interests/" + s.function + "/" + topic.Cluster + "/" + topic.Name
}

func objectSortKey(object core.Object) string { return objectPrefix + shorten(object.String()) + " " }

func (s *Store) interestKey(i core.Interest) item {
	prefix := objectSortKey(i.Subject.Object)
	if i.Subject.IsSelector() {
		prefix = selectorPrefix + shorten(i.Subject.Namespace+"/"+i.Subject.Selector) + " "
	}
	return item{"pk": text(s.topicPartition(i.Subject.Topic)), "sk": text(prefix + shorten(i.Reader.String()))}
}

func shorten(part string) string {
	if len(part) <= maxKeyPart {
		return part
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(part)))
}

// WriteInterests implements core.Store.
func (s *Store) WriteInterests(ctx context.Context, put, drop []core.Interest) (straggles bool, err error) {
	requests := make([]types.WriteRequest, 0, len(put)+len(drop))
	for _, interest := range put {
		seen, err := json.Marshal(interest.Seen)
		if err != nil {
			return false, err
		}
		it := s.interestKey(interest)
		it["format"], it["reader"], it["subject"] = currentFormat, text(interest.Reader.String()), text(interest.Subject.String())
		it["seen"], it["specOnly"] = text(string(seen)), flag(interest.SpecOnly)
		requests = append(requests, types.WriteRequest{PutRequest: &types.PutRequest{Item: it}})
	}
	for _, interest := range drop {
		requests = append(requests, types.WriteRequest{DeleteRequest: &types.DeleteRequest{Key: s.interestKey(interest)}})
	}
	for batch := range slices.Chunk(requests, maxBatch) {
		open, err := s.writeBatch(ctx, batch)
		if err != nil {
			return false, err
		}
		straggles = straggles || open
	}
	return straggles, nil
}

// writeBatch repeats what DynamoDB leaves unprocessed, which the SDK counts as a success.
func (s *Store) writeBatch(ctx context.Context, batch []types.WriteRequest) (straggles bool, err error) {
	for attempt := range maxBatchRetries {
		out, err := s.client.BatchWriteItem(ctx, &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{s.name: batch}})
		if err != nil {
			return false, s.explain(err)
		}
		attempts, _ := retry.GetAttemptResults(out.ResultMetadata)
		straggles = straggles || slices.ContainsFunc(attempts.Results, mayYetLand)
		if batch = out.UnprocessedItems[s.name]; len(batch) == 0 {
			return straggles, nil
		}
		if !core.Sleep(ctx, core.Backoff(attempt+1)/50) {
			return false, ctx.Err()
		}
	}
	return false, fmt.Errorf("DynamoDB left %d items unprocessed after %d attempts: table %s is throttled", len(batch), maxBatchRetries, s.name)
}

// mayYetLand reports whether an attempt's outcome is unknown. One that was throttled is over.
func mayYetLand(attempt retry.AttemptResult) bool {
	return attempt.Err != nil && !retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(attempt.Err).Bool()
}
