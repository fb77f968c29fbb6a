// Command runner executes Terraform jobs: in Lambda, in CodeBuild or as a local process.
package main

import "github.com/lullops/lull/functions/runner/entry"

func main() { entry.Main() }
