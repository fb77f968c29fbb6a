package dynamo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/lullops/lull/internal/core"
)

const (
	held          = "#token = :token AND #fence = :fence"
	heldUnmarked  = held + " AND #marks = :marks"
	causesPerMark = 100 // An expression holds 4 KB.
)

// Due implements core.Store.
func (s *Store) Due(ctx context.Context, cluster string, by time.Time) ([]core.Candidate, error) {
	const condition = "#queue = :queue AND #due <= :by"
	var candidates []core.Candidate
	err := s.query(ctx, &dynamodb.QueryInput{
		IndexName:                 new("due"),
		KeyConditionExpression:    new(condition),
		ExpressionAttributeNames:  names(condition),
		ExpressionAttributeValues: item{":queue": text(s.queue(cluster)), ":by": instant(by)},
	}, func(it item) error {
		key, err := core.ParseKey(cluster + "/" + it.text("sk"))
		candidates = append(candidates, core.Candidate{Key: key, Due: it.instant("due"), Prompt: it.flag("prompt"), LeasedUntil: it.instant("leaseUntil")})
		return err
	})
	return candidates, err
}

// Get implements core.Store.
func (s *Store) Get(ctx context.Context, key core.Key) (core.Record, error) {
	out, err := s.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &s.name, Key: s.recordKey(key), ConsistentRead: new(true)})
	if err != nil {
		return core.Record{}, s.explain(err)
	}
	return decodeRecord(key, out.Item)
}

// Mark implements core.Store. A retried mark counts twice, which does no harm.
func (s *Store) Mark(ctx context.Context, key core.Key, now time.Time, causes core.Causes) error {
	subjects := slices.Collect(maps.Keys(causes))
	for {
		some := subjects[:min(len(subjects), causesPerMark)]
		u := update{values: item{":queue": text(s.queue(key.Cluster)), ":now": instant(now), ":one": number(1)}, names: map[string]string{}}
		sets := []string{"#queue = :queue", "#due = :now"}
		for i, subject := range some {
			name, value := fmt.Sprint("#c", i), fmt.Sprint(":c", i)
			sets = append(sets, name+" = "+value)
			u.names[name], u.values[value] = causePrefix+subject.String(), text(causes[subject])
		}
		if err := s.mark(ctx, key, u, strings.Join(sets, ", ")); err != nil {
			return err
		}
		if subjects = subjects[len(some):]; len(subjects) == 0 {
			return nil
		}
	}
}

// mark keeps in markedAt the latest time of any mark. An update cannot take a maximum, so a mark
// that has been overtaken is made a second time, without it.
func (s *Store) mark(ctx context.Context, key core.Key, u update, sets string) error {
	u.expression = "SET " + sets + ", #markedAt = :now ADD #marks :one"
	u.condition = "attribute_not_exists(#markedAt) OR #markedAt <= :now"
	_, overtaken, err := s.update(ctx, key, u)
	if overtaken {
		u.expression, u.condition = "SET "+sets+" ADD #marks :one", ""
		_, _, err = s.update(ctx, key, u)
	}
	return err
}

// Create implements core.Store. Only a transaction can give each item of a batch a condition.
func (s *Store) Create(ctx context.Context, marks map[core.Key]core.Causes, now time.Time) error {
	actions := make([]types.TransactWriteItem, 0, len(marks))
	for key, causes := range marks {
		it := s.recordKey(key)
		it["queue"], it["due"], it["markedAt"], it["marks"] = it["pk"], instant(now), instant(now), number(1)
		it.setCauses(causes)
		actions = append(actions, types.TransactWriteItem{Put: &types.Put{
			TableName: &s.name, Item: it, ConditionExpression: new("attribute_not_exists(pk)"),
		}})
	}
	_, err := s.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: actions})
	return s.explain(err)
}

// Acquire implements core.Store.
func (s *Store) Acquire(ctx context.Context, key core.Key, claim core.Claim) (core.Record, error) {
	due := "#due <= :now"
	if claim.EvenIfIdle {
		due = "(attribute_not_exists(#due) OR #due <= :now)"
	}
	it, _, err := s.update(ctx, key, update{
		expression: "SET #token = :token, #leaseUntil = :until, #format = :format REMOVE #saves ADD #fence :one, #unsettled :one, #marks :zero",
		condition:  due + " AND (attribute_not_exists(#leaseUntil) OR #leaseUntil < :now) AND " + notNewer,
		values: item{
			":token": text(claim.Token), ":now": instant(claim.Now), ":until": instant(claim.Until),
			":format": currentFormat, ":one": number(1), ":zero": number(0),
		},
		returns: types.ReturnValueAllNew,
	})
	if err != nil {
		return core.Record{}, err
	}
	record, err := decodeRecord(key, it)
	// The token decides, not the condition: if a reply was lost, the retry fails on our own lease.
	if err == nil && record.Lease.Token != claim.Token {
		return core.Record{}, &core.UnavailableError{Record: record}
	}
	return record, err
}

// Renew implements core.Store.
func (s *Store) Renew(ctx context.Context, key core.Key, lease core.Lease) error {
	return s.advance(ctx, key, lease, update{
		expression: "SET #leaseUntil = :until",
		condition:  "#leaseUntil <= :until",
		values:     item{":until": instant(lease.Until)},
	})
}

// Save implements core.Store.
func (s *Store) Save(ctx context.Context, key core.Key, lease core.Lease, state core.StoredState) error {
	return s.advance(ctx, key, lease, update{
		expression: "SET #owner = :owner, #state = :state, #saves = :saves",
		condition:  "(attribute_not_exists(#saves) OR #saves <= :saves)",
		values:     item{":owner": text(state.Owner), ":state": text(string(state.Data)), ":saves": number(lease.Saves)},
	})
}

