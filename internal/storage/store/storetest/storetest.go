// Package storetest helps tests read local files through the store.
package storetest

import (
	"context"

	"github.com/gsql/gsql/internal/storage/store"
)

// Files describes local files. One that is missing fails when it is opened.
func Files(paths ...string) []store.File {
	files := make([]store.File, len(paths))
	for i, path := range paths {
		entry, _ := store.Local{}.Stat(context.Background(), path)
		entry.Path = path
		files[i] = store.File{Entry: entry, Store: store.Local{}}
	}
	return files
}

// Confine returns mounts that keep every path outside the warehouse, of the machine or of S3, within a folder.
func Confine(folder string) []store.Mount {
	mounts, err := store.NewMounts(map[string]string{"/": folder, "s3:": folder})
	if err != nil {
		panic(err)
	}
	return mounts
}
