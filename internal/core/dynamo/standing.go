package dynamo

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/lullops/lull/internal/core"
)

// Attention implements core.Store. The index is sparse, so a healthy fleet reads nothing.
func (s *Store) Attention(ctx context.Context) (map[core.Key]core.Standing, error) {
	const condition = "#attention = :function"
	standings := map[core.Key]core.Standing{}
	err := s.query(ctx, &dynamodb.QueryInput{
		IndexName:                 new("attention"),
		KeyConditionExpression:    new(condition),
		ExpressionAttributeNames:  names(condition),
		ExpressionAttributeValues: item{":function": text(s.function)},
	}, func(it item) error {
		key, err := core.ParseKey(strings.TrimPrefix(it.text("pk"), s.queue("")) + "/" + it.text("sk"))
		if err == nil {
			standings[key], err = decodeStanding(key, it)
		}
		return err
	})
	return standings, err
}

// SwapStanding implements core.Store.
func (s *Store) SwapStanding(ctx context.Context, key core.Key, old, standing core.Standing) error {
	before, err := s.encodeStanding(old)
	if err != nil {
		return err
	}
	after, err := s.encodeStanding(standing)
	if err != nil {
		return err
	}
	u := update{
		expression: "SET #standing = :new REMOVE #attention",
		condition:  "#standing = :old AND " + notNewer,
		values:     item{":old": before["standing"], ":new": after["standing"], ":format": currentFormat},
	}
	if attention := after["attention"]; attention != nil {
		u.expression, u.values[":attention"] = "SET #standing = :new, #attention = :attention", attention
	}
	_, _, err = s.update(ctx, key, u)
	return err
}

// encodeStanding gives a standing's attributes, with the index's key if it needs attention.
func (s *Store) encodeStanding(standing core.Standing) (item, error) {
	encoded, err := json.Marshal(standing)
	it := item{"standing": text(string(encoded))}
	if standing.NeedsAttention() {
		it["attention"] = text(s.function)
	}
	return it, err
}

func decodeStanding(key core.Key, it item) (standing core.Standing, err error) {
	if encoded := it.text("standing"); encoded != "" {
		if err := json.Unmarshal([]byte(encoded), &standing); err != nil {
			return standing, fmt.Errorf("read the standing of %s: %w", key, err)
		}
	}
	return standing, nil
}
