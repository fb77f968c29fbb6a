// Package dynamo keeps lull's clusters, records, journals and interests in one DynamoDB table.
// docs/reference/formats.md describes the items.
package dynamo

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// Table is lull's table.
type Table struct {
	client *dynamodb.Client
	name   string
}

// New returns the table of the given name.
func New(client *dynamodb.Client, name string) *Table {
	// A write to a record is refused while a journal's transaction is checking its lease.
	patient := func(o *dynamodb.Options) {
		o.Retryer = retry.AddWithErrorCodes(o.Retryer, "TransactionConflictException")
	}
	return &Table{client: dynamodb.New(client.Options(), patient), name: name}
}

// Store is one function's part of the table. It implements core.Store.
type Store struct {
	*Table
	function string
}

// Function returns the records and interests of one function.
func (t *Table) Function(name string) *Store { return &Store{Table: t, function: name} }

// query visits the items of every page. A page may be empty and still not be the last.
func (t *Table) query(ctx context.Context, input *dynamodb.QueryInput, visit func(item) error) error {
	input.TableName = &t.name
	for pages := dynamodb.NewQueryPaginator(t.client, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return t.explain(err)
		}
		for _, it := range page.Items {
			if err := visit(it); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *Table) explain(err error) error {
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing {
		return fmt.Errorf("DynamoDB table %q does not exist in region %s: deploy template.yaml, or correct LULL_TABLE", t.name, t.client.Options().Region)
	}
	return err
}
