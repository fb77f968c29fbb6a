package dynamo

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/lullops/lull/internal/core"
)

const (
	// pointLookups is the number of objects up to which each gets a query of its own.
	pointLookups = 4
	// leastPage is how many interests are worth reading to save a query. It is some six read units.
	leastPage = 100
	// afterAll sorts after every text that can follow a prefix.
	afterAll = "\U0010FFFF"
)

// Interests implements core.Store.
func (s *Store) Interests(ctx context.Context, topic core.Topic, objects []core.Object) ([]core.Interest, error) {
	l := &lookup{Store: s, partition: s.topicPartition(topic)}
	if err := l.find(ctx, objects); err != nil {
		return nil, err
	}
	return l.found, nil
}

// lookup collects interests from the partition of one topic.
type lookup struct {
	*Store
	partition string
	found     []core.Interest
}

func (l *lookup) find(ctx context.Context, objects []core.Object) error {
	if len(objects) == 0 {
		return l.query(ctx, l.between(selectorPrefix, objectPrefix), l.add)
	}
	prefixes := make([]string, len(objects))
	for i, object := range objects {
		prefixes[i] = objectSortKey(object)
	}
	slices.Sort(prefixes)
	prefixes = slices.Compact(prefixes)

	if err := l.query(ctx, l.between(selectorPrefix, selectorPrefix), l.add); err != nil {
		return err
	}
	if len(prefixes) > pointLookups {
		return l.skim(ctx, prefixes)
	}
	for _, prefix := range prefixes {
		if err := l.query(ctx, l.between(prefix, prefix), l.add); err != nil {
			return err
		}
	}
	return nil
}

// skim reads the interests under sorted prefixes in pages, and skips the gaps between them. Copies work
// on keys that lie far apart, so the whole range of their changes would be most of the partition.
func (l *lookup) skim(ctx context.Context, prefixes []string) error {
	var input *dynamodb.QueryInput
	for len(prefixes) > 0 {
		if input == nil {
			input = l.between(prefixes[0], prefixes[len(prefixes)-1])
			input.Limit = new(int32(leastPage))
		}
		page, err := l.client.Query(ctx, input)
		if err != nil {
			return l.explain(err)
		}
		var reached string
		for _, it := range page.Items {
			if err := l.add(it); err != nil {
				return err
			}
			reached = item(it).text("sk")
		}
		if len(page.LastEvaluatedKey) == 0 {
			return nil
		}
		prefixes = slices.DeleteFunc(prefixes, func(prefix string) bool { return prefix+afterAll < reached })
		if reached != "" && len(prefixes) > 0 && reached < prefixes[0] {
			input = nil
			continue
		}
		// The page ended among wanted interests, so there may be many more.
		input.ExclusiveStartKey, input.Limit = page.LastEvaluatedKey, new(min(*input.Limit*2, 100*leastPage))
	}
	return nil
}

// between is a query of the sort keys from one prefix through another.
func (l *lookup) between(first, last string) *dynamodb.QueryInput {
	return &dynamodb.QueryInput{
		TableName:                 &l.name,
		KeyConditionExpression:    new("pk = :pk AND sk BETWEEN :first AND :last"),
		ExpressionAttributeValues: item{":pk": text(l.partition), ":first": text(first), ":last": text(last + afterAll)},
		ConsistentRead:            new(true),
	}
}

func (l *lookup) add(it item) error {
	interest := core.Interest{SpecOnly: it.flag("specOnly")}
	err := errors.Join(
		it.checkFormat(),
		interest.Reader.UnmarshalText([]byte(it.text("reader"))),
		interest.Subject.UnmarshalText([]byte(it.text("subject"))),
		json.Unmarshal([]byte(it.text("seen")), &interest.Seen),
	)
	l.found = append(l.found, interest)
	return err
}
