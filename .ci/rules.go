//go:build ruleguard

// Package rules holds the project's own checks, which golangci-lint runs.
package rules

import "github.com/quasilyte/go-ruleguard/dsl"

// oneEffect allows only a short declaration in the header of an if or a switch.
func oneEffect(m dsl.Matcher) {
	m.Match(
		`if $s; $_ { $*_ }`,
		`if $s; $_ { $*_ } else { $*_ }`,
		`if $s; $_ { $*_ } else if $*_ { $*_ }`,
		`if $s; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $s; { $*_ }`,
		`switch $s; $_ { $*_ }`,
	).
		Where(!m["s"].Text.Matches(`^[\w, ]+:=`)).
		Report("move `$s` out of the header: one statement has one effect")
}
