package job

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/lullops/lull/internal/format"
	"github.com/lullops/lull/internal/format/formattest"
)

func TestANoteOfAnEarlierReleaseAnnouncesItsVersionAndANewerOneOnlyWakes(t *testing.T) {
	announced := formattest.Opens[Announcement](t, format.Note, "secret-note")["every field"]
	assert.Equal(t, []string{"stage", "version"}, []string{announced.Stage, announced.Version})

	parsed, ok := ParseAnnouncement(announced.Note())
	assert.True(t, ok)
	assert.Equal(t, announced, parsed)
	for _, note := range []string{"", `{"format":99,"stage":"stage","version":"version"}`} {
		_, ok = ParseAnnouncement(note)
		assert.False(t, ok, note)
	}
}
