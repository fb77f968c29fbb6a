package runnable

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	carto "github.com/lullops/lull/api/cartographer/v1alpha1"
	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/core"
)

const (
	// censusLife is short because a stamp that is cut short is settled by replaying from the census's version.
	censusLife = 2 * time.Second
	// maxCensus bounds the memory that a census takes. Past it, each Runnable lists its own runs.
	maxCensus = "5000"
)

var errTooManyRuns = errors.New("too many runs for one census")

// census says which Runnables of a namespace have runs of a kind. To list by label, the API server
// goes through all that the namespace has of the kind, so a list for each new Runnable would cost it
// the square of their number.
type census struct {
	version string
	labels  map[string]bool
}

// censuses are those of one invocation.
type censuses struct {
	// worthwhile is set once there has been a backlog. A lone Runnable's own list is the smaller reply.
	worthwhile atomic.Bool
	taken      core.Shared[censusKey, census]
	// tooLarge holds the keys whose census was cut short, as the next would be.
	tooLarge sync.Map
}

// censusKey names the account too, so that none is spared a list that it may not make.
type censusKey struct {
	cluster, namespace, account string
	kind                        runKind
}

// hasNoRuns reports whether a census shows that a new Runnable has no runs of a kind, and as of which
// version. lull saves a record before it stamps, so a run that such a Runnable has is older than its
// record, and is in any census that began after the record fell due.
func (p *pass) hasNoRuns(ctx context.Context, kind runKind) (version string, shown bool) {
	if p.censuses == nil || p.state.Found {
		return "", false
	}
	if p.Backlog() > 0 {
		p.censuses.worthwhile.Store(true)
	}
	if !p.censuses.worthwhile.Load() {
		return "", false
	}
	since := time.Now().Add(-censusLife)
	if p.Due.After(since) {
		since = p.Due
	}
	key := censusKey{p.Key.Cluster, p.runnable.Namespace, p.accountName(), kind}
	found, err := p.censuses.get(ctx, key, since, func(ctx context.Context) (census, error) {
		return takeCensus(ctx, p.account, kind.watched().Named(p.runnable.Namespace, ""))
	})
	// After an error, the Runnable's own list either works or says what is wrong.
	return found.version, err == nil && !found.labels[labelValue(p.runnable.Name)]
}

func (c *censuses) get(ctx context.Context, key censusKey, since time.Time, take func(context.Context) (census, error)) (census, error) {
	if _, hopeless := c.tooLarge.Load(key); hopeless {
		return census{}, errTooManyRuns
	}
	found, err := c.taken.Get(ctx, key, since, take)
	if errors.Is(err, errTooManyRuns) {
		c.tooLarge.Store(key, true)
	}
	return found, err
}

func takeCensus(ctx context.Context, account *cluster.Client, runs cluster.Ref) (census, error) {
	request, err := account.Request(ctx, http.MethodGet, runs)
	if err != nil {
		return census{}, err
	}
	body, err := account.Do(ctx, request.SetHeader("Accept", cluster.AcceptMetadata("PartialObjectMetadataList")).
		Param("labelSelector", carto.LabelRunnableName).Param("limit", maxCensus))
	if err != nil {
		return census{}, err
	}
	return readCensus(body)
}

// readCensus decodes only what it needs, which is a small part of a list.
func readCensus(body []byte) (census, error) {
	var list struct {
		Metadata struct{ ResourceVersion, Continue string }
		Items    []struct {
			Metadata struct{ Labels map[string]string }
		}
	}
	if err := json.Unmarshal(body, &list); err != nil {
		return census{}, err
	}
	if list.Metadata.Continue != "" {
		return census{}, errTooManyRuns
	}
	found := census{version: list.Metadata.ResourceVersion, labels: map[string]bool{}}
	for _, run := range list.Items {
		found.labels[run.Metadata.Labels[carto.LabelRunnableName]] = true
	}
	return found, nil
}
