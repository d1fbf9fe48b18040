package files

import "path/filepath"

// SyncFolderOf makes the name of the file at path outlast a power cut.
func SyncFolderOf(path string) error { return syncDir(filepath.Dir(path)) }
