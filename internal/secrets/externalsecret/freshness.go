package externalsecret

import (
	"time"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
	"github.com/lullops/lull/internal/core"
	"github.com/lullops/lull/internal/secrets/window"
)

// clockSkew is how far in the future another machine may honestly have dated a refresh.
const clockSkew = 5 * time.Second

// freshness is all that decides whether to read the provider again.
type freshness struct {
	profile  Profile
	policy   esv1.RefreshPolicy
	interval time.Duration
	windows  window.Windows
	// synced is set once there has been a good sync; edited, if the ExternalSecret has changed
	// since the last; refreshed is when that began.
	synced, edited bool
	refreshed      time.Time
	// announced is set when a provider says that a value has changed, and reconfigured when a
	// store or a template's source has.
	announced, reconfigured bool
	// generates is set if any generator is used, and rotates if a sync makes a new password.
	generates, rotates bool
}

// periodic reports whether the Secret is meant to follow its provider at all.
func (f freshness) periodic() bool { return f.policy == esv1.RefreshPeriodic && f.interval > 0 }

// followsEvents reports whether a provider's event may cause a sync.
func (f freshness) followsEvents() bool { return f.periodic() && !f.rotates }

func (f freshness) due(now time.Time) bool {
	switch {
	case !f.synced:
		return true
	case f.policy == esv1.RefreshCreatedOnce:
		return false
	case f.policy == esv1.RefreshOnChange:
		return f.edited
	case f.interval <= 0:
		return f.edited && f.profile == Classic && !f.generates
	case f.edited, f.reconfigured && !f.generates:
		return true
	case f.windows.NextOpen(now).After(now):
		return false
	}
	return f.announced && f.followsEvents() || !now.Before(f.refreshed.Add(f.interval)) || f.refreshed.After(now.Add(clockSkew))
}

// heldBack reports whether only a closed window keeps a refresh from being due.
func (f freshness) heldBack(now time.Time) bool {
	open := f
	open.windows = window.Windows{}
	return open.due(now) && !f.due(now)
}

// next is when a refresh will be due, if nothing changes.
func (f freshness) next(now time.Time) core.Next {
	if !f.periodic() {
		return core.WaitForChange()
	}
	at := f.refreshed.Add(f.interval)
	if at.Before(now) || f.refreshed.After(now.Add(clockSkew)) {
		at = now
	}
	if open := f.windows.NextOpen(at); open.After(at) || f.interval >= core.Tick {
		return core.At(open)
	}
	return core.After(at.Sub(now))
}
