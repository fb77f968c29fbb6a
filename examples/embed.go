// Package examples embeds the example manifests, so that `lull demo` needs no checkout.
package examples

import "embed"

// Files holds the examples that the demo applies, by their paths below this directory.
//
//go:embed runnable secrets stack terraform
var Files embed.FS
