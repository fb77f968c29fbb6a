package cli_test

import "testing"

func TestCheckJudgesFilesWithNoClusterAtHand(t *testing.T) { runOfflineScripts(t, "check", nil) }

func TestCheckJudgesWhatAClusterHolds(t *testing.T) { runScripts(t, "check-live", nil) }
