//go:build ruleguard

package main

// The linter reads ../.ci/rules.go with this package, and the go command does not look into that folder.
import _ "github.com/quasilyte/go-ruleguard/dsl"
