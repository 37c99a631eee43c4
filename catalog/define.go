package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
)

// IfExists is what CREATE does about a name that is taken.
type IfExists uint8

// The choices.
const (
	Fail    IfExists = iota
	Keep             // IF NOT EXISTS
	Replace          // OR REPLACE
	// ReplaceOutput is Replace for a table whose Location may also hold an earlier output, which it replaces too.
	ReplaceOutput
)

// ErrConflict is the cause of an error that running the statement again may cure.
var ErrConflict = source.ErrConflict

// Conflict is the error for a change to o that is based on what o no longer is.
func Conflict(o *Object) error {
	return sqlerr.ConcurrentModification.New("%s was left as it is, because %w.", o.key, ErrConflict)
}

func taken(k key) error {
	return sqlerr.TableOrViewAlreadyExists.New("A table or view named %s already exists.", k).
		Suggest("Drop it first, or choose another name.")
}

// CreateTemporary adds a temporary view: of a query, or of the files at its Location.
func (s *Session) CreateTemporary(ctx context.Context, name []string, global bool, view *Object, ifExists IfExists) error {
	if len(name) != 1 {
		return sqlerr.TempViewNameTooManyNameParts.New("A temporary view belongs to no database, so it cannot be named %s.", Quote(name))
	}
	if view.IsDelta() {
		if err := s.openDelta(ctx, &Relation{}, view.Location, view.Options, nil); err != nil {
			return err
		}
	} else if view.Location != "" && s.metastore.standIn(view.Location) == nil {
		if err := s.checkLocation(ctx, view.Location); err != nil {
			return err
		}
	}
	return s.putTemporary(name[0], global, view, ifExists)
}

// checkLocation fails early for a path that cannot be read. Reading checks again, so a single file's folders are not searched twice.
func (s *Session) checkLocation(ctx context.Context, path string) error {
	files := s.warehouse.files.For(path)
	if entry, err := files.Stat(ctx, path); err == nil && entry.Kind == store.Regular {
		return nil
	}
	return cmp.Or(dataset.CheckExists(ctx, files, path), dataset.NewGuard(ctx, s.warehouse.files).CheckPlain(path))
}

func (s *Session) putTemporary(name string, global bool, view *Object, ifExists IfExists) error {
	view = view.copy()
	view.key = key{name: s.settings.Casing().Key(name)}
	if global {
		view.key.database = GlobalDatabase
	}
	view.serial = strconv.FormatInt(serials.Add(1), 10)
	if old := s.temporaries()[view.key]; old != nil && ifExists == Replace {
		s.turnOffCaches(func(c *Cache) bool { return c.of == old.identity() })
	}
	return s.changeTemporaries(func(temporary map[key]*Object) error { return addTemporary(temporary, view, ifExists) })
}

// serials counts the temporary views of the process.
var serials atomic.Int64

func addTemporary(temporary map[key]*Object, view *Object, ifExists IfExists) error {
	switch {
	case temporary[view.key] == nil || ifExists == Replace:
		temporary[view.key] = view
	case ifExists == Fail:
		return sqlerr.TempTableOrViewAlreadyExists.New("A temporary view named %s already exists.", view.key).
			Suggest("Use CREATE OR REPLACE, or drop it first.")
	}
	return nil
}

// Qualify returns the full name that a new table or stored view would have.
func (s *Session) Qualify(name []string) ([]string, error) {
	k, err := qualify(name, s.current())
	return k.parts(), err
}

// DefaultFolder returns where a new managed table would have its files.
func (s *Session) DefaultFolder(ctx context.Context, name []string) (string, error) {
	table, err := s.newObject(ctx, name, &Object{Format: "parquet"})
	if err != nil {
		return "", err
	}
	return table.folder, nil
}

// Create adds a stored view, or a table without rows.
func (s *Session) Create(ctx context.Context, name []string, o *Object, ifExists IfExists) error {
	o, err := s.newObject(ctx, name, o)
	if err != nil {
		return err
	}
	return s.metastore.update(ctx, nil, func(ch *change) error {
		_, err := s.add(ch, o, ifExists, false)
		return err
	})
}

// newObject returns a copy of a definition with its name and identity.
func (s *Session) newObject(ctx context.Context, name []string, o *Object) (*Object, error) {
	k, err := qualify(name, s.current())
	if err != nil {
		return nil, err
	}
	o = o.copy()
	o.ID = journal.NewID()
	if o.kind() == managedTables {
		err = s.metastore.read(ctx, func(d definitions) error {
			db, err := d.database(k.databaseKey)
			if db != nil {
				o.Root = db.Location
			}
			return err
		})
	}
	o.settle(k, s.warehouse.journal.Root)
	return o, cmp.Or(err, checkName(k.name))
}

