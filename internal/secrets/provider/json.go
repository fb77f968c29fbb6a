package provider

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"
)

var errNotObject = errors.New("the value is not a JSON object, so it has no members to extract")

// Property picks a part of a JSON value: the member of exactly that name if there is one, and
// otherwise what the name finds as a gjson path. A string comes without its quotes, and anything
// else as it was written. The empty property is the whole value, JSON or not.
func Property(value []byte, property string) ([]byte, error) {
	if property == "" {
		return value, nil
	}
	if member := gjson.GetBytes(value, gjson.Escape(property)); member.Exists() {
		return []byte(member.String()), nil
	}
	return Path(value, property)
}

// Path is Property without the try for an exact name.
func Path(value []byte, path string) ([]byte, error) {
	if err := checkPath(value, path); err != nil {
		return nil, err
	}
	found := gjson.GetBytes(value, path)
	if !found.Exists() {
		return nil, fmt.Errorf("the value has no property %q", path)
	}
	return []byte(found.String()), nil
}

// Members splits a JSON object: strings lose their quotes, null is empty, and anything else
// stays as it was written, so that numbers keep their digits.
func Members(value []byte) (map[string][]byte, error) {
	var raw map[string]json.RawMessage
	if json.Unmarshal(value, &raw) != nil || raw == nil { // The parser's error would quote the value.
		return nil, errNotObject
	}
	members := make(map[string][]byte, len(raw))
	for name, member := range raw {
		var text string
		if json.Unmarshal(member, &text) == nil {
			member = []byte(text)
		}
		members[name] = member
	}
	return members, nil
}
