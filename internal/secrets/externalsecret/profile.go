package externalsecret

import (
	"fmt"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/secrets/marks"
)

// Profile chooses between old and new releases of External Secrets Operator, on the few points
// where they visibly differ. docs/compatibility.md lists them.
type Profile string

// The empty Profile follows the API version that the cluster serves.
const (
	Classic Profile = "classic"
	Current Profile = "current"
)

// ParseProfile reads the operator's choice.
func ParseProfile(text string) (Profile, error) {
	if p := Profile(text); p == "" || p == Classic || p == Current {
		return p, nil
	}
	return "", fmt.Errorf("%q is not a profile: give %s or %s, or nothing to follow each cluster's API version", text, Classic, Current)
}

func (p Profile) orFor(apiVersion string) Profile {
	switch {
	case p != "":
		return p
	case apiVersion == esv1.APIVersion:
		return Current
	default:
		return Classic
	}
}

// digest is the one for a hash that is written for the first time.
func (p Profile) digest() marks.Digest {
	if p == Classic {
		return marks.MD5
	}
	return marks.SHA3
}
