package catalog

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/store"
)

// Partitions returns the names of a table's partitions that the selector picks, sorted.
func (s *Session) Partitions(ctx context.Context, table *Object, selector dataset.Selector) (names []string, err error) {
	err = s.metastore.read(ctx, func(definitions) error {
		partitions, err := s.partitions(ctx, table, selector)
		names = partitionNames(partitions)
		return err
	})
	return names, err
}

func partitionNames(partitions []dataset.Partition) []string {
	names := make([]string, len(partitions))
	for i, p := range partitions {
		names[i] = p.Name()
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// AddPartitions makes empty partitions, or attaches dropped ones again. Each selector has every column.
func (s *Session) AddPartitions(ctx context.Context, found *Object, partitions []dataset.Selector, ifExists IfExists) error {
	return s.updateObject(ctx, found, func(ch *change, table *Object) error {
		var added []string
		for _, selector := range partitions {
			existing, err := s.partitions(ctx, table, selector)
			switch {
			case err != nil:
				return err
			case len(existing) == 0 && s.hasList(table): // its folder need not exist
				added = append(added, dataset.Partition{Names: selector}.Name())
			case len(existing) == 0:
				if err := ch.checkWritable(table, filepath.Join(selector...)); err != nil {
					return err
				}
				added = append(added, ch.makePartition(table, selector))
			case ifExists == Fail && (table.Location == "" || s.hasList(table)):
				// Without a list, a folder in a Location is a partition at once, but a script for Spark has yet to add it.
				return sqlerr.PartitionsAlreadyExist.New("%s already has the partition %s.", table.key, existing[0].Name())
			}
		}
		ch.changePartitions(table, nil, added)
		return nil
	})
}

// makePartition makes sure that a partition has a folder, and returns its name.
func (ch *change) makePartition(table *Object, names []string) string {
	plan, folder := ch.files(table)
	plan.MakeFolder(filepath.Join(folder, filepath.Join(names...)))
	return dataset.Partition{Names: names}.Name()
}

// DropPartitions removes partitions. A table with a Location only stops reading them.
func (s *Session) DropPartitions(ctx context.Context, found *Object, selectors []dataset.Selector, ifExists bool) error {
	return s.updateObject(ctx, found, func(ch *change, table *Object) error {
		var dropped []dataset.Partition
		for _, selector := range selectors {
			picked, err := s.partitions(ctx, table, selector)
			if err != nil {
				return err
			}
			if len(picked) == 0 && !ifExists {
				return noSuchPartition(table, selector)
			}
			dropped = append(dropped, picked...)
		}
		if table.Location == "" {
			for _, p := range dropped {
				ch.discard(table, p.Folder, false)
			}
			return ch.retirePartitions(table, dropped)
		}
		changed := table.copy()
		changed.Detached = slices.Sorted(slices.Values(slices.Concat(table.Detached, partitionNames(dropped))))
		changed.Partitions = without(table.Partitions, changed.Detached)
		ch.put(changed)
		return nil
	})
}

func noSuchPartition(table *Object, selector dataset.Selector) error {
	named := slices.DeleteFunc(slices.Clone(selector), func(name string) bool { return name == "" })
	return sqlerr.PartitionsNotFound.New("%s has no partition %s.", table.key, strings.Join(named, "/"))
}

// retirePartitions takes out partitions, and the folders above them that this leaves empty.
func (ch *change) retirePartitions(table *Object, partitions []dataset.Partition) error {
	plan, folder := ch.files(table)
	parents := map[string]bool{}
	for _, p := range partitions {
		if err := cmp.Or(ch.checkWritable(table, p.Folder), ch.guard.CheckRemovable(store.Join(table.folder, p.Folder))); err != nil {
			return err
		}
		path := filepath.Join(folder, p.Folder)
		if err := plan.Retire(path); err != nil {
			return err
		}
		parents[filepath.Dir(path)] = true
	}
	for _, parent := range slices.Sorted(maps.Keys(parents)) {
		plan.Prune(parent, folder)
	}
	return nil
}

// Truncate removes the rows of a managed table's partitions that the selector picks. The partitions stay.
func (s *Session) Truncate(ctx context.Context, found *Object, selector dataset.Selector) error {
	return s.updateObject(ctx, found, func(ch *change, table *Object) error {
		picked, err := s.partitions(ctx, table, selector)
		if err != nil {
			return err
		}
		if len(picked) == 0 && len(selector) > 0 && !slices.Contains(selector, "") {
			return noSuchPartition(table, selector)
		}
		listing, err := s.listPartitions(ctx, table, selector)
		if err != nil {
			return err
		}
		if len(selector) == 0 {
			picked = []dataset.Partition{{Folder: "."}}
		}
		for _, p := range picked {
			ch.discard(table, p.Folder, true)
		}
		return ch.retireFiles(table, listing.Files)
	})
}
