// Package capacity counts calls to DynamoDB in the units that it bills, which moto does not.
package capacity

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/lullops/lull/internal/devstack/proxy"
)

// Units are request units, as on-demand mode bills them.
type Units struct {
	Reads float64
	// Writes are those of the table, and IndexWrites those that they cause in its indexes.
	Writes, IndexWrites float64
	// LargestWrite is the size of the largest item written, in bytes.
	LargestWrite int
}

// Meter counts the units of one table. It reads each item before and after it is written.
type Meter struct {
	client  *dynamodb.Client
	table   string
	indexes []index

	mu    sync.Mutex
	units Units
}

// NewMeter returns a meter that reads the table with a client whose calls it does not see.
func NewMeter(ctx context.Context, client *dynamodb.Client, table string) (*Meter, error) {
	described, err := client.DescribeTable(ctx, &dynamodb.DescribeTableInput{TableName: &table})
	if err != nil {
		return nil, fmt.Errorf("describe the table %s: %w", table, err)
	}
	m := &Meter{client: client, table: table}
	for _, global := range described.Table.GlobalSecondaryIndexes {
		x := index{projected: append([]string{"pk", "sk"}, global.Projection.NonKeyAttributes...)}
		for _, key := range global.KeySchema {
			x.keys = append(x.keys, *key.AttributeName)
		}
		m.indexes = append(m.indexes, x)
	}
	return m, nil
}

// Take returns the units since it was last called.
func (m *Meter) Take() Units {
	m.mu.Lock()
	defer m.mu.Unlock()
	units := m.units
	m.units = Units{}
	return units
}

// request holds what matters of any of the operations that lull uses.
type request struct {
	Key, Item      item
	ConsistentRead bool
	RequestItems   map[string][]struct{ PutRequest, DeleteRequest struct{ Key, Item item } }
	TransactItems  []struct{ Put, Update, Delete, ConditionCheck struct{ Key, Item item } }
}

// targets gives an item with the key of each that the request writes.
func (r request) targets() []item {
	targets := []item{r.Key, r.Item}
	for _, batch := range r.RequestItems {
		for _, write := range batch {
			targets = append(targets, write.PutRequest.Item, write.DeleteRequest.Key)
		}
	}
	for _, action := range r.TransactItems {
		targets = append(targets, action.Put.Item, action.Update.Key, action.Delete.Key, action.ConditionCheck.Key)
	}
	return slices.DeleteFunc(targets, func(it item) bool { return it == nil })
}

// Count is the meter's proxy.Hook.
func (m *Meter) Count(call proxy.Call, forward proxy.Forward) (*http.Response, error) {
	if call.Service != proxy.DynamoDB {
		return forward()
	}
	var r request
	if err := json.Unmarshal(call.Body, &r); err != nil {
		return nil, err
	}
	switch call.Operation {
	case "GetItem", "Query":
		return m.countRead(r, forward)
	case "PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem", "TransactWriteItems":
		return m.countWrite(context.WithoutCancel(call.Request.Context()), r, forward)
	default:
		return proxy.Reply(http.StatusBadRequest, "application/json", `{"__type":"NotMetered"}`), nil
	}
}

func (m *Meter) countRead(r request, forward proxy.Forward) (*http.Response, error) {
	response, err := forward()
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Item  item
		Items []item
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	m.mu.Lock()
	defer m.mu.Unlock()
	m.units.Reads += readUnits(r.ConsistentRead, append(reply.Items, reply.Item)...)
	return response, nil
}

func (m *Meter) countWrite(ctx context.Context, r request, forward proxy.Forward) (*http.Response, error) {
	before, err := m.read(ctx, r.targets())
	if err != nil {
		return nil, err
	}
	response, err := forward()
	if err != nil {
		return nil, err
	}
	after, err := m.read(ctx, r.targets())
	if err != nil {
		_ = response.Body.Close()
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range before {
		m.units.Writes += writeUnits(before[i], after[i])
		if len(r.TransactItems) > 0 { // A transaction is billed twice.
			m.units.Writes += writeUnits(before[i], after[i])
		}
		m.units.LargestWrite = max(m.units.LargestWrite, after[i].size())
		for _, x := range m.indexes {
			m.units.IndexWrites += x.writeUnits(before[i], after[i])
		}
	}
	return response, nil
}

func (m *Meter) read(ctx context.Context, targets []item) ([]item, error) {
	items := make([]item, len(targets))
	for i, target := range targets {
		out, err := m.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &m.table, Key: map[string]types.AttributeValue{
			"pk": &types.AttributeValueMemberS{Value: target["pk"].S},
			"sk": &types.AttributeValueMemberS{Value: target["sk"].S},
		}})
		if err != nil {
			return nil, err
		}
		items[i] = itemOf(out.Item)
	}
	return items, nil
}

func itemOf(attributes map[string]types.AttributeValue) item {
	it := item{}
	for name, attribute := range attributes {
		switch v := attribute.(type) {
		case *types.AttributeValueMemberS:
			it[name] = value{S: v.Value}
		case *types.AttributeValueMemberN:
			it[name] = value{N: v.Value}
		case *types.AttributeValueMemberBOOL:
			it[name] = value{BOOL: v.Value}
		}
	}
	return it
}
