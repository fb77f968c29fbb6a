package proxy

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"sync"
)

// LeaveUnprocessed is a hook for BatchWriteItem. It passes on the first half of the items, and
// answers that the others were left unprocessed.
func LeaveUnprocessed(call Call, forward Forward) (*http.Response, error) {
	type items map[string][]json.RawMessage
	var request struct{ RequestItems items }
	if err := json.Unmarshal(call.Body, &request); err != nil {
		return nil, err
	}
	taken, left := items{}, items{}
	for table, all := range request.RequestItems {
		half := len(all) / 2
		if left[table] = all[half:]; half > 0 {
			taken[table] = all[:half]
		}
	}
	if len(taken) > 0 {
		response, err := forwardShorter(call, forward, map[string]items{"RequestItems": taken})
		if err != nil || response.StatusCode != http.StatusOK {
			return response, err
		}
		_ = response.Body.Close()
	}
	return ReplyJSON(http.StatusOK, map[string]items{"UnprocessedItems": left})
}

// afterEmptyPage stands for the start of the results in the query that follows an empty page.
const afterEmptyPage = `{"afterEmptyPage":{"BOOL":true}}`

// EmptyFirstPage is a hook for Query. It puts a page with no items and a LastEvaluatedKey before
// the results. It must also see the call that follows.
func EmptyFirstPage(call Call, forward Forward) (*http.Response, error) {
	var request map[string]json.RawMessage
	if err := json.Unmarshal(call.Body, &request); err != nil {
		return nil, err
	}
	switch string(request["ExclusiveStartKey"]) {
	case "":
		return Reply(http.StatusOK, "application/json", `{"Items":[],"LastEvaluatedKey":`+afterEmptyPage+`}`), nil
	case afterEmptyPage:
		delete(request, "ExclusiveStartKey")
		return forwardShorter(call, forward, request)
	default:
		return forward()
	}
}

// forwardShorter forwards a call with a part of its body. The body is padded, since Forward sends
// the bytes that it was made with.
func forwardShorter(call Call, forward Forward, part any) (*http.Response, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(part); err != nil {
		return nil, err
	}
	if body.Len() > len(call.Body) {
		return nil, errors.New("the new body is longer than the call's")
	}
	copy(call.Body, bytes.Repeat([]byte(" "), len(call.Body)))
	copy(call.Body, body.Bytes())
	return forward()
}

// StaleIndex returns a hook for Query under which the indexes stand still: each partition of an
// index goes on giving the first answer that it gave.
func StaleIndex() Hook {
	var answers sync.Map
	return func(call Call, forward Forward) (*http.Response, error) {
		var request struct {
			IndexName                 string
			ExpressionAttributeValues map[string]struct{ S string }
		}
		if err := json.Unmarshal(call.Body, &request); err != nil || request.IndexName == "" {
			return forward()
		}
		partition, err := json.Marshal(request) // It leaves out the numbers, which bound the range.
		if err != nil {
			return nil, err
		}
		response, err := forward()
		if err != nil || response.StatusCode != http.StatusOK {
			return response, err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return nil, err
		}
		first, _ := answers.LoadOrStore(string(partition), string(body))
		return Reply(http.StatusOK, "application/json", first.(string)), nil
	}
}

// Stragglers holds writes that have timed out for their client and are still on their way.
// The zero value is ready to use.
type Stragglers struct {
	mu   sync.Mutex
	held []Forward
}

// Hold is a hook that cuts the client off, and keeps the call for Land.
func (s *Stragglers) Hold(_ Call, forward Forward) (*http.Response, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.held = append(s.held, forward)
	return nil, errDropped
}

// Land passes on the calls that are held, and says how many they were.
func (s *Stragglers) Land() int {
	s.mu.Lock()
	held := s.held
	s.held = nil
	s.mu.Unlock()
	for _, forward := range held {
		if response, err := forward(); err == nil {
			_ = response.Body.Close()
		}
	}
	return len(held)
}
