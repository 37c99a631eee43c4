package catalog

import (
	"cmp"
	"context"
	"path"
	"strings"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/sql"
)

// Pin returns a view without a name, in which the temporary views, the database and the settings stay as they are now.
// So a DataFrame may take the place of a view that it reads.
func (s *Session) Pin(tree *sql.Query, params expr.Params) (*Relation, error) {
	q := s.NewQuery(tree, "a DataFrame", nil, nil)
	q.Outputs, q.Params = nil, &params
	q.past = &namespace{metastore: s.metastore, temporary: s.temporaries(), variables: s.variables.copyOfSession()}
	for k := range q.past.temporary {
		q.temporary = append(q.temporary, k.name)
	}
	view, err := q.surroundings(nil)
	return &Relation{View: view}, err
}

// OpenPaths is OpenFiles for several paths, each of which must exist.
func (sn *Snapshot) OpenPaths(ctx context.Context, written []string, files *Object) (*Relation, error) {
	if len(written) == 1 {
		return sn.OpenFiles(ctx, written[0], files, nil)
	}
	paths := make([]string, len(written))
	for i := range written {
		var err error
		if paths[i], err = sn.session.ResolvePath(written[i]); err != nil {
			return nil, err
		}
	}
	pattern, err := patternOf(paths)
	if err != nil {
		return nil, err
	}
	r, err := sn.OpenFiles(ctx, pattern, files, nil)
	if err == nil && r.isCached {
		return r, nil
	}
	for _, path := range paths {
		if err := dataset.CheckExists(ctx, sn.session.warehouse.files.For(path), path); err != nil {
			return nil, err
		}
	}
	return r, err
}

// patternOf returns folder/{a,b}.
func patternOf(paths []string) (string, error) {
	folder := paths[0][:strings.LastIndexByte(paths[0], '/')+1]
	seen := map[string]bool{}
	for _, p := range paths {
		for !strings.HasPrefix(p, folder) {
			folder = folder[:strings.LastIndexByte(strings.TrimSuffix(folder, "/"), '/')+1]
		}
		if seen[p] || strings.ContainsAny(p, ",{}") || folder == "" || strings.HasSuffix(folder, "//") {
			return "", sqlerr.Unsupported("a list of paths that repeats one, spans stores, or has a comma or a brace").Suggest("Use union.")
		}
		seen[p] = true
	}
	return folder + "{" + strings.Join(expr.Map(paths, func(p string) string { return p[len(folder):] }), ",") + "}", nil
}

// SaveSink is DirectorySink in any mode. If dynamic is set, an overwrite replaces only the partitions that receive rows.
func (s *Session) SaveSink(output *Object, mode sql.SaveMode, dynamic bool) (source.Sink, error) {
	overwriting := s.DirectorySink(output)
	dynamic = dynamic && mode == sql.SaveOverwrite
	if mode == sql.SaveOverwrite && !dynamic {
		return overwriting, nil
	}
	w, isLocal := overwriting.(*sink)
	if object, ok := overwriting.(*objectSink); ok {
		if dynamic {
			return nil, notAtomic("overwriting several partitions of " + output.Location)
		}
		w, object.replaced = object.sink, nil
	}
	w.mode = "save"
	if mode == sql.SaveOrFail || mode == sql.SaveOrIgnore {
		w.needed = func(ctx context.Context) (bool, error) {
			exists := s.warehouse.has(ctx, output.Location)
			return !exists, pathTaken(output, exists && mode == sql.SaveOrFail)
		}
	}
	if !isLocal {
		return overwriting, nil
	}
	j, refusal := s.warehouse.outputJournal(output.Location)
	if mode == sql.SaveAppend {
		w.check = func(ctx context.Context) error {
			if refusal != nil {
				return refusal
			}
			return cmp.Or(s.checkOutput(ctx, j.Root), s.checkOutsideTables(ctx, j.Root))
		}
	}
	w.commit = func(ctx context.Context, write *journal.Write, staged []dataset.Staged) error {
		return writeError(j.Locked(ctx, func() error {
			old, foreign := s.replaceable(ctx, j)
			if isFilled := foreign != nil || len(old) > 1; isFilled && w.needed != nil { // another write has come first
				return pathTaken(output, mode == sql.SaveOrFail)
			}
			plan := journal.NewPlan(j.Root)
			for _, file := range staged {
				if folder := path.Dir(file.Path); dynamic && plan.Exists(folder) {
					if err := cmp.Or(foreign, plan.Retire(folder)); err != nil {
						return err
					}
				}
			}
			for _, file := range staged {
				plan.BringIn(file.Name, file.Path)
			}
			if foreign == nil { // the marker would let a later overwrite remove someone else's files
				plan.Create(s.marker(), nil)
			}
			return write.Commit(ctx, plan, nil)
		}))
	}
	return w, nil
}

func pathTaken(output *Object, fails bool) error {
	if !fails {
		return nil
	}
	return sqlerr.PathAlreadyExists.New("The path %s exists already.", output.Location).Suggest(`Write with mode("overwrite") to replace it.`)
}
