package catalog

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/sql"
)

// spec says how to read the files of o at a path.
func (s *Session) spec(o *Object, path string) dataset.Spec {
	options := maps.Clone(o.Options)
	if o.Format == "parquet" && o.Columns == nil && !s.settings.MergeSchema() {
		options = map[string]string{dataset.OptionMergeSchema: "false"}
		maps.Copy(options, o.Options)
	}
	semantics := s.settings.Semantics()
	if dataset.IsHiveText(o.Format) {
		options = o.serdeProperties()
	}
	return dataset.Spec{
		Store: s.warehouse.files.For(path), Path: path, Format: o.Format, PartitionsAsText: !s.settings.InferPartitionTypes(),
		Options: source.Options{
			Values: options, Schema: o.readFields(), Zone: semantics.Zone, Threads: s.threads, MemoryLimit: s.memoryLimit,
			BinaryAsString: s.settings.BinaryAsString(), Mode: s.settings.FilesMode(),
			TimestampNTZ: semantics.TimestampNTZ, TimeParser: semantics.TimeParser, Casing: semantics.Casing,
		},
	}
}

// openSpec gives r the rows at a path, or the query that stands for them in a dry run.
func (s *Session) openSpec(ctx context.Context, r *Relation, spec dataset.Spec, from *Scope) (err error) {
	if standIn := s.namespace(from).metastore.standIn(spec.Path); standIn != nil {
		r.View, err = standIn.view(from, sql.SchemaTypeEvolution)
		if err != nil || spec.Format != delta.Name {
			return err
		}
	}
	if spec.Format == delta.Name || spec.Format == "" && s.namespace(from).metastore.log(spec.Path) != nil {
		return s.openDelta(ctx, r, spec.Path, nil, from)
	}
	listing, err := s.listPath(ctx, spec)
	if table, ok := errors.AsType[dataset.InDeltaTable](err); ok && spec.Format == "" && table.Root == spec.Path {
		return s.openDelta(ctx, r, spec.Path, nil, from)
	}
	if err != nil {
		return err
	}
	return s.open(ctx, r, listing)
}

// open gives r the rows of a listing.
func (s *Session) open(ctx context.Context, r *Relation, listing *dataset.Listing) error {
	table, err := s.warehouse.footers.Open(ctx, listing)
	if err != nil {
		return err
	}
	r.Table, r.listing = table, listing
	r.Fingerprint = listing.Fingerprint()
	return nil
}

// listPath lists files, but not in the middle of an INSERT OVERWRITE DIRECTORY of their folder.
func (s *Session) listPath(ctx context.Context, spec dataset.Spec) (listing *dataset.Listing, err error) {
	output, err := s.warehouse.outputJournal(spec.Path)
	if err != nil || !output.Untidy() { // where there can be no journal, there is no such write
		return dataset.List(ctx, spec)
	}
	err = output.Reading(ctx, func() (err error) {
		listing, err = dataset.List(ctx, spec)
		return err
	})
	if err == nil {
		err = output.Tidy(ctx)
	}
	return listing, classed(err, sqlerr.FailedReadFile, "Cannot read the folder")
}

// list returns the files of a stored table.
func (s *Session) list(ctx context.Context, table *Object) (*dataset.Listing, error) {
	if s.isPattern(ctx, table.Location) {
		return dataset.List(ctx, s.spec(table, table.folder))
	}
	return s.listPartitions(ctx, table, nil)
}

// listPartitions lists the files in the partitions that partitions would return.
func (s *Session) listPartitions(ctx context.Context, table *Object, selector dataset.Selector) (*dataset.Listing, error) {
	spec := s.spec(table, table.folder)
	if table.folder == "" {
		return &dataset.Listing{Spec: spec}, nil // a dry run has made the table
	}
	return dataset.ListTable(ctx, spec, table.PartitionFields(), func(p dataset.Partition) bool {
		return selector.Matches(p) && s.hasPartition(table, p)
	})
}

func (s *Session) isPattern(ctx context.Context, path string) bool {
	if !strings.ContainsAny(path, "*?[{") {
		return false
	}
	return !s.warehouse.has(ctx, path) && !sqlerr.PathNotFound.Has(dataset.CheckExists(ctx, s.warehouse.files.For(path), path))
}

// has reports whether anything is at a path, which need not lie in the warehouse.
func (w *Warehouse) has(ctx context.Context, path string) bool {
	_, err := w.files.For(path).Stat(ctx, path)
	return err == nil
}

func (w *Warehouse) hasFolder(ctx context.Context, path string) bool {
	entry, err := w.files.For(path).Stat(ctx, path)
	return err == nil && entry.Kind == store.Folder
}

// partitions returns those of a table's partitions that are attached and that the selector picks.
func (s *Session) partitions(ctx context.Context, table *Object, selector dataset.Selector) ([]dataset.Partition, error) {
	if table.folder == "" {
		return nil, nil // a dry run has made the table
	}
	var all []dataset.Partition
	var err error
	if s.hasList(table) {
		all, err = table.listedPartitions(), dataset.NewGuard(ctx, s.warehouse.files).CheckPlain(table.folder)
	} else {
		all, err = dataset.Partitions(ctx, s.spec(table, table.folder), table.PartitionFields())
	}
	return slices.DeleteFunc(all, func(p dataset.Partition) bool { return !selector.Matches(p) || !s.hasPartition(table, p) }), err
}

// FilesLike describes files that have the format and the data columns of a Hive-format table.
func (sn *Snapshot) FilesLike(ctx context.Context, name []string) (*Object, error) {
	table, err := sn.session.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	if !table.Hive {
		return nil, sqlerr.UnsupportedFeatureTableOperation.New("As in Spark, LOAD DATA needs a Hive-format table, unlike %s.", Quote(name)).
			Suggest("Create it with STORED AS or ROW FORMAT, or use INSERT INTO with a query on the files.")
	}
	return &Object{Format: table.Format, Options: table.serdeProperties(), Columns: table.DataFields()}, nil
}
