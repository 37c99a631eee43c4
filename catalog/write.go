package catalog

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
)

const (
	// successMarker is the empty file by which Spark, and the jobs that wait for it, know a finished output.
	successMarker = "_SUCCESS"
	// quietMarker stands in for it where the settings turn it off, so that the output can still be overwritten.
	quietMarker = ".gsql-written"
)

func (s *Session) marker() string {
	if s.settings.MarksSuccess() {
		return successMarker
	}
	return quietMarker
}

// Mode says what a write does with the rows that a table has.
type Mode uint8

// The modes.
const (
	Append Mode = iota
	// Overwrite first removes every partition with the fixed values; without any, all rows.
	Overwrite
	// OverwriteTouched replaces the partitions that receive rows.
	OverwriteTouched
)

func (m Mode) String() string {
	return [...]string{Append: "append", Overwrite: "overwrite", OverwriteTouched: "overwrite written partitions"}[m]
}

// Insertion describes a write to a table.
type Insertion struct {
	Mode  Mode
	Fixed dataset.Selector // the leading partition columns that have one value in all rows
	// Columns, if not nil, are the table's columns from this write on.
	Columns []types.Field
	// IfNotExists leaves the partition Fixed as it is, if the table has it.
	IfNotExists bool
	// Uses are the relations that the rows are computed from.
	Uses []*Relation
}

// layout says how the rows of o are written. An unpartitioned table gets a file even without rows if fresh is set.
func (s *Session) layout(o *Object, fixed []string, fresh bool) dataset.Layout {
	options := s.spec(o, "").Options
	options.Schema = options.Schema[:len(o.DataFields())]
	options.TimestampType = s.settings.TimestampType()
	options.Values = s.settings.WriteOptions(o.Format)
	maps.Copy(options.Values, o.propertyOptions())
	maps.Copy(options.Values, o.serdeProperties())
	return dataset.Layout{
		Store: s.warehouse.local, Format: o.Format, Options: options, Fixed: fixed, Partitions: o.PartitionFields()[len(fixed):],
		KeepEmpty: fresh && o.PartitionColumns == 0,
	}
}

// CheckWritable fails if a table's format cannot hold its columns or does not know its options.
func (s *Session) CheckWritable(table *Object) error { return s.layout(table, nil, false).Check() }

// InsertSink returns what writes rows to a table. They have its columns, less the partition columns that are fixed.
func (s *Session) InsertSink(found *Object, in Insertion) (source.Sink, error) {
	if err := found.checkUnencrypted(); err != nil {
		return nil, err
	}
	target := found.withColumns(in.Columns)
	w := s.tableSink(target, s.layout(target, in.Fixed, in.Mode != Append), in.Mode.String(), func(ch *change, staged []dataset.Staged) error {
		return s.insert(ch, found, in, staged)
	})
	if in.IfNotExists {
		w.needed = func(ctx context.Context) (bool, error) {
			existing, err := s.Partitions(ctx, found, in.Fixed)
			return len(existing) == 0, err
		}
	}
	if object := s.inObjectStore(w, found.Location); object != nil {
		return s.insertObject(object, found, in)
	}
	return w, nil
}

// withColumns returns the table with other columns, unless they are nil.
func (o *Object) withColumns(columns []types.Field) *Object {
	if columns == nil {
		return o
	}
	changed := o.copy()
	changed.Columns = columns
	changed.Stats = nil
	return changed
}

func (s *Session) insert(ch *change, found *Object, in Insertion, staged []dataset.Staged) error {
	table, err := ch.present(found)
	if err != nil {
		return err
	}
	if len(table.Columns) != len(found.Columns) {
		return Conflict(table)
	}
	if in.Mode != Append {
		if err := s.makeRoom(ch, table, in, staged); err != nil {
			return err
		}
	}
	if in.Columns != nil {
		table = table.withColumns(in.Columns)
		ch.put(table)
	}
	written, err := ch.bringIn(table, staged, s.marker())
	if err != nil {
		return err
	}
	if len(in.Fixed) == table.PartitionColumns && len(in.Fixed) > 0 {
		written = append(written, ch.makePartition(table, in.Fixed))
	}
	var replaced []string
	if in.Mode == Overwrite {
		replaced = partitionNames(slices.DeleteFunc(table.listedPartitions(), func(p dataset.Partition) bool { return !in.Fixed.Matches(p) }))
	}
	ch.changePartitions(table, replaced, written)
	return nil
}

