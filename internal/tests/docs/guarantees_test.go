package docs_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

var (
	namedTest    = regexp.MustCompile("`((?:Test|Fuzz)\\w+)`")
	declaredTest = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w+)\(`)
)

func TestEveryGuaranteeNamesTestsThatExist(t *testing.T) {
	declared := map[string]bool{}
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.HasSuffix(file, "_test.go") {
			for _, match := range declaredTest.FindAllStringSubmatch(read(t, file), -1) {
				declared[match[1]] = true
			}
		}
		return err
	})
	expect.OK(t, err)
	named := namedTest.FindAllStringSubmatch(read(t, "docs/guarantees.md"), -1)
	if len(named) == 0 {
		t.Error("the page names no test")
	}
	for _, match := range named {
		if !declared[match[1]] {
			t.Errorf("there is no %s", match[1])
		}
	}
}
