package catalog

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/store"
)

// change is one transaction: edits of definitions, and the changes to files that go with them.
type change struct {
	overlay
	ctx       context.Context
	warehouse *Warehouse
	guard     dataset.Guard
	dryRun    bool

	inside   *journal.Plan // relative to the warehouse
	outside  *journal.Plan // relative to location; nil if not needed
	location string
	refusal  error // why outside cannot be carried out
	// removals say what inside says, folder by folder, if it is the plan of a DROP or TRUNCATE.
	removals []journal.Removal
	folders  map[string]bool // of the tables whose files change
	ended    []string        // the identities of what is dropped or replaced
}

func newChange(ctx context.Context, w *Warehouse, base definitions) *change {
	return &change{
		overlay: overlay{base, edits{databases: map[databaseKey]*Database{}, objects: map[key]*Object{}}},
		ctx:     ctx, warehouse: w, guard: dataset.NewGuard(ctx, w.files), inside: journal.NewPlan(w.journal.Root), folders: map[string]bool{},
	}
}

func (ch *change) empty() bool { return ch.edits.empty() && ch.inside.Empty() && ch.outside.Empty() }

func (ch *change) put(o *Object) { ch.objects[o.key] = o }

func (ch *change) remove(o *Object) { ch.objects[o.key] = nil }

// end notes that no object will have the identity of o.
func (ch *change) end(o *Object) {
	if o != nil && o.identity() != "" {
		ch.ended = append(ch.ended, o.identity())
	}
}

// present returns a stored object as it is now, and fails if it has been dropped or replaced since it was found.
func (ch *change) present(found *Object) (*Object, error) {
	o, err := ch.object(found.key)
	if err == nil && (o == nil || o.ID != found.ID) {
		return nil, Conflict(found)
	}
	return o, err
}

// files returns the plan for a table's files, and the table's folder in that plan's terms.
func (ch *change) files(table *Object) (*journal.Plan, string) {
	ch.folders[table.folder] = true
	root := table.outside()
	if root == "" {
		return ch.inside, table.key.folder()
	}
	if ch.outside == nil {
		ch.location, ch.refusal = ch.warehouse.journaled(root)
		ch.outside = journal.NewPlan(cmp.Or(ch.location, ch.warehouse.journal.Root))
	}
	if table.Location == "" {
		return ch.outside, table.key.name
	}
	return ch.outside, "."
}

// discard notes that a DROP or TRUNCATE takes out a folder of a managed table, or the files in it.
func (ch *change) discard(table *Object, within string, keepFolders bool) {
	ch.removals = append(ch.removals, journal.Removal{Path: filepath.Join(table.key.folder(), within), KeepFolders: keepFolders})
}

// onlyRemoves reports whether the change is a DROP or TRUNCATE.
func (ch *change) onlyRemoves() bool {
	if !ch.outside.Empty() {
		return false
	}
	for _, o := range ch.objects {
		if o != nil {
			return false
		}
	}
	return len(ch.removals) > 0 || len(ch.droppedDefinitions()) > 0
}

func (ch *change) droppedDefinitions() []journal.Removal {
	var removals []journal.Removal
	for k, db := range ch.databases {
		if db == nil {
			removals = append(removals, journal.Removal{Path: databasePath(k)})
		}
	}
	for k, o := range ch.objects {
		if _, withDatabase := ch.databases[k.databaseKey]; o != nil || withDatabase {
			continue
		}
		for _, of := range k.kinds() {
			removals = append(removals, journal.Removal{Path: objectPath(k, of)})
		}
	}
	return removals
}

// retireFiles takes out some files of a table.
func (ch *change) retireFiles(table *Object, files []dataset.File) error {
	plan, folder := ch.files(table)
	for _, file := range files {
		within, err := filepath.Rel(table.folder, file.Path)
		if err == nil {
			err = cmp.Or(ch.checkWritable(table, filepath.Dir(within)), plan.Retire(filepath.Join(folder, within)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bringIn adds staged files to a table, and returns the names of their partitions.
func (ch *change) bringIn(table *Object, staged []dataset.Staged, marker string) (partitions []string, err error) {
	if err := ch.checkWritable(table, ""); err != nil {
		return nil, err
	}
	plan, folder := ch.files(table)
	for _, file := range staged {
		if err := ch.checkWritable(table, file.Partition().Folder); err != nil {
			return nil, err
		}
		plan.BringIn(file.Name, filepath.Join(folder, file.Path))
		partitions = append(partitions, file.Partition().Name())
	}
	// The marker lets INSERT OVERWRITE DIRECTORY replace the folder. So a managed table has
	// none, and nor has a folder that someone else has filled.
	if table.Location != "" && (isMarked(plan) || ch.checkVacant(table) == nil) {
		plan.Create(marker, nil)
	}
	return partitions, nil
}

// checkWritable fails if a folder within a table's is the warehouse's own, or another program keeps a log of it.
func (ch *change) checkWritable(table *Object, within string) error {
	if table.folder == "" {
		return nil // a dry run has made the table
	}
	return ch.warehouse.checkWritable(ch.guard, store.Join(table.folder, within))
}
