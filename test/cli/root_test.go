package cli_test

import "testing"

func TestMistakesOnTheCommandLineAreNamed(t *testing.T) { runOfflineScripts(t, "root", nil) }
