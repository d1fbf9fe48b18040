package main

import (
	"context"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestMissingServerSaysWhatToInstall(t *testing.T) {
	_, err := findProgram("absent-server", filepath.Join(t.TempDir(), "*"), "absent")
	if err == nil || !strings.Contains(err.Error(), "apt install absent") {
		t.Errorf("got %v", err)
	}
}

func TestServerThatDiesShowsItsOutput(t *testing.T) {
	d, err := newDaemon(t.TempDir(), syscall.SIGTERM)
	if err != nil {
		t.Fatal(err)
	}
	err = d.start(t.Context(), d.command("sh", "-c", "echo no room; exit 1"), func(context.Context) error { return syscall.ECONNREFUSED })
	if closed := d.close(); err == nil || closed == nil || !strings.Contains(closed.Error(), "no room") {
		t.Errorf("start gave %v, and close %v", err, closed)
	}
}

func TestWeakDurabilityIsRefused(t *testing.T) {
	err := expectSettings(map[string]string{"appendfsync": "always"}, func(string) (string, error) { return "everysec", nil })
	if err == nil || !strings.Contains(err.Error(), "appendfsync=everysec") {
		t.Errorf("got %v", err)
	}
}
