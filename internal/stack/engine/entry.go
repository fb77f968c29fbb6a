package engine

import (
	"context"
	"time"

	"github.com/lullops/lull/internal/format"
)

// Version is the format of entries and tags. A newer one is refused.
var Version = format.Entry.Version

// Store keeps the entries, by node name. A commit is atomic, has at most 99 entries, may be
// made from several goroutines, and fails once the lease is lost.
type Store interface {
	Commit(ctx context.Context, put map[string]Entry, drop ...string) error
}

// Entry is all that is stored about one node. It holds no manifest and no value.
type Entry struct {
	Version      int      `json:"version"`
	Dependencies []string `json:"dependencies,omitempty"`
	Protect      bool     `json:"protect,omitempty"`
	Retain       bool     `json:"retain,omitempty"`
	// Record is nil until the first create has succeeded.
	Record *Record `json:"record,omitempty"`
	// Open is the operation that has begun and not ended.
	Open *Operation `json:"open,omitempty"`
	// Attempt is a create that failed. It is kept for its token, in case the request lands late.
	Attempt *Operation `json:"attempt,omitempty"`
	// Formerly is the node's old name while a rename is under way. Edges to it lead here.
	Formerly string `json:"formerly,omitempty"`
}

// Record is the object that was made for a node.
type Record struct {
	Identity Identity          `json:"identity"`
	ID       string            `json:"id"`
	Token    string            `json:"token"`
	Hash     string            `json:"hash,omitempty"`
	Triggers map[string]string `json:"triggers,omitempty"`
	// PendingReplacement is the mark: the object is gone and a create is owed.
	PendingReplacement bool `json:"pendingReplacement,omitempty"`
	// Expires is Object.Expires as last seen.
	Expires bool `json:"expires,omitempty"`
	// Since is that of the create.
	Since string `json:"since,omitempty"`
	// UnreadySince is when the wait began. It is kept only for a node with a timeout.
	UnreadySince time.Time `json:"unreadySince,omitzero"`
}

// Operation is a call that changes an object, as announced before it is made.
type Operation struct {
	// Seq orders the operations that are stored at one time.
	Seq int64 `json:"seq"`
	// Action is Create, Update or Delete.
	Action   Action   `json:"action"`
	Identity Identity `json:"identity"`
	// OldID is the object to update or delete.
	OldID string `json:"oldID,omitempty"`
	// Token is what a create writes in the tag.
	Token string `json:"token,omitempty"`
	// Since is the Engine's Position before a create.
	Since string `json:"since,omitempty"`
	// Replacing says that the operation is part of a replacement.
	Replacing bool      `json:"replacing,omitempty"`
	Began     time.Time `json:"began"`
}
