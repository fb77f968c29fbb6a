package engine

import "github.com/lullops/lull/internal/format"

func checkVersions(entries map[string]Entry) error {
	for name, entry := range entries {
		if err := checkVersion("the record of node "+name, entry.Version); err != nil {
			return err
		}
	}
	return nil
}

// checkTag refuses an object that a newer release has tagged: this one would write over the tag,
// and may not know what it forbids.
func checkTag(id Identity, tag *Tag) error {
	if tag == nil {
		return nil
	}
	return checkVersion("the tag on "+id.String(), tag.Version)
}

func checkVersion(what string, version int) error {
	if err := format.Entry.Check(what, version); err != nil {
		return &Refusal{Reason: ReasonNewerFormat, Cure: CureElsewhere, Message: err.Error()}
	}
	return nil
}
