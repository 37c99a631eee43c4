package catalog

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
)

// As in Spark, a folder in a Location is a partition only once a statement has added it to the table's Partitions.

// TrackPartitions gives a new table an empty list of partitions, if it is of the kind that has one.
// A dry run gives none, since the tables that it stands for may have had their partitions added elsewhere.
func (s *Session) TrackPartitions(ctx context.Context, table *Object) {
	_, isDryRun := s.metastore.(*DryRun)
	if table.Location == "" || table.PartitionColumns == 0 || !s.heedsList(table) || isDryRun {
		return
	}
	if !dataset.IsStreamed(ctx, s.warehouse.files.For(table.Location), table.Location) && !s.isPattern(ctx, table.Location) {
		table.Partitions = []string{}
	}
}

func (s *Session) heedsList(table *Object) bool { return table.Hive || s.settings.ManagesPartitions() }

func (s *Session) hasList(table *Object) bool { return table.Partitions != nil && s.heedsList(table) }

// hasPartition reports whether the folder of a partition is read.
func (s *Session) hasPartition(table *Object, p dataset.Partition) bool {
	name := p.Name()
	// A write lists the folder that it has made, whose value may read back otherwise, as a CHAR does that was not padded.
	isListed := isAmong(table.Partitions, name) || isAmong(table.Partitions, filepath.ToSlash(p.Folder))
	return !isAmong(table.Detached, name) && (isListed || !s.hasList(table))
}

func isAmong(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// listedPartitions returns those of a table's list, whether or not they have a folder.
func (o *Object) listedPartitions() []dataset.Partition {
	partitions := make([]dataset.Partition, len(o.Partitions))
	for i, name := range o.Partitions {
		partitions[i] = dataset.Partition{Folder: name, Names: strings.Split(name, "/")}
	}
	return partitions
}

// unrecovered returns the names of those partitions that have been neither added to a table nor dropped from it.
func (s *Session) unrecovered(table *Object, partitions []dataset.Partition) []string {
	return partitionNames(slices.DeleteFunc(slices.Clone(partitions), func(p dataset.Partition) bool {
		return s.hasPartition(table, p) || isAmong(table.Detached, p.Name())
	}))
}

// without returns sorted names less some others. It keeps nil apart from empty.
func without(sorted, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(sorted), func(name string) bool { return isAmong(others, name) })
}

// changePartitions takes some partitions off a table's list, and then lets others be read, even if they had been dropped.
func (ch *change) changePartitions(table *Object, removed, added []string) {
	changed := table.copy()
	changed.Detached = without(table.Detached, added)
	if table.Partitions != nil {
		changed.Partitions = append(without(table.Partitions, removed), added...)
		slices.Sort(changed.Partitions)
		changed.Partitions = slices.Compact(changed.Partitions)
	}
	if !slices.Equal(changed.Detached, table.Detached) || !slices.Equal(changed.Partitions, table.Partitions) {
		ch.put(changed)
	}
}

// RepairPartitions adds the partitions that have a folder, or drops those that have none, or both.
func (s *Session) RepairPartitions(ctx context.Context, found *Object, add, drop bool) error {
	defer s.warehouse.refreshFolder(found.folder)
	return s.updateObject(ctx, found, func(ch *change, table *Object) error {
		var present, removed, added []string
		if table.Partitions != nil {
			folders, err := dataset.Partitions(ctx, s.spec(table, table.folder), table.PartitionFields())
			if err != nil {
				return err
			}
			present = partitionNames(folders)
		}
		if drop {
			removed = without(table.Partitions, present)
		}
		if add {
			added = present
		}
		if add && table.Partitions == nil {
			added = table.Detached
		}
		ch.changePartitions(table, removed, added)
		return nil
	})
}

// NoteIncompleteRead tells that a query has read a table without its Unrecovered folders.
func (s *Session) NoteIncompleteRead(r *Relation) { s.readIncompletely.Store(r.identity, true) }

// checkRecovered keeps an overwrite from removing rows that its own may have been meant to include.
func (s *Session) checkRecovered(table *Object, replaced []dataset.Partition) error {
	_, wasRead := s.readIncompletely.Load(table.identity())
	if unseen := s.unrecovered(table, replaced); wasRead && len(unseen) > 0 {
		return sqlerr.UnsupportedOverwritePath.New("%s is not overwritten, as that would remove the folder %s, which a query has left out.",
			table.key, unseen[0]).Suggest("Run MSCK REPAIR TABLE first.")
	}
	return nil
}
