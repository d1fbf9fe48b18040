package queue_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestTheLibraryLinksNothingHeavyAndNeedsNoCgo(t *testing.T) {
	const format = `{{if not .Standard}}{{.ImportPath}}{{if .CgoFiles}} (cgo){{end}}{{end}}`
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", format, ".", "../worker")
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=1"), t.Output() // With it off, cgo files would go unlisted.
	packages, err := list.Output()
	expect.OK(t, err)
	if !strings.Contains(string(packages), "go.etcd.io/bbolt") {
		t.Fatalf("this is not the library's list of packages:\n%s", packages)
	}
	if heavy := regexp.MustCompile(`.*(sqlite|modernc|cobra|pflag|nats|prometheus|\(cgo\)).*`).FindAll(packages, -1); heavy != nil {
		t.Errorf("queue and worker link %q", heavy)
	}
}

func TestOnlyClustersLinkNATSAndNothingLinksItsServer(t *testing.T) {
	links := func(library string, packages ...string) bool {
		list := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps"}, packages...)...)
		list.Stderr = t.Output()
		linked, err := list.Output()
		expect.OK(t, err)
		return strings.Contains(string(linked), library)
	}
	if !links("nats-io/nats.go", "../cluster") || links("nats-io", ".", "./queuetest", "../worker", "../server", "../dashboard", "../sqlexport") {
		t.Error("cluster should link the NATS client, and no other package should")
	}
	if links("nats-io/nats-server", "../cluster", "../cmd/rewindq") {
		t.Error("the NATS server is linked into the product")
	}
}
