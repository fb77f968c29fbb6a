package dynamo

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/lullops/lull/internal/core"
)

const clustersPartition = "clusters"

func clusterKey(name string) item { return item{"pk": text(clustersPartition), "sk": text(name)} }

func encodeCluster(cluster core.Cluster) (item, error) {
	if err := cluster.Validate(); err != nil {
		return nil, err
	}
	spec, err := json.Marshal(cluster)
	it := clusterKey(cluster.Name)
	it["format"], it["spec"] = currentFormat, text(string(spec))
	return it, err
}

// PutCluster registers a cluster, or replaces its record.
func (t *Table) PutCluster(ctx context.Context, cluster core.Cluster) error {
	it, err := encodeCluster(cluster)
	if err != nil {
		return err
	}
	return t.replace(ctx, it)
}

// CreateCluster registers a cluster, unless its name has another record.
func (t *Table) CreateCluster(ctx context.Context, cluster core.Cluster) error {
	it, err := encodeCluster(cluster)
	if err != nil {
		return err
	}
	_, err = t.client.PutItem(ctx, &dynamodb.PutItemInput{
		TableName: &t.name,
		Item:      it,
		// The same record may be this very write, whose reply was lost.
		ConditionExpression:       new("attribute_not_exists(pk) OR #spec = :spec"),
		ExpressionAttributeNames:  map[string]string{"#spec": "spec"},
		ExpressionAttributeValues: item{":spec": it["spec"]},
	})
	if _, refused := refusal(err); refused {
		return fmt.Errorf("somebody else has just registered the cluster %s: run this again to update their record", cluster.Name)
	}
	return t.explain(err)
}

// DeleteCluster removes a cluster's record, and leaves those of its objects.
func (t *Table) DeleteCluster(ctx context.Context, name string) error {
	return t.remove(ctx, clusterKey(name))
}

// Clusters lists the registered clusters, each with its pauses.
func (t *Table) Clusters(ctx context.Context) ([]core.Cluster, error) {
	var clusters []core.Cluster
	pauses := map[string][]core.Pause{}
	err := t.query(ctx, &dynamodb.QueryInput{
		KeyConditionExpression:    new("pk = :pk"),
		ExpressionAttributeValues: item{":pk": text(clustersPartition)},
		ConsistentRead:            new(true),
	}, func(it item) error {
		if err := it.checkFormat(); err != nil {
			return err
		}
		if it.isPause() {
			pause := decodePause(it)
			pauses[pause.Scope.Cluster] = append(pauses[pause.Scope.Cluster], pause)
			return nil
		}
		var cluster core.Cluster
		if json.Unmarshal([]byte(it.text("spec")), &cluster) != nil {
			// It fails validation under its own name, and the other clusters go on.
			cluster = core.Cluster{}
		}
		cluster.Name = it.text("sk")
		clusters = append(clusters, cluster)
		return nil
	})
	for i := range clusters {
		clusters[i].Pauses = pauses[clusters[i].Name]
	}
	return clusters, err
}

// UpdateCluster edits a cluster's record and returns it as stored. If somebody else writes the
// record meanwhile, edit is called again on theirs.
func (t *Table) UpdateCluster(ctx context.Context, name string, edit func(*core.Cluster) error) (core.Cluster, error) {
	key := clusterKey(name)
	for {
		cluster, read, err := t.readCluster(ctx, key)
		if err == nil {
			err = cluster.Edit(edit)
		}
		if err != nil {
			return core.Cluster{}, err
		}
		spec, err := json.Marshal(cluster)
		if err != nil || string(spec) == read {
			return cluster, err
		}
		_, err = t.client.UpdateItem(ctx, &dynamodb.UpdateItemInput{
			TableName:                 &t.name,
			Key:                       key,
			UpdateExpression:          new("SET #spec = :spec"),
			ConditionExpression:       new("#spec = :read"),
			ExpressionAttributeNames:  map[string]string{"#spec": "spec"},
			ExpressionAttributeValues: item{":spec": text(string(spec)), ":read": text(read)},
		})
		if _, refused := refusal(err); !refused {
			return cluster, t.explain(err)
		}
	}
}

// readCluster returns a record, and the text that it was read from.
func (t *Table) readCluster(ctx context.Context, key item) (cluster core.Cluster, spec string, err error) {
	out, err := t.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &t.name, Key: key, ConsistentRead: new(true)})
	if err != nil {
		return cluster, "", t.explain(err)
	}
	name, stored := key.text("sk"), item(out.Item)
	if len(stored) == 0 {
		return cluster, "", fmt.Errorf("no cluster %q is registered: run `lull cluster add`", name)
	}
	if err := stored.checkFormat(); err != nil {
		return cluster, "", err
	}
	if err := json.Unmarshal([]byte(stored.text("spec")), &cluster); err != nil {
		return cluster, "", fmt.Errorf("read the record of cluster %s: %w", name, err)
	}
	cluster.Name = name
	return cluster, stored.text("spec"), nil
}
