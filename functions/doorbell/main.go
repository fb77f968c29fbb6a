// Command doorbell is the admission webhook that wakes lull's jobs.
package main

import "github.com/lullops/lull/functions/doorbell/entry"

func main() { entry.Main() }
