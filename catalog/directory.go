package catalog

import (
	"context"
	"os"
	"slices"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/format/dataset"
	"github.com/gsql/gsql/internal/sqlerr"
)

// WriteDirectory replaces the contents of the folder at output's Location by rows in its
// format, all at once. The folder must be missing, empty or an earlier output.
func (c *Catalog) WriteDirectory(ctx context.Context, output *Object, rows *Rows) (err error) {
	j := journal.Journal{Root: output.Location, Guest: true}
	if contains(j.Root, c.journal.Root) {
		return sqlerr.New("UNSUPPORTED_OVERWRITE.PATH", "%s holds the warehouse, so it is not overwritten.", j.Root)
	}
	if err := j.Tidy(ctx); err != nil {
		return writeError(err)
	}
	if !exists(j.Root) {
		defer func() {
			if err != nil {
				_ = os.Remove(j.Root) // only if it is still empty
			}
		}()
	} else if !j.Untidy() { // during another's commit the marker comes and goes
		if _, err := replaceable(j); err != nil {
			return err
		}
	}
	defer c.unpin()
	return stage(ctx, j, "", c.layout(output, nil, true), rows, func(w *journal.Write, staged []dataset.Staged) error {
		return writeError(j.Locked(ctx, func() error {
			old, err := replaceable(j)
			if err != nil {
				return err
			}
			plan := journal.NewPlan(j.Root)
			for _, name := range old {
				if err := plan.Retire(name); err != nil {
					return err
				}
			}
			for _, file := range staged {
				plan.Place(file.Name, file.Path)
			}
			plan.Create(successMarker, nil)
			return w.Commit(plan, nil)
		}))
	})
}

// replaceable returns the entries of an output folder, its marker first, or fails if they may not be removed.
func replaceable(j journal.Journal) ([]string, error) {
	entries, err := os.ReadDir(j.Root)
	if err != nil {
		return nil, sqlerr.New("UNSUPPORTED_OVERWRITE.PATH", "%s cannot be overwritten as a folder: %w.", j.Root, err)
	}
	var names []string
	for _, entry := range entries {
		if entry.Name() != j.Control() {
			names = append(names, entry.Name())
		}
	}
	if len(names) > 0 && !slices.Contains(names, successMarker) || slices.Contains(names, catalogFile) {
		return nil, sqlerr.New("UNSUPPORTED_OVERWRITE.PATH", "%s is not empty and is not an earlier output, which has a %s file.", j.Root, successMarker).
			Suggest("Choose another folder, or empty this one yourself.")
	}
	return append([]string{successMarker}, names...), nil
}