// Release implements core.Store.
func (s *Store) Release(ctx context.Context, record core.Record, now time.Time) (marked bool, err error) {
	it, err := s.encodeRecord(record)
	if err != nil {
		return false, err
	}
	it["releasedAt"] = instant(now)
	_, err = s.client.PutItem(ctx, &dynamodb.PutItemInput{
		TableName:                           &s.name,
		Item:                                it,
		ConditionExpression:                 new(heldUnmarked),
		ExpressionAttributeNames:            names(heldUnmarked),
		ExpressionAttributeValues:           unmarkedValues(record),
		ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
	})
	current, refused := refusal(err)
	switch {
	case !refused:
		return false, s.explain(err)
	case current.text("released") == record.Lease.Token: // Our own write, whose reply was lost.
		return current.number("marks") != record.Marks, nil
	default:
		return true, s.releaseMarked(ctx, record, it, now)
	}
}

// releaseMarked ends a lease without touching what the marks have written.
func (s *Store) releaseMarked(ctx context.Context, record core.Record, released item, now time.Time) error {
	u := update{condition: held, values: leaseValues(record.Lease)}
	u.values[":now"] = instant(now)
	sets := []string{"#due = :now", "#releasedAt = :now"}
	removes := "#token, #leaseUntil, #saves, #unsettled"
	for _, name := range []string{"released", "attempts", "lastError", "owner", "state", "interests", "recheck", "standing", "attention"} {
		if released[name] == nil {
			removes += ", #" + name
			continue
		}
		sets = append(sets, "#"+name+" = :"+name)
		u.values[":"+name] = released[name]
	}
	u.names = map[string]string{}
	for i, subject := range slices.Collect(maps.Keys(record.Causes))[:min(len(record.Causes), causesPerMark/2)] {
		name, value := fmt.Sprint("#c", i), fmt.Sprint(":c", i)
		sets = append(sets, fmt.Sprintf("%s = if_not_exists(%[1]s, %s)", name, value))
		u.names[name], u.values[value] = causePrefix+subject.String(), text(record.Causes[subject])
	}
	u.expression = "SET " + strings.Join(sets, ", ") + " REMOVE " + removes
	current, refused, err := s.update(ctx, record.Key, u)
	if refused && current.text("released") != record.Lease.Token {
		return core.ErrLeaseLost
	}
	return err
}

// Retire implements core.Store.
func (s *Store) Retire(ctx context.Context, record core.Record) (marked bool, err error) {
	_, err = s.client.DeleteItem(ctx, &dynamodb.DeleteItemInput{
		TableName:                           &s.name,
		Key:                                 s.recordKey(record.Key),
		ConditionExpression:                 new(heldUnmarked),
		ExpressionAttributeNames:            names(heldUnmarked),
		ExpressionAttributeValues:           unmarkedValues(record),
		ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld,
	})
	current, refused := refusal(err)
	switch {
	case !refused:
		return false, s.explain(err)
	case len(current) == 0: // Gone, perhaps by our own write.
		return false, nil
	case current.text("token") == record.Lease.Token:
		return true, nil
	default:
		return false, core.ErrLeaseLost
	}
}

// advance makes an update under a lease. If only its own condition fails, the holder's later
// write has overtaken it, and there is nothing left to do.
func (s *Store) advance(ctx context.Context, key core.Key, lease core.Lease, u update) error {
	u.condition = held + " AND " + u.condition
	maps.Copy(u.values, leaseValues(lease))
	current, refused, err := s.update(ctx, key, u)
	if refused && (current.text("token") != lease.Token || current.number("fence") != lease.Fence) {
		return core.ErrLeaseLost
	}
	return err
}

func leaseValues(lease core.Lease) item {
	return item{":token": text(lease.Token), ":fence": number(lease.Fence)}
}

func unmarkedValues(record core.Record) item {
	values := leaseValues(record.Lease)
	values[":marks"] = number(record.Marks)
	return values
}

// update is an UpdateItem. In its expressions #name stands for the attribute of that name,
// unless names says otherwise.
type update struct {
	expression, condition string
	names                 map[string]string
	values                item
	returns               types.ReturnValue
}

// update returns the attributes asked for or, if the condition failed, the item as it stands.
func (s *Store) update(ctx context.Context, key core.Key, u update) (it item, refused bool, err error) {
	input := &dynamodb.UpdateItemInput{
		TableName:                 &s.name,
		Key:                       s.recordKey(key),
		UpdateExpression:          &u.expression,
		ExpressionAttributeNames:  names(u.expression + " " + u.condition),
		ExpressionAttributeValues: u.values,
		ReturnValues:              u.returns,
	}
	maps.Copy(input.ExpressionAttributeNames, u.names)
	if u.condition != "" {
		input.ConditionExpression = &u.condition
		input.ReturnValuesOnConditionCheckFailure = types.ReturnValuesOnConditionCheckFailureAllOld
	}
	out, err := s.client.UpdateItem(ctx, input)
	if current, refused := refusal(err); refused {
		return current, true, nil
	}
	if err != nil {
		return nil, false, s.explain(err)
	}
	return out.Attributes, false, nil
}

func refusal(err error) (current item, refused bool) {
	if failed, ok := errors.AsType[*types.ConditionalCheckFailedException](err); ok {
		return failed.Item, true
	}
	return nil, false
}

var placeholder = regexp.MustCompile(`#\w+`)

// names spells out an expression's placeholders, since many plain words are reserved.
func names(expression string) map[string]string {
	all := map[string]string{}
	for _, name := range placeholder.FindAllString(expression, -1) {
		all[name] = name[1:]
	}
	return all
}