// add defines o, unless its name is taken and that is to be kept.
func (s *Session) add(ch *change, o *Object, ifExists IfExists, withRows bool) (added bool, err error) {
	db, err := requireDatabase(ch, o.key.databaseKey)
	if err != nil {
		return false, err
	}
	if o.kind() == managedTables && o.Root != db.Location {
		return false, Conflict(o)
	}
	vacated := false
	old, err := ch.object(o.key)
	switch {
	case err != nil:
		return false, err
	case old == nil:
	case ifExists == Keep:
		return false, nil
	case ifExists == Fail:
		return false, taken(o.key)
	case !o.IsView():
		if vacated, err = s.replaceTable(ch, old, o, withRows); err != nil {
			return false, err
		}
	case !old.IsView():
		return false, sqlerr.ExpectViewNotTableNoAlternative.New("%s is a table, so a view cannot replace it.", o.key)
	}
	if ch.dryRun {
		o.folder = o.Location // the managed folder may still hold the table that the script has dropped
	}
	if o.folder != "" && !o.IsDelta() {
		if err := ch.guard.CheckPlain(o.folder); err != nil {
			return false, err
		}
	}
	if !o.IsView() && !ch.dryRun && (o.Location == "" || withRows) {
		if !vacated && ifExists == ReplaceOutput && o.Location != "" {
			if vacated, err = s.retireOutput(ch, o); err != nil {
				return false, err
			}
		}
		if err := ch.checkVacant(o); err != nil && !vacated {
			return false, err
		}
		plan, folder := ch.files(o)
		plan.MakeFolder(folder)
	}
	ch.end(old)
	ch.put(o)
	return true, nil
}

// replaceTable takes out a table that another replaces, and reports whether that leaves the new one's folder without rows.
func (s *Session) replaceTable(ch *change, old, table *Object, withRows bool) (vacated bool, err error) {
	switch {
	case old.IsView():
		return false, sqlerr.ExpectTableNotViewNoAlternative.New("%s is a view, so a table cannot replace it.", old.key)
	case table.Location != "" && old.Location == "" && (old.Root != "" || store.Contains(old.folder, ch.warehouse.place(table.Location))):
		return false, sqlerr.Unsupported("replacing this managed table by one with a LOCATION").Suggest("Drop it first.")
	case old.Location == "":
		return old.folder == table.folder, ch.drop(old)
	case old.Location != table.Location || ch.dryRun:
		return false, nil
	case !withRows: // a Delta table would be empty afterwards, whereas a new table over a folder has its rows
		return false, sqlerr.Unsupported("replacing a table by one with the same LOCATION and no query").
			Suggest("Use DROP TABLE and CREATE TABLE to keep the files, or INSERT OVERWRITE to remove them.")
	}
	return true, s.makeRoom(ch, old, Insertion{Mode: Overwrite}, nil)
}

// checkVacant keeps a new table from taking over, and one day dropping, files that are not its own.
func (ch *change) checkVacant(table *Object) error {
	entries, err := ch.warehouse.files.For(table.folder).List(ch.ctx, table.folder)
	if table.Location != "" {
		entries = slices.DeleteFunc(entries, func(e store.Entry) bool { return dataset.Hidden(e.Name()) })
	}
	if len(entries) > 0 || err != nil && ch.warehouse.has(ch.ctx, table.folder) {
		return sqlerr.LocationAlreadyExists.New("%s cannot be created, because %s exists and is not an empty folder.", table.key, table.folder).
			Suggest("Move it away, or choose another name or LOCATION.")
	}
	return nil
}

// updateObject is update for a change to one stored object. fn gets it as it is now.
func (s *Session) updateObject(ctx context.Context, found *Object, fn func(ch *change, o *Object) error) error {
	return s.metastore.update(ctx, nil, func(ch *change) error {
		o, err := ch.present(found)
		if err != nil {
			return err
		}
		return fn(ch, o)
	})
}

// Alter lets fn change a copy of a definition. It must replace maps and slices, not write to them.
func (s *Session) Alter(ctx context.Context, found *Object, fn func(*Object) error) error {
	if found.Temporary() {
		changed := found.copy()
		if err := fn(changed); err != nil {
			return err
		}
		return s.changeTemporaries(func(temporary map[key]*Object) error { return addTemporary(temporary, changed, Replace) })
	}
	return s.updateObject(ctx, found, func(ch *change, o *Object) error {
		changed := o.copy()
		ch.put(changed)
		err := fn(changed)
		if changed.Location != o.Location {
			changed.folder = changed.Location
		}
		return err
	})
}

