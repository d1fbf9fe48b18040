// Package buildinfo names the build of the running program.
package buildinfo

import (
	"regexp"
	"runtime/debug"
	"sync"
)

const (
	module  = "github.com/rewindq/rewindq"
	unknown = "devel"
)

// Program is the main module's version, or its commit if that has no tag.
// It is short, because every claim records it.
var Program = sync.OnceValue(func() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return unknown
	}
	return short(info.Main.Version)
})

// Rewindq is the version of rewindq that the program was built with.
var Rewindq = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range append(info.Deps, &info.Main) {
			if dep.Path == module {
				return short(dep.Version)
			}
		}
	}
	return unknown
})

func short(version string) string {
	if version == "" || version == "(devel)" {
		return unknown
	}
	return regexp.MustCompile(`^v.*\d{14}-`).ReplaceAllString(version, "")
}
