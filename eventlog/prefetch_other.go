//go:build !linux

package eventlog

import "os"

func willNeed(*os.File, int64, int64) {}
