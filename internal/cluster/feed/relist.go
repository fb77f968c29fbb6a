package feed

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/lullops/lull/internal/cluster"
	"github.com/lullops/lull/internal/cluster/rewind"
	"github.com/lullops/lull/internal/core"
)

const pageSize = "500"

type page struct {
	Metadata metav1.ListMeta `json:"metadata"`
	Items    []header        `json:"items"`
}

// relist compares a list with what the readers last saw, which finds deletions too. It saves
// its place after each page, so a list of any length gets done across passes.
func (t *topic) relist(ctx context.Context) error {
	var readers *core.Readers
	var expected []core.Object
	for {
		page, err := t.listPage(ctx, t.kind, "", t.cursor.Listing.Continue)
		if cluster.IsExpired(err) && t.cursor.Listing.Continue != "" {
			t.cursor.Listing, readers = listing{}, nil
			continue
		}
		if err != nil {
			return kindError{err}
		}
		// Readers are loaded once the first page has fixed the snapshot: any who come later
		// read something newer than it.
		if readers == nil {
			if readers, err = t.readers(ctx); err != nil {
				return err
			}
			expected = readers.Expected()
		}

		if err := t.compare(ctx, page, readers, expected); err != nil {
			return err
		}
		last := page.Metadata.Continue == ""
		if err := t.commit(ctx, t.name, t.cursor, !last); err != nil || last || !t.pause(ctx, 0) {
			return err
		}
	}
}

// compare wakes those to whom a page is news, and then moves the cursor past it.
func (t *topic) compare(ctx context.Context, page page, readers *core.Readers, expected []core.Object) error {
	changes := make([]core.Change, 0, len(page.Items))
	for _, item := range page.Items {
		changes = append(changes, t.change(item, false))
	}
	last := page.Metadata.Continue == ""
	deletions, upTo := missing(expected, changes, t.cursor.Listing.After, last, page.Metadata.ResourceVersion)
	if err := t.lease.Wake(ctx, readers, append(changes, deletions...)); err != nil {
		return err
	}
	if !last {
		t.cursor.Listing = listing{Continue: page.Metadata.Continue, After: upTo}
		return nil
	}
	t.cursor.Listing, t.cursor.Listed = listing{}, time.Now()
	// A cursor that works is kept: only its watch shows how a deleted object ended. One that is
	// ahead of the list may be from before a restore, and would pass over what happens next.
	if t.cursor.Version == "" || rewind.VersionBefore(page.Metadata.ResourceVersion, t.cursor.Version) {
		t.cursor.Version = page.Metadata.ResourceVersion
	}
	return nil
}

// missing finds the expected objects that a page should have held and does not. A list is in
// order of namespace and name, so a page speaks for all that sort after the page before it, up
// to its own last object or, if it is the last page, to the end.
func missing(expected []core.Object, listed []core.Change, after string, last bool, version string) (deletions []core.Change, upTo string) {
	upTo = after
	present := map[core.Object]bool{}
	for _, change := range listed {
		present[change.Object], upTo = true, max(upTo, change.String())
	}
	for _, object := range expected {
		if name := object.String(); name > after && (last || name <= upTo) && !present[object] {
			deletions = append(deletions, core.Change{Object: object, Version: version, Deleted: true})
		}
	}
	return deletions, upTo
}

func (p *pass) listPage(ctx context.Context, kind cluster.Kind, fieldSelector, next string) (page, error) {
	request, err := p.client.Request(ctx, http.MethodGet, kind.Named("", ""))
	if err != nil {
		return page{}, err
	}
	body, err := p.client.Do(ctx, request.SetHeader("Accept", cluster.AcceptMetadata("PartialObjectMetadataList")).
		Param("labelSelector", kind.Label).Param("fieldSelector", fieldSelector).Param("limit", pageSize).Param("continue", next))
	if err != nil {
		return page{}, p.client.CheckKind(kind, err)
	}
	var listed page
	err = json.Unmarshal(body, &listed)
	return listed, err
}
