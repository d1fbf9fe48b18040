package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/mount"
)

func TestOneOfManyRivalsGetsAName(t *testing.T) {
	t.Run("by a link", func(t *testing.T) { raceForNames(t, t.TempDir(), placeNew) })
	t.Run("by an exclusive rename", func(t *testing.T) { raceForNames(t, t.TempDir(), renameExclusive) })
	t.Run("under a lock", func(t *testing.T) { raceForNames(t, t.TempDir(), renameUnderLock) })
	t.Run("on exFAT", func(t *testing.T) { raceForNames(t, mount.ExFAT(t), placeNew) })
}

func raceForNames(t *testing.T, folder string, place func(from, to string) error) {
	for round := range 20 {
		name := filepath.Join(folder, strconv.Itoa(round))
		winners := make(chan string, 8)
		var rivals sync.WaitGroup
		for i := range cap(winners) {
			own := name + "-" + strconv.Itoa(i)
			expect.OK(t, os.WriteFile(own, []byte(own), 0o600))
			rivals.Go(func() {
				if err := place(own, name); err == nil {
					winners <- own
				} else if !errors.Is(err, fs.ErrExist) {
					t.Error(err)
				}
			})
		}
		rivals.Wait()
		content, err := os.ReadFile(name)
		expect.OK(t, err)
		if count := len(winners); count != 1 || <-winners != string(content) {
			t.Fatalf("%d rivals got the name, which holds %q", count, content)
		}
	}
}
