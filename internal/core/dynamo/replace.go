package dynamo

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// replace stores an item in place of any other of its key, unless a newer release wrote that.
func (t *Table) replace(ctx context.Context, it item) error {
	_, err := t.client.PutItem(ctx, &dynamodb.PutItemInput{
		TableName:                           &t.name,
		Item:                                it,
		ConditionExpression:                 new(notNewer),
		ExpressionAttributeNames:            names(notNewer),
		ExpressionAttributeValues:           item{":format": currentFormat},
		ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
	})
	return t.explainNewer(err)
}

// remove deletes an item, unless a newer release wrote it.
func (t *Table) remove(ctx context.Context, key item) error {
	_, err := t.client.DeleteItem(ctx, &dynamodb.DeleteItemInput{
		TableName:                           &t.name,
		Key:                                 key,
		ConditionExpression:                 new(notNewer),
		ExpressionAttributeNames:            names(notNewer),
		ExpressionAttributeValues:           item{":format": currentFormat},
		ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
	})
	return t.explainNewer(err)
}

func (t *Table) explainNewer(err error) error {
	current, _ := refusal(err)
	if newer := current.checkFormat(); newer != nil {
		return newer
	}
	return t.explain(err)
}
