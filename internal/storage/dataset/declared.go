package dataset

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// ListTable finds the data files of a table with the given partition columns, in the partitions
// that keep accepts. A table without such columns has the one partition that is its folder.
func ListTable(ctx context.Context, spec Spec, columns []types.Field, keep func(Partition) bool) (*Listing, error) {
	w, err := newWalker(ctx, spec)
	if err != nil {
		return nil, err
	}
	w.declared = true
	partitions, others, err := w.partitions(spec, columns)
	if err != nil {
		return nil, err
	}
	skipped := slices.DeleteFunc(slices.Clone(partitions), keep)
	partitions = slices.DeleteFunc(partitions, func(p Partition) bool { return !keep(p) })
	w.listAhead(entriesOf(partitions), false)
	for _, p := range partitions {
		if err := w.add(p.entry, position{folders: assignments(p.Folder)}); err != nil {
			return nil, err
		}
	}
	for _, other := range others {
		if w.flat && other.Kind == store.Folder {
			continue
		}
		if err := w.add(other, position{stray: true}); err != nil {
			return nil, err
		}
	}
	listing, err := w.listing()
	if err == nil {
		listing.Skipped = skipped
	}
	return listing, err
}

// ListTree finds the files at any depth in partitions that Partitions has listed, whatever the table's options leave out.
func ListTree(ctx context.Context, s store.Store, partitions []Partition) ([]File, error) {
	w, err := newWalker(ctx, Spec{Store: s, Options: source.Options{Values: map[string]string{optionRecursive: "true"}}})
	if err != nil {
		return nil, err
	}
	for _, p := range partitions {
		if err := w.add(p.entry, position{}); err != nil {
			return nil, err
		}
	}
	return w.direct, nil
}

// Partitions lists the partition folders of a table, empty ones too. Without
// columns, the table's folder is its only partition.
func Partitions(ctx context.Context, spec Spec, columns []types.Field) ([]Partition, error) {
	found, _, err := newBrowser(ctx, spec.Store).partitions(spec, columns)
	return found, err
}

// partitions also returns what lies beside the partition folders, at any level.
func (b *browser) partitions(spec Spec, columns []types.Field) (found []Partition, others []store.Entry, err error) {
	root, err := b.nearest(spec.Path)
	if err != nil {
		return nil, nil, err
	}
	if root.Path != spec.Path {
		return nil, nil, b.checkPlain(root)
	}
	found = []Partition{{entry: root}}
	for _, column := range columns {
		var deeper []Partition
		b.listAhead(entriesOf(found), false)
		for _, parent := range found {
			entries, err := b.visible(parent.entry)
			if err != nil {
				return nil, nil, err
			}
			for _, entry := range entries {
				said := assignments(entry.Name())
				if len(said) == 0 || entry.Kind == store.Regular || !spec.Options.Casing.Equal(said[0].column, column.Name) {
					others = append(others, entry)
					continue
				}
				name, err := said[0].folderName(column, spec.Options.Zone)
				if err != nil {
					return nil, nil, err
				}
				names := append(slices.Clip(parent.Names), name)
				deeper = append(deeper, Partition{Folder: filepath.Join(parent.Folder, entry.Name()), Names: names, entry: entry})
			}
		}
		found = deeper
	}
	return found, others, nil
}

func entriesOf(partitions []Partition) []store.Entry {
	entries := make([]store.Entry, len(partitions))
	for i, p := range partitions {
		entries[i] = p.entry
	}
	return entries
}

// folderName returns the name that gsql would give the folder.
func (a assignment) folderName(column types.Field, zone *time.Location) (string, error) {
	value, err := a.value(column.Type, zone)
	if err != nil {
		return "", err
	}
	return FolderName(column.Name, vector.Of(column.Type.Plain(), value), 0, zone)
}
