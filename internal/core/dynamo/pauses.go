package dynamo

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/lullops/lull/internal/core"
)

// A pause is an item beside its cluster's. The query of the clusters thus brings it along, while
// nothing that writes a cluster or a record can overwrite it.
func pauseKey(scope core.Scope) item {
	return item{"pk": text(clustersPartition), "sk": text(core.Key(scope).String())}
}

// isPause goes by the slash, which no cluster's name has.
func (it item) isPause() bool { return strings.Count(it.text("sk"), "/") == 3 }

func decodePause(it item) core.Pause {
	var pause core.Pause
	if err := json.Unmarshal([]byte(it.text("pause")), &pause); err != nil {
		pause.Reason = fmt.Sprint("the pause's item cannot be read: ", err) // It holds all the same.
	}
	parts := strings.Split(it.text("sk"), "/")
	pause.Scope = core.Scope{Cluster: parts[0], Namespace: parts[1], Kind: parts[2], Name: parts[3]}
	return pause
}

// Pause stores a pause, in place of any other of the same scope.
func (t *Table) Pause(ctx context.Context, pause core.Pause) error {
	encoded, err := json.Marshal(pause)
	if err != nil {
		return err
	}
	it := pauseKey(pause.Scope)
	it["format"], it["pause"] = currentFormat, text(string(encoded))
	return t.replace(ctx, it)
}

// Resume removes the pause of a scope. Those of wider and narrower scopes stay.
func (t *Table) Resume(ctx context.Context, scope core.Scope) error {
	return t.remove(ctx, pauseKey(scope))
}
