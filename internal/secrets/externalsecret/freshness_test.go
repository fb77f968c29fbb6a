package externalsecret

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	esv1 "github.com/lullops/lull/api/externalsecrets/v1"
)

func TestWhenARefreshIsDue(t *testing.T) {
	now := time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	for name, tc := range map[string]struct {
		edit func(*freshness)
		due  bool
	}{
		"not within the interval":                {func(*freshness) {}, false},
		"never synced":                           {func(f *freshness) { f.synced = false }, true},
		"after an edit":                          {func(f *freshness) { f.edited = true }, true},
		"once the interval has passed":           {func(f *freshness) { f.interval, f.refreshed = time.Second, now.Add(-5*time.Second) }, true},
		"with no refresh time":                   {func(f *freshness) { f.refreshed = time.Time{} }, true},
		"with a refresh time in the future":      {func(f *freshness) { f.refreshed = now.Add(time.Minute) }, true},
		"not for another machine's clock":        {func(f *freshness) { f.refreshed = now.Add(time.Second) }, false},
		"never at interval 0":                    {func(f *freshness) { f.interval, f.refreshed = 0, time.Time{} }, false},
		"not for an edit at interval 0":          {func(f *freshness) { f.interval, f.edited = 0, true }, false},
		"for an edit at interval 0, if classic":  {func(f *freshness) { f.interval, f.edited, f.profile = 0, true, Classic }, true},
		"but not if that would generate again":   {func(f *freshness) { f.interval, f.edited, f.profile, f.generates = 0, true, Classic, true }, false},
		"OnChange, for an edit at interval 0":    {func(f *freshness) { f.policy, f.interval, f.edited = esv1.RefreshOnChange, 0, true }, true},
		"OnChange, not for time or events":       {func(f *freshness) { f.policy, f.refreshed, f.announced = esv1.RefreshOnChange, time.Time{}, true }, false},
		"CreatedOnce, not even for an edit":      {func(f *freshness) { f.policy, f.edited = esv1.RefreshCreatedOnce, true }, false},
		"CreatedOnce, the first time":            {func(f *freshness) { f.policy, f.synced = esv1.RefreshCreatedOnce, false }, true},
		"for a provider's event":                 {func(f *freshness) { f.announced = true }, true},
		"not for an event at interval 0":         {func(f *freshness) { f.interval, f.announced = 0, true }, false},
		"not for an event if a password rotates": {func(f *freshness) { f.announced, f.generates, f.rotates = true, true, true }, false},
		"for a changed store or template":        {func(f *freshness) { f.reconfigured = true }, true},
		"not for those with a generator":         {func(f *freshness) { f.reconfigured, f.generates = true, true }, false},
	} {
		t.Run(name, func(t *testing.T) {
			f := freshness{profile: Current, policy: esv1.RefreshPeriodic, interval: time.Hour, synced: true, refreshed: now.Add(-time.Minute)}
			tc.edit(&f)
			assert.Equal(t, tc.due, f.due(now))
		})
	}
}
