package damage_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

func sampleOfFormat1(t *testing.T, name string) (im image, dumped []byte) {
	base := filepath.Join("testdata", "format1", name)
	im.file = unzip(t, base+".db.gz")
	if name == "crashed" {
		im.tail = unzip(t, base+".db.tail.gz")
	}
	return im, expect.Must(os.ReadFile(base + ".jsonl"))
}

// copyFolder returns the queue's path in a copy of its folder, as a kill would leave that.
func copyFolder(t *testing.T, path string) string {
	copied := tempPath(t)
	expect.OK(t, os.CopyFS(filepath.Dir(copied), os.DirFS(filepath.Dir(path))))
	return copied
}

func TestAMigrationThatIsKilledOrFailsAtAnyStepLosesNothing(t *testing.T) {
	for _, name := range []string{"closed", "crashed"} {
		im, want := sampleOfFormat1(t, name)
		path := im.write(t)
		var killed []string
		steps := 0
		expect.OK(t, expect.Must(open(path, func(c *backend.Config) {
			c.CheckpointEvery = 8
			c.Intercept = func(_ store.Step, do func() error) error {
				steps++
				killed = append(killed, copyFolder(t, path))
				err := do()
				killed = append(killed, copyFolder(t, path))
				return err
			}
		})).Close())
		if steps < 5 {
			t.Fatalf("%s: the migration took only %d steps", name, steps)
		}
		for i, path := range killed {
			for _, options := range [][]queue.OpenOption{{queue.ReadOnly()}, nil} {
				expectSample(t, fmt.Sprint(name, ", killed at point ", i), dump(t, path, options...), want)
			}
			expect.Equal(t, "leftovers", expect.Must(filepath.Glob(path+".[rt]*")), nil)
		}
		for failing := 1; failing <= steps; failing++ {
			path, step := im.write(t), 0
			_, err := open(path, func(c *backend.Config) {
				c.CheckpointEvery = 8
				c.Intercept = func(_ store.Step, do func() error) error {
					step++
					if step == failing {
						return syscall.ENOSPC
					}
					return do()
				}
			})
			expect.Fails(t, err, syscall.ENOSPC, "format")
			im.expectAt(t, path, fmt.Sprint("a failure of step ", failing))
			expectSample(t, fmt.Sprint(name, ", after a failure of step ", failing), dump(t, path), want)
		}
	}
}

func TestAQueueOfFormat1IsBackedUpSalvagedAndMirroredAsItIs(t *testing.T) {
	for _, name := range []string{"closed", "crashed"} {
		im, want := sampleOfFormat1(t, name)
		path, ctx := im.write(t), t.Context()
		old := mustOpen(t, path, queue.ReadOnly())
		expect.OK(t, old.Backup(ctx, path+".backup"))
		exported := expect.Must(sqlexport.Export(ctx, old, path+".sqlite"))
		losses, err := queue.Salvage(ctx, path, path+".saved")
		expect.OK(t, errors.Join(err, old.Close()))
		expect.Equal(t, "the losses", losses.None(), true)
		im.expectAt(t, path, "reading")
		for _, copied := range []string{path + ".backup", path + ".saved"} {
			expectSample(t, copied, dump(t, copied, queue.ReadOnly()), want)
		}
		q := mustOpen(t, path)
		expect.Must(task.Enqueue(ctx, q, "new"))
		followed := make(chan int64, 100)
		stop := testqueue.Background(t, func(ctx context.Context) error {
			return sqlexport.Follow(ctx, q, path+".sqlite", sqlexport.WithProgress(func(done, _ int64) { followed <- done }))
		})
		expect.Equal(t, "where the mirror goes on to", expect.Receive(t, followed), exported.Seq+1)
		stop()
	}
}
