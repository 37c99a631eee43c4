package dataset

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
)

// Spec says how files become a table.
type Spec struct {
	Store  store.Store
	Path   string // absolute
	Format string // empty to go by the extensions
	// Options.Schema, if declared, includes the partition columns.
	Options source.Options
	// PartitionsAsText turns off type inference for partition columns that are not declared.
	PartitionsAsText bool
}

// File is a data file as it was when it was listed.
type File struct {
	store.File
	// folders are the column=value folders that the file lies in, outermost first.
	folders []assignment
}

// Listing is the files of a Spec at one moment.
type Listing struct {
	Spec  Spec
	Files []File
	// Skipped are the partitions that ListTable was told to leave out.
	Skipped []Partition
}

// Fingerprint changes when a file's name, size or time does, or the way it is read.
// It survives moving the whole folder. Stored statistics hold one, so its recipe is part of the warehouse's format.
func (l *Listing) Fingerprint() string {
	var columns []string
	for _, field := range l.Spec.Options.Schema {
		columns = append(columns, fmt.Sprintf("{%s %s}", field.Name, field.Type))
	}
	text := fmt.Appendln(nil, l.Spec.Format, l.Spec.Options.Values, columns, l.Spec.Options.Detect, l.Spec.PartitionsAsText)
	for _, file := range l.Files {
		text = fmt.Appendf(text, "%q %d %d\n", strings.TrimPrefix(file.Path, l.Spec.Path), file.Size, file.Modified)
	}
	sum := sha256.Sum256(text)
	return fmt.Sprintf("%x", sum[:16])
}

// Version changes with the Fingerprint, and also when a file is replaced or rewritten and keeps its size and time.
func (l *Listing) Version() string {
	digest := sha256.New()
	for _, file := range l.Files {
		_, _ = fmt.Fprintln(digest, file.Identity, file.Changed) // a hash takes any bytes
	}
	return fmt.Sprintf("%s%x", l.Fingerprint(), digest.Sum(nil)[:16])
}

// PartitionNames returns the columns that the files' folders give.
func (l *Listing) PartitionNames() []string {
	if len(l.Files) == 0 {
		return nil
	}
	return columnNames(l.Files[0].folders)
}

// withoutColumns returns the fields that have none of the names.
func withoutColumns(fields []types.Field, names []string, casing types.Casing) []types.Field {
	fields = slices.Clone(fields)
	for _, name := range names {
		if i := casing.FieldIndex(fields, name); i >= 0 {
			fields = slices.Delete(fields, i, i+1)
		}
	}
	return fields
}

// IsRemote reports whether the files are in an object store.
func (l *Listing) IsRemote() bool {
	_, isRemote := l.Spec.Store.(store.Remote)
	return isRemote
}

// ChangedFile returns the path of a file that is no longer as it was listed, or "". An object is not asked for: reading it checks that.
func (l *Listing) ChangedFile(ctx context.Context) string {
	if l.IsRemote() {
		return ""
	}
	for _, file := range l.Files {
		now, err := file.Store.Stat(ctx, file.Path)
		if err != nil || now.Size != file.Size || now.Modified != file.Modified || now.Identity != file.Identity {
			return file.Path
		}
	}
	return ""
}

// Includes reports whether l has every file of another listing, as it is there.
func (l *Listing) Includes(other *Listing) bool {
	own := map[string]File{}
	for _, file := range l.Files {
		own[file.Path] = file
	}
	return !slices.ContainsFunc(other.Files, func(file File) bool {
		same, listed := own[file.Path]
		return !listed || same.Size != file.Size || same.Modified != file.Modified
	})
}
