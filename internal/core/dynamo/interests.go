package dynamo

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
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
	// pointLookups is the number of objects up to which each gets a query of its own. More are
	// read as one range.
	pointLookups = 4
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

// Interests implements core.Store.
func (s *Store) Interests(ctx context.Context, topic core.Topic, objects []core.Object) ([]core.Interest, error) {
	var interests []core.Interest
	for _, span := range spans(objects) {
		err := s.query(ctx, &dynamodb.QueryInput{
			KeyConditionExpression:    new("pk = :pk AND sk BETWEEN :first AND :last"),
			ExpressionAttributeValues: item{":pk": text(s.topicPartition(topic)), ":first": text(span.first), ":last": text(span.last + afterAll)},
			ConsistentRead:            new(true),
		}, func(it item) error {
			interest := core.Interest{SpecOnly: it.flag("specOnly")}
			err := errors.Join(
				it.checkFormat(),
				interest.Reader.UnmarshalText([]byte(it.text("reader"))),
				interest.Subject.UnmarshalText([]byte(it.text("subject"))),
				json.Unmarshal([]byte(it.text("seen")), &interest.Seen),
			)
			interests = append(interests, interest)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return interests, nil
}

// afterAll sorts after every text that can follow a prefix.
const afterAll = "\U0010FFFF"

// span is a range of sort keys, from one prefix through another.
type span struct{ first, last string }

// spans covers the selectors and the given objects with few queries.
func spans(objects []core.Object) []span {
	if len(objects) == 0 {
		return []span{{selectorPrefix, objectPrefix}}
	}
	keys := make([]string, len(objects))
	for i, object := range objects {
		keys[i] = objectSortKey(object)
	}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	all := []span{{selectorPrefix, selectorPrefix}}
	if len(keys) > pointLookups {
		return append(all, span{keys[0], keys[len(keys)-1]})
	}
	for _, key := range keys {
		all = append(all, span{key, key})
	}
	return all
}