// Drop removes a table or view, and the files of a table that has no Location.
func (s *Session) Drop(ctx context.Context, found *Object) error {
	s.EndCaches(found)
	if found.Temporary() {
		return s.changeTemporaries(func(temporary map[key]*Object) error {
			delete(temporary, found.key)
			return nil
		})
	}
	return s.updateObject(ctx, found, func(ch *change, o *Object) error { return ch.drop(o) })
}

func (ch *change) drop(objects ...*Object) error {
	var managed []*Object
	for _, o := range objects {
		ch.remove(o)
		ch.end(o)
		if o.kind() == managedTables {
			managed = append(managed, o)
		}
	}
	if err := ch.checkMovable(managed...); err != nil {
		return err
	}
	for _, table := range managed {
		plan, folder := ch.files(table)
		if err := cmp.Or(table.CheckDisposable(), plan.Retire(folder)); err != nil {
			return err
		}
		ch.discard(table, ".", false)
	}
	return nil
}

// checkMovable keeps the files of a table with a Location, or of another program's, from going with a managed table's folder.
func (ch *change) checkMovable(managed ...*Object) error {
	if len(managed) == 0 {
		return nil
	}
	external, err := externalTablesOf(ch)
	if err != nil {
		return err
	}
	for _, table := range managed {
		if table.folder == "" {
			continue // a dry run has made it
		}
		for _, o := range external {
			if store.Contains(ch.warehouse.place(table.folder), ch.warehouse.place(o.Location)) {
				return sqlerr.LocationAlreadyExists.New("The folder of %s holds the LOCATION of %s.", table.key, o.key).
					Suggest("Drop %s first.", o.key)
			}
		}
		if table.IsDelta() {
			continue
		}
		if err := ch.guard.CheckRemovable(table.folder); err != nil {
			return err
		}
	}
	return nil
}

// Rename gives a table or view another name in its database. A managed table's folder follows.
func (s *Session) Rename(ctx context.Context, found *Object, to []string) error {
	k, err := qualify(to, found.key.databaseKey)
	if err != nil {
		return err
	}
	if k.databaseKey != found.key.databaseKey {
		return sqlerr.UnsupportedFeatureTableOperation.New("RENAME cannot move %s to another database.", found.key)
	}
	if found.Temporary() {
		k.name = s.settings.Casing().Key(to[len(to)-1])
		renamed := found.copy()
		renamed.key = k
		return s.changeTemporaries(func(temporary map[key]*Object) error {
			if temporary[k] != nil {
				return taken(k)
			}
			delete(temporary, found.key)
			return addTemporary(temporary, renamed, Fail)
		})
	}
	if err := checkName(k.name); err != nil {
		return err
	}
	return s.updateObject(ctx, found, func(ch *change, o *Object) error { return ch.rename(o, k) })
}

func (ch *change) rename(o *Object, to key) error {
	if other, err := ch.object(to); other != nil || err != nil {
		return cmp.Or(err, taken(to))
	}
	renamed := o.copy()
	renamed.key = to
	ch.remove(o)
	ch.put(renamed)
	if o.kind() != managedTables || ch.dryRun {
		return nil
	}
	renamed.settle(to, ch.warehouse.journal.Root)
	plan, oldFolder := ch.files(o)
	_, newFolder := ch.files(renamed)
	if err := errors.Join(ch.checkVacant(renamed), ch.checkMovable(o), plan.Retire(newFolder)); err != nil {
		return err
	}
	plan.Rename(oldFolder, newFolder)
	return nil
}

// Objects returns the tables and views of a database (the current one if name is empty)
// and then the temporary views, each sorted by name.
func (s *Session) Objects(ctx context.Context, database []string) ([]*Object, error) {
	return s.objects(ctx, database, relationKinds)
}

func (s *Session) objects(ctx context.Context, database []string, kinds []kind) ([]*Object, error) {
	var objects []*Object
	in, err := qualifyDatabase(database, s.current())
	if err == nil && in.database != GlobalDatabase {
		err = s.metastore.read(ctx, func(d definitions) (err error) {
			objects, err = objectsIn(d, in, kinds...)
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	for k, o := range s.temporaries() {
		if (k.database == "" || k.databaseKey == in) && slices.Contains(kinds, o.kind()) {
			objects = append(objects, o)
		}
	}
	slices.SortFunc(objects, func(a, b *Object) int {
		return cmp.Or(b.key.databaseKey.compare(a.key.databaseKey), strings.Compare(a.key.name, b.key.name))
	})
	return objects, nil
}
