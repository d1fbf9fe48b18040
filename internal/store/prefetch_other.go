//go:build !linux

package store

import "os"

func willNeed(*os.File, int64, int64) {}
