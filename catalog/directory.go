package catalog

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
)

// DirectorySink returns what replaces the contents of the folder at output's Location by rows in
// its format, all at once. The folder must be missing, empty or an earlier output.
func (s *Session) DirectorySink(output *Object) source.Sink {
	j, refusal := s.warehouse.outputJournal(output.Location)
	w := &sink{
		name: output.Location, mode: "overwrite directory", layout: s.layout(output, nil, true), journal: j,
		check: func(ctx context.Context) error {
			if refusal != nil {
				return refusal
			}
			return s.checkDirectory(ctx, j)
		},
		commit: func(ctx context.Context, w *journal.Write, staged []dataset.Staged) error {
			return writeError(j.Locked(ctx, func() error { return s.replaceDirectory(ctx, j, w, staged) }))
		},
		written: func() { s.warehouse.refreshFolder(output.Location) },
	}
	if object := s.inObjectStore(w, output.Location); object != nil {
		object.replaced, object.marker = object.earlierOutput, s.marker()
		return object
	}
	return w
}

func (s *Session) checkDirectory(ctx context.Context, j journal.Journal) error {
	if err := cmp.Or(s.checkOutput(ctx, j.Root), s.checkOutsideTables(ctx, j.Root)); err != nil {
		return err
	}
	if err := j.Tidy(ctx); err != nil {
		return writeError(err)
	}
	if !s.warehouse.unmounted().has(ctx, j.Root) || j.Untidy() { // during another's commit the marker comes and goes
		return nil
	}
	_, err := s.replaceable(ctx, j)
	return err
}

// replaceDirectory runs under the folder's lock.
func (s *Session) replaceDirectory(ctx context.Context, j journal.Journal, w *journal.Write, staged []dataset.Staged) error {
	old, err := s.replaceable(ctx, j)
	if err := cmp.Or(s.checkOutput(ctx, j.Root), err); err != nil {
		return err
	}
	plan := journal.NewPlan(j.Root)
	for _, name := range old {
		if err := plan.Retire(name); err != nil {
			return err
		}
	}
	for _, file := range staged {
		plan.BringIn(file.Name, file.Path)
	}
	plan.Create(s.marker(), nil)
	return w.Commit(ctx, plan, nil)
}

// checkOutput keeps an output from changing a folder that another program keeps a log of.
func (s *Session) checkOutput(ctx context.Context, output string) error {
	guard := dataset.NewGuard(ctx, s.warehouse.unmounted().files)
	return cmp.Or(guard.CheckWritable(output), guard.CheckRemovable(output))
}

// checkOutsideTables keeps an output from removing a table's files, or from adding any to a managed table.
// It may be a table's LOCATION or lie in one: that is how jobs fill external tables.
func (s *Session) checkOutsideTables(ctx context.Context, output string) error {
	return s.metastore.read(ctx, func(d definitions) error { return s.checkOutsideTablesOf(ctx, d, output) })
}

func (s *Session) checkOutsideTablesOf(ctx context.Context, d definitions, output string) error {
	refuse := func(reason string) error {
		return sqlerr.UnsupportedOverwritePath.New("%s %s, so it is not overwritten.", output, reason)
	}
	root := s.warehouse.journal.Root
	if store.Contains(output, root) {
		return refuse("holds the warehouse")
	}
	if err := s.warehouse.checkOutsideOwnFiles(output); err != nil {
		return err
	}
	managed, err := allKeys(d, managedTables)
	if err != nil {
		return err
	}
	external, err := externalTablesOf(d)
	if err != nil {
		return err
	}
	folders := map[key]string{}
	for _, k := range managed {
		if folders[k], err = managedFolder(d, k, root); err != nil {
			return err
		}
		folders[k] = s.warehouse.place(folders[k])
		if store.Contains(folders[k], output) {
			return refuse("belongs to the table " + k.String())
		}
	}
	for _, table := range external {
		folders[table.key] = s.warehouse.place(table.folder)
	}
	for k, folder := range folders {
		if folder != output && store.Contains(output, folder) && s.warehouse.unmounted().hasFolder(ctx, folder) {
			return refuse("holds the folder of the table " + k.String())
		}
	}
	return nil
}

// retireOutput takes out what the Location of a new table holds, if that is an earlier output on this machine.
func (s *Session) retireOutput(ch *change, table *Object) (isOutput bool, err error) {
	plan, _ := ch.files(table)
	if isLocal := ch.refusal == nil; !isLocal || !isMarked(plan) {
		return false, nil
	}
	if err := cmp.Or(s.checkOutput(ch.ctx, ch.location), s.checkOutsideTablesOf(ch.ctx, ch, ch.location)); err != nil {
		return false, err
	}
	entries, err := s.warehouse.local.List(ch.ctx, ch.location)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if entry.Name() == catalogFile {
			return false, notAnOutput(ch.location)
		}
		if dataset.Hidden(entry.Name()) { // such as the marker, and the work folder of this write
			continue
		}
		if err := plan.Retire(entry.Name()); err != nil {
			return false, err
		}
	}
	return true, nil
}

// isMarked reports whether the folder of a plan is a finished output.
func isMarked(plan *journal.Plan) bool { return plan.Exists(successMarker) || plan.Exists(quietMarker) }

// managedFolder returns the folder of a managed table, without reading its definition.
func managedFolder(d definitions, k key, warehouse string) (string, error) {
	db, err := d.database(k.databaseKey)
	if db != nil && db.Location != "" {
		return store.Join(db.Location, k.name), nil
	}
	return filepath.Join(warehouse, k.folder()), err
}

// replaceable returns the entries of an output folder, its marker first, or fails if they may not be removed.
func (s *Session) replaceable(ctx context.Context, j journal.Journal) ([]string, error) {
	entries, err := s.warehouse.local.List(ctx, j.Root)
	if err != nil {
		return nil, sqlerr.UnsupportedOverwritePath.New("%s cannot be overwritten as a folder: %w.", j.Root, err)
	}
	var names []string
	for _, entry := range entries {
		if entry.Name() != j.Control() {
			names = append(names, entry.Name())
		}
	}
	marked := slices.Contains(names, successMarker) || slices.Contains(names, quietMarker)
	if len(names) > 0 && !marked || slices.Contains(names, catalogFile) {
		return nil, notAnOutput(j.Root)
	}
	return append([]string{successMarker}, names...), nil
}

func notAnOutput(folder string) error {
	return sqlerr.UnsupportedOverwritePath.New("%s is not empty and is not an earlier output, which has a %s file.", folder, successMarker).
		Suggest("Choose another folder, or empty this one yourself.")
}
