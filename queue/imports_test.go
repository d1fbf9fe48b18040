package queue_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func TestTheLibraryLinksNothingHeavyAndNeedsNoCgo(t *testing.T) {
	const format = `{{if not .Standard}}{{.ImportPath}}{{if .CgoFiles}} (cgo){{end}}{{end}}`
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", format, ".", "../worker")
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=1"), t.Output() // With it off, cgo files would go unlisted.
	packages, err := list.Output()
	ok(t, err)
	if !strings.Contains(string(packages), "go.etcd.io/bbolt") {
		t.Fatalf("this is not the library's list of packages:\n%s", packages)
	}
	if heavy := regexp.MustCompile(`.*(sqlite|modernc|cobra|pflag|nats|prometheus|\(cgo\)).*`).FindAll(packages, -1); heavy != nil {
		t.Errorf("queue and worker link %q", heavy)
	}
}
