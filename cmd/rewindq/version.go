package main

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/internal/buildinfo"
)

func versionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  rewindq version -o json",
		Args:    needs(),
		RunE:    a.action(func(context.Context, []string) error { return a.printVersion() }),
	}
}

func (a *app) printVersion() error {
	build := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{buildinfo.Rewindq(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return a.print(build, func() { a.out.Linef("rewindq %s (%s, %s)", build.Version, build.Go, build.Platform) })
}
