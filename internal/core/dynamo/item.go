package dynamo

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/format"
)

// currentFormat is the attribute "format" as this release writes it.
var currentFormat = number(int64(format.Item.Version))

// notNewer is the condition of a write that replaces or deletes an item.
const notNewer = "(attribute_not_exists(#format) OR #format <= :format)"

// causePrefix starts the name of each cause's attribute. Causes are attributes of their own so
// that one update can add a cause to a record that may not exist.
const causePrefix = "why "

type item map[string]types.AttributeValue

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func instant(t time.Time) types.AttributeValue { return number(t.UnixMicro()) }

func flag(b bool) types.AttributeValue { return &types.AttributeValueMemberBOOL{Value: b} }

func (it item) text(name string) string {
	if value, ok := it[name].(*types.AttributeValueMemberS); ok {
		return value.Value
	}
	return ""
}

func (it item) number(name string) int64 {
	if value, ok := it[name].(*types.AttributeValueMemberN); ok {
		n, _ := strconv.ParseInt(value.Value, 10, 64) // lull writes only whole numbers.
		return n
	}
	return 0
}

func (it item) instant(name string) time.Time {
	if it[name] == nil {
		return time.Time{}
	}
	return time.UnixMicro(it.number(name))
}

func (it item) flag(name string) bool {
	value, ok := it[name].(*types.AttributeValueMemberBOOL)
	return ok && value.Value
}

func (it item) checkFormat() error {
	return format.Item.Check("item "+it.text("pk")+" "+it.text("sk"), int(it.number("format")))
}

// queue is the partition of a cluster's records, in the table and in the index alike.
func (s *Store) queue(cluster string) string { return "records/" + s.function + "/" + cluster }

func (s *Store) recordKey(key core.Key) item {
	return item{"pk": text(s.queue(key.Cluster)), "sk": text(key.Namespace + "/" + key.Kind + "/" + key.Name)}
}

// encodeRecord gives the item of a record that has just been released.
func (s *Store) encodeRecord(r core.Record) (item, error) {
	interests, err := json.Marshal(r.Interests)
	if err != nil {
		return nil, err
	}
	it, err := s.encodeStanding(r.Standing)
	if err != nil {
		return nil, err
	}
	maps.Copy(it, s.recordKey(r.Key))
	it["format"] = currentFormat
	it["fence"], it["marks"], it["released"] = number(r.Lease.Fence), number(r.Marks), text(r.Lease.Token)
	it["attempts"], it["lastError"] = number(int64(r.Attempts)), text(r.LastError)
	it["owner"], it["state"] = text(r.State.Owner), text(string(r.State.Data))
	it["interests"] = text(string(interests))
	if !r.Due.IsZero() {
		it["queue"], it["due"], it["prompt"] = it["pk"], instant(r.Due), flag(r.Prompt)
	}
	if !r.Recheck.IsZero() {
		it["recheck"] = instant(r.Recheck)
	}
	it.setCauses(r.Causes)
	return it, nil
}

func (it item) setCauses(causes core.Causes) {
	for subject, note := range causes {
		it[causePrefix+subject.String()] = text(note)
	}
}

func decodeRecord(key core.Key, it item) (core.Record, error) {
	r := core.Record{
		Key:       key,
		Due:       it.instant("due"),
		Prompt:    it.flag("prompt"),
		Marks:     it.number("marks"),
		Causes:    core.Causes{},
		Touched:   slices.MaxFunc([]time.Time{it.instant("markedAt"), it.instant("releasedAt")}, time.Time.Compare),
		Attempts:  int(it.number("attempts")),
		LastError: it.text("lastError"),
		Lease:     core.Lease{Token: it.text("token"), Fence: it.number("fence"), Until: it.instant("leaseUntil"), Saves: it.number("saves")},
		Unsettled: int(it.number("unsettled")),
		State:     core.StoredState{Owner: it.text("owner")},
		Recheck:   it.instant("recheck"),
	}
	if err := it.checkFormat(); err != nil {
		return r, err
	}
	var err error
	if r.Standing, err = decodeStanding(key, it); err != nil {
		return r, err
	}
	if state := it.text("state"); state != "" {
		r.State.Data = json.RawMessage(state)
	}
	if interests := it.text("interests"); interests != "" {
		if err := json.Unmarshal([]byte(interests), &r.Interests); err != nil {
			return r, fmt.Errorf("read the interests of %s: %w", key, err)
		}
	}
	for name := range it {
		if name, isCause := strings.CutPrefix(name, causePrefix); isCause {
			var subject core.Subject
			if err := subject.UnmarshalText([]byte(name)); err != nil {
				return r, fmt.Errorf("read the causes of %s: %w", key, err)
			}
			r.Causes[subject] = it.text(causePrefix + name)
		}
	}
	return r, nil
}