// CreateSink returns what creates a table with its first rows, which are computed from uses.
func (s *Session) CreateSink(ctx context.Context, name []string, table *Object, ifExists IfExists, uses ...*Relation) (source.Sink, error) {
	table, err := s.newObject(ctx, name, table)
	if err != nil {
		return nil, err
	}
	w := s.tableSink(table, s.layout(table, nil, true), "create", func(ch *change, staged []dataset.Staged) error {
		if err := s.checkUnchanged(ch, table.key, uses); err != nil {
			return err
		}
		added, err := s.add(ch, table, ifExists, true)
		if !added {
			return err
		}
		written, err := ch.bringIn(table, staged, s.marker())
		ch.changePartitions(table, nil, written)
		return err
	})
	// Fail before the query runs, if that can be foreseen.
	w.needed = func(ctx context.Context) (added bool, err error) {
		err = s.metastore.read(ctx, func(d definitions) (err error) {
			added, err = s.add(newChange(ctx, s.warehouse, d), table, ifExists, true)
			return err
		})
		return added, err
	}
	object := s.inObjectStore(w, table.Location)
	if object == nil {
		return w, nil
	}
	object.marker = s.marker()
	object.replaced = func(ctx context.Context) ([]store.Entry, error) {
		old, err := s.FindIfExists(ctx, table.Name())
		if old != nil {
			err = notAtomic("replacing both the files and the definition of " + table.key.String())
		}
		return nil, err
	}
	object.define = func(ctx context.Context, written []string) error {
		return s.metastore.update(ctx, nil, func(ch *change) error {
			_, err := s.add(ch, table, Fail, false)
			ch.changePartitions(table, nil, written)
			return err
		})
	}
	return object, nil
}

// tableSink returns a sink that commits its files with the change that fn makes.
func (s *Session) tableSink(table *Object, layout dataset.Layout, mode string, fn func(*change, []dataset.Staged) error) *sink {
	outside, refusal := s.warehouse.journaled(table.outside())
	return &sink{
		name: SQLName(ShortName(table.Name())), mode: mode, layout: layout, journal: s.warehouse.journal, outside: outside,
		check: func(ctx context.Context) error {
			if refusal != nil {
				return refusal
			}
			isFile := s.warehouse.has(ctx, table.Location) && !s.warehouse.hasFolder(ctx, table.Location)
			if table.Location != "" && (isFile || s.isPattern(ctx, table.Location)) {
				return sqlerr.Unsupported("writing to %s, whose LOCATION is not a folder", table.key)
			}
			return s.warehouse.checkWritable(dataset.NewGuard(ctx, s.warehouse.files), table.folder)
		},
		commit: func(ctx context.Context, w *journal.Write, staged []dataset.Staged) error {
			return s.metastore.update(ctx, w, func(ch *change) error { return fn(ch, staged) })
		},
	}
}

// makeRoom takes out the rows that an overwrite replaces.
func (s *Session) makeRoom(ch *change, table *Object, in Insertion, staged []dataset.Staged) error {
	ctx := ch.ctx
	listing, err := s.list(ctx, table)
	if err != nil {
		return err
	}
	if s.isStale(in.Uses, table, listing) {
		return Conflict(table)
	}
	if table.PartitionColumns == 0 {
		if err := checkOwnFiles(ctx, table, listing.Files); err != nil {
			return err
		}
		return ch.retireFiles(table, listing.Files)
	}
	touched := map[string]bool{}
	for _, file := range staged {
		touched[file.Partition().Name()] = true
	}
	all, err := dataset.Partitions(ctx, listing.Spec, table.PartitionFields())
	if err != nil {
		return err
	}
	replaced := slices.DeleteFunc(all, func(p dataset.Partition) bool {
		return !in.Fixed.Matches(p) || in.Mode == OverwriteTouched && !touched[p.Name()]
	})
	if table.Location != "" {
		files, err := dataset.ListTree(ctx, listing.Spec.Store, replaced)
		if err != nil {
			return err
		}
		if err := cmp.Or(checkOwnFiles(ctx, table, files), s.checkRecovered(table, replaced)); err != nil {
			return err
		}
	}
	return ch.retirePartitions(table, replaced)
}

// checkUnchanged fails if there is a table of a name, and isStale holds for it.
func (s *Session) checkUnchanged(ch *change, k key, uses []*Relation) error {
	old, err := ch.object(k)
	if old == nil || old.IsView() || old.IsDelta() ||
		!slices.ContainsFunc(uses, func(r *Relation) bool { return slices.Equal(r.Name, old.Name()) }) {
		return err
	}
	listing, err := s.list(ch.ctx, old)
	if err == nil && s.isStale(uses, old, listing) {
		return Conflict(old)
	}
	return err
}

// checkOwnFiles keeps an overwrite from emptying a folder that a mistaken LOCATION names.
func checkOwnFiles(ctx context.Context, table *Object, files []dataset.File) error {
	if table.Location == "" {
		return nil
	}
	for _, file := range files {
		foreign, err := dataset.IsForeign(ctx, file, table.Format)
		if err != nil {
			return err
		}
		if foreign || file.Name() == catalogFile {
			return sqlerr.UnsupportedOverwritePath.New("%s is not overwritten, as that would remove %s, which is not one of its %s files.",
				table.key, file.Path, table.Format).Suggest("Move the file away, or give the table another LOCATION.")
		}
	}
	return nil
}
