package job

import (
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"

	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/format"
)

// The topics of the services that announce changes to secrets. An object's namespace is its region.
var (
	SecretsTopic    = core.Topic{Name: "secretsmanager"}
	ParametersTopic = core.Topic{Name: "ssm"}
)

// MaxSecretID is the longest name or ARN that either service takes.
const MaxSecretID = 2048

// Secret is the subject to watch for a secret in Secrets Manager, by its name, ARN or partial ARN.
func Secret(region, id string) core.Subject {
	return core.Subject{Topic: SecretsTopic, Object: core.Object{Namespace: region, Name: id}}
}

// Parameter is the subject to watch for a parameter, by its name or ARN, whatever version or
// label follows that.
func Parameter(region, id string) core.Subject {
	if parsed, err := arn.Parse(id); err == nil {
		parsed.Resource, _, _ = strings.Cut(parsed.Resource, ":")
		id = parsed.String()
	} else {
		id, _, _ = strings.Cut(strings.TrimPrefix(id, "/"), ":") // "a" and "/a" are one parameter.
	}
	return core.Subject{Topic: ParametersTopic, Object: core.Object{Namespace: region, Name: id}}
}

// arnSuffix is what Secrets Manager adds to a secret's name to make its ARN.
var arnSuffix = regexp.MustCompile(`-[a-zA-Z0-9]{6}$`)

// PartialARN cuts the random suffix from a secret's ARN, or from the name within it.
func PartialARN(full string) string { return arnSuffix.ReplaceAllString(full, "") }

// maxPattern keeps a selector small. A longer pattern is left out, which only wakes more often.
const maxPattern = 512

// Search is the subject to watch for all names that have a prefix and match a pattern.
func Search(topic core.Topic, region, prefix, pattern string) core.Subject {
	if len(pattern) > maxPattern {
		pattern = ""
	}
	selector := url.Values{"prefix": {prefix[:min(len(prefix), maxPattern)]}, "pattern": {pattern}}
	return core.Subject{Topic: topic, Object: core.Object{Namespace: region}, Selector: selector.Encode()}
}

// FoundBy gives core.Change.Selects for a name.
func FoundBy(name string) func(selector string) bool {
	return func(selector string) bool {
		search, _ := url.ParseQuery(selector)                         // What cannot be read selects all.
		matched, _ := regexp.MatchString(search.Get("pattern"), name) // A bad pattern finds nothing.
		return matched && strings.HasPrefix(name, search.Get("prefix"))
	}
}

// Announcement says that a stage of a secret has moved to a version. It travels as a cause's note.
type Announcement struct {
	Name    string    `json:"name"`
	ARN     string    `json:"arn,omitempty"`
	Stage   string    `json:"stage"`
	Version string    `json:"version"`
	Time    time.Time `json:"time,omitzero"`
}

// Note gives core.Change.Note.
func (a Announcement) Note() string {
	note, _ := format.Encode(format.Note, a) // Without a note the readers are still woken.
	return string(note)
}

// ParseAnnouncement reads a note. One that is empty, or of a later release, announces no version.
func ParseAnnouncement(note string) (Announcement, bool) {
	a, err := format.Decode[Announcement](format.Note, "the note on a secret", []byte(note))
	return a, err == nil
}
